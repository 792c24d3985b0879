"""What a study borrowed from the known models that it started from, in words."""

import pandas as pd

from riskcore.analysis.evidence.figures import ALONE, KNOWN, estimates
from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import listed, number, with_interval
from riskcore.data.starting_point import StartingPoint
from riskcore.output.wording import words

NOT_ALLOWED_FOR = "That does not allow for what was borrowed from a known model, so it may ask for too many."
START_FROM_KNOWN = "Starting from a known model can make up for some of that."
_UNCHECKED = " Whether it was fitted on any of these patients could not be told."
_FIGURES = {
    "AUC": ("auc", ".3f"),
    "Scaled Brier": ("scaled_brier", ".3f"),
    "Observed / expected": ("oe", ".2f"),
}


def has_borrowed(study: StudyData) -> bool:
    return Table.BORROWED in study.tables


def _name(start: StartingPoint) -> str:
    return f"“{start.name}”{' (of synthetic patients)' if start.synthetic else ''}"


def started_from(study: StudyData) -> str:
    return listed(map(_name, study.spec.start_from))


def borrowed_sentence(study: StudyData, horizon: float | None) -> str:
    """How much came from where, in one sentence. Empty for a study that started from nothing."""
    if not has_borrowed(study):
        return ""
    starts, shares = study.spec.start_from, (20 * study.tables[Table.BORROWED]["share"]).round() * 5
    parts = [f"{share:.0f}% from {_name(each)}" for share, each in zip(shares, starts, strict=True)]
    parts[0] = parts[0].replace("% from", "% comes from", 1)
    parts.append(f"{max(100 - shares.sum(), 0):.0f}% from this cohort")

    def auc(model: str) -> str:
        return number(estimates(study.tables, horizon, model)["auc"].value, ".3f")

    known = listed(map(auc, KNOWN[: len(starts)]))
    as_it_is = "the known model as it is" if len(starts) == 1 else "the known models as they are"
    return (
        f"Of the differences in risk between patients, about {listed(parts)}: in the same folds the AUC"
        f"{'' if horizon is None else f' at {words.horizon(study, horizon)}'} is {known} for {as_it_is},"
        f" {auc(ALONE)} for the cohort alone, and {auc('risk')} for them together."
    )


def borrowed_cells(study: StudyData, horizon: float | None) -> pd.DataFrame:
    """Each known model as it is, the cohort alone and all together, with the lead of the last over each."""
    names = {key: f"{_name(each)} as it is" for key, each in zip(KNOWN, study.spec.start_from, strict=False)}
    rows = []
    for model, name in (names | {ALONE: "This cohort alone", "risk": "Together (patients get this)"}).items():
        found = {key: list(each[:3]) for key, each in estimates(study.tables, horizon, model).items()}
        cells = {title: with_interval(found[key], style) for title, (key, style) in _FIGURES.items()}
        lead = with_interval(found["auc_gain"], ".3f") if "auc_gain" in found else ""
        rows.append({"Model": name} | cells | {"AUC gained together": lead})
    return pd.DataFrame(rows)


def borrowed_notes(study: StudyData) -> str:
    """What a reader of `borrowed_cells` must know."""
    said = []
    for start, row in zip(study.spec.start_from, study.tables[Table.BORROWED].itertuples(), strict=True):
        said.append(f"The linear predictor of {_name(start)} has the weight {number(row.weight, '.2f')}.")
        if row.shifted:
            said.append(
                "Where it gives these patients no risk of its own, as for another horizon or without an"
                " input, its figures are with the training patients’ average risk."
            )
    notes = (each.message for each in study.notices if each.code in ("known_input", "known_unprintable"))
    return " ".join([*said, *notes])


def how_borrowed(study: StudyData) -> str:
    """The sentences of a paper's Methods."""
    if not (starts := study.spec.start_from):
        return ""
    names = listed(_name(each) + (f" ({each.source.rstrip('.')})" if each.source else "") for each in starts)
    several = "" if len(starts) == 1 else " Among several, the means were shared out by their correlations."
    return (
        f"It started from {names}, whose linear predictor entered as one more term beside the local ones."
        " That term’s coefficient had a normal prior with mean 0.9 and SD 0.2 (the model transports; prior"
        f" probability 0.85), or with mean 0 and SD 0.3 (it does not).{several} These fits were averaged by"
        " their marginal likelihood, anew in every fold, and the average risk was estimated afresh."
        + ("" if all(each.independent for each in starts) else _UNCHECKED)
    )
