"""What the closed test advises, in words."""

import pandas as pd

from riskcore.analysis.study import StudyData
from riskcore.analysis.validation.closed_test import LEVEL, Method, p_values
from riskcore.analysis.validation.updating import EVENTS_PER_COEFFICIENT, Advice, Change
from riskcore.base.formats import count, listed
from riskcore.output.wording import words

SHOULD_UPDATE = "Should the model be updated?"
#: Each change: its title, what it does, and the end of the new study's name.
CHANGES: dict[Change, tuple[str, str, str]] = {
    "intercept": ("Shift it", "All risks move up or down together (a new intercept).", "shifted to"),
    "slope": (
        "Stretch it",
        "Risks also spread out or draw together (a new intercept and slope).",
        "stretched to",
    ),
    "refit": ("Refit it", "Every coefficient is estimated again, on these patients alone.", "refitted on"),
    "together": (
        "Fit it again on both cohorts",
        "The study’s own patients and these make one cohort.",
        "refitted with",
    ),
}
_ADVICE: dict[Method, str] = {
    "none": "Leave it as it is: no update fits these patients clearly better",
    "intercept": "Shift it: its risks are too {level} for these patients, and nothing more is clearly wrong",
    "slope": "Stretch it: its risks are spread wrongly for these patients, which a shift does not mend",
    "refit": "Refit it: its predictors weigh differently in these patients, which no shift or stretch mends",
}
_MODELS: dict[Method, str] = {
    "none": "The model as it is",
    "intercept": "A new intercept",
    "slope": "A new intercept and slope",
    "refit": "A refit of every coefficient",
}


def _p(value: float, equals: str = "") -> str:
    """A p-value as text, never rounded across the level."""
    return "< 0.001" if value < 0.001 else f"{equals}{value:.{4 if abs(value - LEVEL) < 0.001 else 3}f}"


def advice_sentence(advice: Advice) -> str:
    p = p_values(advice.tests)["none"]
    said = _ADVICE[advice.method].format(level="low" if advice.observed_expected > 1 else "high")
    return f"{said} (closed test of the model as it is, p {_p(p, '= ')})."


def new_name(parent: str, change: Change, cohort: str) -> str:
    return f"{parent}, {CHANGES[change][2]} {cohort}"


def step_cells(advice: Advice) -> pd.DataFrame:
    """The steps in their order. Those after the first that holds are not needed."""
    tests, rows, reached = advice.tests, [], True
    for method, p in p_values(tests).items():
        own = tests[tests["simpler"] == method]
        decisive = own.loc[own["p"].idxmin()]
        finding = "Not needed" if not reached else "Rejected" if p < LEVEL else "Good enough"
        against = _MODELS[decisive["largest"]]
        figures = f"{decisive['chi_square']:.2f}", str(decisive["df"]), _p(p)
        rows.append([_MODELS[method], against, finding, *figures])
        reached &= p < LEVEL
    return pd.DataFrame(rows, columns=["Is this enough?", "Against", "Finding", "χ²", "df", "p"])


def steps_note(study: StudyData, advice: Advice) -> str:
    how = (
        "Wald tests with a robust variance, since patients are weighted or repeated"
        if advice.tests["robust"].any()
        else "likelihood ratio tests"
    )
    said = [f"The closed test of Vergouwe et al. (2017), by {how}, at {LEVEL:g}."]
    if len(horizons := advice.tests["horizon"].dropna().unique()) > 1:
        times = listed(words.horizon(study, each) for each in horizons)
        said.append(f"It is made at {times}, and each p is the smallest, times their number (Bonferroni).")
    why = {
        "no_equation": "this kind of model has no coefficients",
        "absent_inputs": "the file lacks some of the model’s inputs",
        "few_events": f"{count(advice.coefficients, 'coefficient')} take at least"
        f" {EVENTS_PER_COEFFICIENT * advice.coefficients:,} events and as many patients without",
    }
    if advice.no_refit:
        said.append(f"A refit is not tested, since {why[advice.no_refit]}.")
    if advice.method == "none":
        said.append("In a small cohort a real fault can go unseen, so read the intervals too.")
    return " ".join(said)
