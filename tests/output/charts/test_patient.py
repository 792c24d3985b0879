import numpy as np
import pandas as pd
import pytest

from riskcore.output.charts import patient


def test_a_patients_curve_lies_in_its_span_beside_the_cohorts():
    curves = pd.DataFrame({"This patient": [0.1, 0.3], "The cohort": [0.05, 0.12]}, [2, 5])
    figure = patient.curve_chart(curves.rename_axis("Years"), np.array([[0.06, 0.2], [0.15, 0.5]]))
    span, own, cohort = figure.data
    assert (span.x, span.y) == ((2, 5, 5, 2), (0.15, 0.5, 0.2, 0.06))
    assert (list(own.y), list(own.text)) == ([0.1, 0.3], ["10 in 100", "30 in 100"])
    assert (list(cohort.y), cohort.line.dash) == ([0.05, 0.12], "dot")
    assert figure.layout.yaxis.range == pytest.approx((0, 0.55))


@pytest.mark.parametrize(("values", "kind"), [([40, 60], "scatter"), (["no", "yes"], "bar")])
def test_a_sweep_marks_the_present_plan(values, kind):
    table = pd.DataFrame({"value": values, "risk": [0.1, 0.4]})
    swept, own = patient.sweep_chart(table, "Dose", values[1], 0.4).data
    assert (swept.type, list(swept.x), list(swept.y)) == (kind, values, [0.1, 0.4])
    assert (own.x, own.y) == ((values[1],), (0.4,))
