"""A patient gets one risk, by whichever way she comes in and however her values are written."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from riskcore import ReadOptions, RiskcoreError, import_study, open_study, read_cohort, store
from riskcore.analysis.patient.entry import read_input
from riskcore.analysis.release import release
from riskcore.data.cohort import Upload
from riskcore.store.members import OpenMember
from riskcore.ui.access import ConsultationView
from riskcore.ui.patient.form_state import FormState
from tests.analysis.fitting.studies import over_time, yes_no
from tests.browser.calculator import made_up, opened
from tests.cohorts import time_table, yes_no_table
from tests.papers import TOXICITY

PATIENTS = 40
CODED = ReadOptions(columns={"age": {"missing_codes": ["99", "refused"], "high": 110}})
FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("0"), ord("9") + 1)}


def toxicity(**settings):
    table = yes_no_table(200).drop(columns=["centre", "boost_dose_gy"])
    return yes_no(read_cohort(table, CODED), quick=True, folds=2, **{"model": "equation"} | settings)


def relapse(deaths="death"):
    table = time_table(250).replace({"death": deaths})
    return over_time(read_cohort(table, CODED), model="equation", plain=True, folds=2)


KINDS = {
    "equation": toxicity,
    "plain": lambda: toxicity(plain=True),
    "cox": lambda: relapse(deaths="censored"),
    "competing events": relapse,
    "ensemble": lambda: toxicity(model="ensemble", validation="split"),
    "recalibrated": lambda: toxicity(plain=True).update(yes_no_table(300, 1), method="slope", jobs=1).study,
    "published": lambda: open_study(import_study(TOXICITY)),
}


def spellings(column, value, lowest):
    """Ways of writing this value, and others that might stand in its place, each with what it means."""
    gaps = ["", "n/a", "Unknown", "?", *column.missing_codes]
    if column.kind == "categorical":
        same = [value, value.upper(), f" {value}. ", *{"yes": ["Y", "TRUE"], "no": ["n", "0"]}.get(value, [])]
        return [(text, value) for text in same], [(text, None) for text in (*gaps, "pipe")]
    text = f"{value:g}"
    same = [text, f"{value:.2f}".replace(".", ","), f" +{text} ", f"{value:.6e}", text.translate(FULL_WIDTH)]
    same += [f"{text} {column.unit.upper()}"] if column.unit else []
    same += [f"{100 * value:g} cGy"] if column.unit == "Gy" else []
    gaps += [
        "high",
        f"{text} lb",
        f">{lowest:g}",
        *(["99,0", "Refused", "250"] if column.missing_codes else []),
    ]
    bound = (f"<{lowest:g}", None if column.name == "age" else lowest / 2)
    return [(text, value) for text in same], [bound, *((text, None) for text in gaps)]


def written(study, seed):
    """Random patients as somebody might write them, and as what that means."""
    random, model = np.random.default_rng(seed), study.model
    clean = made_up(study, 10 * PATIENTS, seed).dropna().head(PATIENTS).to_dict("records")
    texts, meant = [{} for _ in clean], [{} for _ in clean]
    for row, patient in enumerate(clean):
        for column in model.inputs:
            ways = spellings(column, patient[column.name], model.metadata.profiles[column.name].low)
            ways = ways[int(row % 2 and random.random() < 0.5)]
            texts[row][column.name], meant[row][column.name] = ways[random.integers(len(ways))]
    return texts, pd.DataFrame(meant)


def on_the_patient_page(study, texts):
    """A field that refuses its text is cleared."""
    state, record = FormState(), store.Record(name="One")
    view = ConsultationView("", record, True, {0: OpenMember(None, record, study)})
    for name, text in texts.items():
        with suppress(RiskcoreError):
            state.set(name, read_input(study, name, text))
    found = state.patient(view, 0, study.horizons[0]).assessment
    return np.full(len(study.horizons), np.nan) if found is None else found.risks


def risks(study, source):
    return study.predict(source).filter(regex="^risk").to_numpy()


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS)))
def test_every_way_in_gives_the_same_risk(browser, tmp_path, seed, kind):
    study = KINDS[kind]()
    texts, meant = written(study, seed)
    expected, table = risks(study, meant), pd.DataFrame(texts).rename_axis("patient_id")
    file = Upload("list.csv", table.to_csv().encode())
    (exported := tmp_path / "study.riskcore").write_bytes(
        store.export(release(study), store.Record(name=kind))
    )
    page = opened(browser, tmp_path, study)
    found = {
        "the Patient page": [on_the_patient_page(study, each) for each in texts],
        "a list": risks(study, file),
        "Python": risks(study, table),
        "the calculator": page.evaluate("(rows) => rows.map(riskcore.risks)", texts),
        "an imported study": risks(open_study(import_study(exported)), file),
    }
    for way, theirs in found.items():
        np.testing.assert_allclose(theirs, expected, atol=1e-6, err_msg=way)
    known = meant.notna().all(axis=1).to_numpy()
    assert PATIENTS / 2 <= known.sum() < len(known)
    assert np.isfinite(expected[known]).all()
    if kind != "ensemble":
        again = open_study(import_study(study.equation()))
        np.testing.assert_allclose(risks(again, file)[known], expected[known], atol=1e-6)


@pytest.mark.parametrize(
    ("decimal", "text", "value"), [(",", "1,250", 1.25), (",", "1.250", 1250), (".", "1,250", None)]
)
def test_a_doubtful_mark_is_read_as_the_cohort_wrote_it(browser, tmp_path, decimal, text, value):
    table = yes_no_table(200)[["mean_dose_gy", "toxicity"]]
    doses = (table.pop("mean_dose_gy") * (20 if value == 1250 else 1)).map(
        "{:,.0f}".format if value == 1250 else str
    )
    table["dose"] = doses.str.translate(str.maketrans(",.", ".,") if decimal == "," else {})
    saved = Upload("cohort.csv", table.to_csv(sep=";", index=False).encode())
    cohort = read_cohort(saved, ReadOptions(columns={"dose": {"decimal": decimal}}))
    study = yes_no(cohort, quick=True, folds=2, model="equation", plain=True)
    expected = risks(study, pd.DataFrame({"dose": [value]}, dtype=float))
    found = [
        on_the_patient_page(study, {"dose": text}),
        risks(study, Upload("list.csv", f"id;dose\nA;{text}\n".encode()))[0],
        opened(browser, tmp_path, study).evaluate("(row) => riskcore.risks(row)", {"dose": text}),
    ]
    np.testing.assert_allclose(found, np.repeat(expected, 3, axis=0), atol=1e-6)
