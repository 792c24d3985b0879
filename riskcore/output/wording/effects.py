"""Odds and hazard ratios in words: what each compares, and how far it can be taken."""

from typing import Any

import numpy as np
import pandas as pd

from riskcore.analysis.explanation.effects import effects, without_ratio
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import listed, significant
from riskcore.models.regression.checks import not_proportional
from riskcore.output.wording.equation import competing_events, ranges_wanted, value_text

_BOUND = {0: "", 1: "held to rise", -1: "held to fall"}


def ratio_name(parts: Parts) -> str:
    if parts.model.metadata.paper.fine_gray:
        return "Subdistribution hazard ratio"
    return "Hazard ratio" if parts.equation.is_cox else "Odds ratio"


def ratio_heading(parts: Parts, table: pd.DataFrame) -> str:
    return ratio_name(parts) + (" (95% interval)" if table["low"].notna().any() else "")


def given_text(parts: Parts, given: tuple[tuple[int, float], ...]) -> str:
    return listed(f"{parts.predictors[j].label} is {value_text(parts, j, value)}" for j, value in given)


def _comparison(parts: Parts, row: Any) -> str:
    j = row.predictor
    if row.per_step:
        text = f"per {value_text(parts, j, row.value - row.reference)} more"
    else:
        text = f"{value_text(parts, j, row.value, unit=False)} against {value_text(parts, j, row.reference)}"
    return f"{text}, where {given_text(parts, row.given)}" if row.given else text


def _changing(study: StudyData) -> dict[str, str]:
    """What to remark of each predictor whose hazards for the event are clearly not proportional."""
    if (tests := study.tables.get(Table.HAZARDS)) is None:
        return {}
    changing = tests[not_proportional(tests["p"])].itertuples()
    return {row.predictor: f"{'fades' if row.fades else 'grows'} with time" for row in changing}


def effect_table(study: StudyData, cause: int = 0) -> pd.DataFrame:
    """A row for each ratio: `predictor`, `comparison`, `ratio`, `low`, `high` and `remark`."""
    parts = Parts.of(study.model)
    table, changing = effects(parts, cause), {} if cause else _changing(study)
    remarks = [
        ", ".join(
            filter(
                None,
                (_BOUND[study.model.encoder.directions[parts.column(j)]], changing.get(column.name)),
            )
        )
        for j, column in enumerate(parts.predictors)
    ]
    if cause:  # a competing hazard is bound the other way, so that the event's risk obeys
        remarks = ["bound by its direction" if remark else "" for remark in remarks]
    return pd.DataFrame(
        {
            "predictor": [parts.predictors[j].label for j in table["predictor"]],
            "comparison": [_comparison(parts, row) for row in table.itertuples()],
            **table[["ratio", "low", "high"]],
            "remark": [remarks[j] for j in table["predictor"]],
        }
    )


def ratio_text(row: Any) -> str:
    def text(ratio: float) -> str:
        if not 1e-3 <= ratio <= 1e4:
            return "<0.001" if ratio < 1 else ">10,000"
        return f"{ratio:.2f}" if 0.1 <= ratio < 10 else significant(ratio, 2 if ratio < 1 else 3)

    if np.isnan(row.low):
        return text(row.ratio)
    return f"{text(row.ratio)} ({text(row.low)}\u00a0to\u00a0{text(row.high)})"


def effect_cells(parts: Parts, table: pd.DataFrame) -> pd.DataFrame:
    remarks = [f" ({remark})" if remark else "" for remark in table["remark"]]
    return pd.DataFrame(
        {
            "Predictor": (table["predictor"] + remarks).mask(table["predictor"].duplicated(), ""),
            "Comparison": table["comparison"],
            ratio_heading(parts, table): [ratio_text(row) for row in table.itertuples()],
        }
    )


def clearness(table: pd.DataFrame) -> pd.Series:
    """How far each ratio lies from 1, in halves of its interval. Above 1, the interval excludes 1.

    Where some have no interval, it is only how far each lies from 1.
    """
    if table["low"].isna().any():
        return pd.Series(np.abs(np.log(table["ratio"])))
    return 2 * np.log(table["ratio"]).abs() / np.log(table["high"] / table["low"]).clip(lower=1e-9)


def effects_answer(parts: Parts, table: pd.DataFrame) -> str:
    clear, name = clearness(table), ratio_name(parts).lower()
    if table["low"].isna().any():
        best = table.loc[clear.idxmax()]
        return (
            f"The {name} furthest from 1 is that of {best.predictor}, {best.comparison}: {ratio_text(best)}."
        )
    if not (clear > 1).any():
        return f"No single {name} is clearly apart from 1: every interval includes it."
    best = table.loc[clear.idxmax()]
    return f"The clearest effect is that of {best.predictor}, {best.comparison}: {name} {ratio_text(best)}."


def effects_notes(study: StudyData, cause: int = 0) -> list[str]:
    parts = Parts.of(study.model)
    said = ["Each ratio compares two patients who are alike in every other predictor."]
    if parts.competes:
        own = competing_events(study) if cause else "the event"
        said.append(
            f"They are cause-specific: of the rate of {own} among patients who have had no event of either"
            " kind. A patient’s risk depends on both rates."
        )
    if not parts.equation.covaries:
        said.append(
            "They follow from the equation’s coefficients. An interval is shown only where one coefficient"
            " decides the ratio, and the equation states its standard error."
        )
    elif parts.equation.plain:
        said.append("Nothing is shrunken, and the intervals are Wald’s.")
    else:
        said.append(
            "All are shrunken toward 1, which predicts better but understates single effects, most of all"
            " among predictors that go together. The intervals are Bayesian, under that shrinkage. For"
            " ratios to quote as effects, run the plain regression."
        )
    if lacking := [parts.predictors[j].label for j in without_ratio(parts)]:
        said.append(f"The ratio of {listed(lacking)} depends on the values compared. {ranges_wanted(parts)}")
    if not all(scale.is_straight or j in parts.edges for j, scale in parts.scales.items()):
        said.append("Along a curve, a ratio holds only between the two values stated.")
    if study.model.encoder.directions.any():
        said.append(
            "Where a direction was set, the ratio could not go the other way, so it is no evidence of that"
            " direction. Its interval takes no account of the bound."
        )
    if study.spec.max_predictors and (not study.origin.learnt_here or Table.SELECTION in study.tables):
        said.append(
            "The intervals take no account of the predictors’ having been chosen on the same patients."
        )
    if study.model.recalibration is not None:
        said.append("These are the original equation’s ratios, before its risks were recalibrated.")
    if not cause and Table.HAZARDS in study.tables:
        changing = [column.label for column in parts.predictors if column.name in _changing(study)]
        said.append(
            f"Hazards are clearly not proportional for {listed(changing, 12)}: such a ratio is an average"
            " over the follow-up."
            if changing
            else "No predictor’s hazards are clearly out of proportion (a test on Schoenfeld residuals)."
        )
    return said
