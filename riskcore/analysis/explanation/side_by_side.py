"""An equation's ratios, beside the same ratios from each predictor alone and from the complete cases."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from riskcore.analysis.explanation.effects import changed_terms
from riskcore.analysis.explanation.estimates import (
    FITS,
    Estimates,
    Fit,
    alone_terms,
    kept_estimates,
    kept_tests,
    p_values,
)
from riskcore.analysis.explanation.parts import Parts
from riskcore.analysis.study import StudyData
from riskcore.models.risk.terms import Scale

FIGURES = ("ratio", "low", "high", "p")


def prefix(fit: Fit) -> str:
    """Of a fit's columns. The model's own have none."""
    return "" if fit == "together" else f"{fit}_"


def side_by_side(study: StudyData, table: pd.DataFrame, cause: int) -> pd.DataFrame:
    """For a table of `effects`: the `FIGURES` of each fit that the study has, and the predictor's `test`.

    A shrunken or a published equation has no p-values. With no gaps, the complete cases are the model.
    """
    parts, kept, tests = Parts.of(study.model), kept_estimates(study, cause), kept_tests(study, cause)
    found, rows = dict(table[list(FIGURES[:3])].items()), list(table.itertuples())
    names = [parts.predictors[j].name for j in table["predictor"]]
    for fit in FITS if rows else ():
        own = tests[(tests["fit"] == fit) & (tests["partner"] == "")].set_index("column")["p"]
        if (own.empty and (fit, "") not in kept) or (fit == FITS[-1] and not study.summary.imputations):
            continue
        figures = np.full((len(FIGURES), len(rows)), np.nan)
        if fit == "alone":
            for name, at in pd.Series(names).groupby(names).indices.items():
                if estimates := kept.get((fit, str(name))):
                    figures[:, at] = _figures(estimates, _alone_weights(study, parts, table.iloc[at]))
        elif estimates := kept.get((fit, "")):
            figures = _figures(estimates, changed_terms(parts, rows))
        found |= {prefix(fit) + name: pd.Series(each) for name, each in zip(FIGURES, figures, strict=True)}
        found[f"{prefix(fit)}test"] = pd.Series(own.reindex(names).to_numpy(float))
    return pd.DataFrame(found)


def _alone_weights(study: StudyData, parts: Parts, rows: pd.DataFrame) -> np.ndarray:
    column = parts.predictors[j := rows["predictor"].iloc[0]]
    scale = parts.scales[j] if column.name in study.spec.splines else Scale()
    value, reference = (
        alone_terms(column, scale, rows[end].to_numpy(float)) for end in ("value", "reference")
    )
    return np.column_stack([np.zeros(len(rows)), value - reference]) * rows[["steps"]].to_numpy()


def _figures(estimates: Estimates, weights: np.ndarray) -> np.ndarray:
    estimate, error, freedom = estimates.contrasts(weights)
    reach = stdtrit(freedom, 0.975) * error
    ratios = np.exp(np.clip([estimate, estimate - reach, estimate + reach], -200, 200))
    return np.vstack([ratios, p_values(estimate, error, freedom)])
