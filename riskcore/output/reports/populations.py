"""How another cohort differs from a study's, in words."""

import pandas as pd

from riskcore.analysis.evidence.population import NOTABLE
from riskcore.analysis.study import StudyData
from riskcore.base.formats import count, listed, number, shown


def named_differences(study: StudyData, differences: pd.DataFrame) -> pd.DataFrame:
    """The predictors' rows, each with a `name` to show."""
    titles = {column.name: column.title for column in study.model.predictors}
    table = differences[differences["column"].isin(titles)]
    names = [titles[row.column] + (f": {row.level}" if row.level else "") for row in table.itertuples()]
    return table.assign(name=names)


def difference_sentence(table: pd.DataFrame) -> str:
    compared = table.dropna(subset="difference")
    notable = compared[compared["difference"].abs() >= NOTABLE].drop_duplicates("column")
    of = count(compared["column"].nunique(), "predictor")
    if notable.empty:
        return f"The two cohorts are alike, on average, in the {of} that can be compared."
    most = listed(
        f"“{row.name}” is {'higher' if row.difference > 0 else 'lower'}" for row in notable[:3].itertuples()
    )
    return f"The cohorts differ in {len(notable)} of {of}. Here, {most}."


def difference_cells(table: pd.DataFrame) -> pd.DataFrame:
    def typical(level: str, mean: float, spread: float) -> str:
        if pd.isna(mean):
            return "–"
        return f"{mean:.0%}" if level else f"{shown(float(mean))} (SD {shown(float(spread))})"

    return pd.DataFrame(
        {
            "Predictor": row.name,
            "In the study": typical(row.level, row.mean, row.sd),
            "Here": typical(row.level, row.mean_new, row.sd_new),
            "Standardised difference": number(row.difference, "+.2f"),
            "Missing in the study": f"{row.missing:.0%}",
            "Missing here": f"{row.missing_new:.0%}",
        }
        for row in table.itertuples()
    )
