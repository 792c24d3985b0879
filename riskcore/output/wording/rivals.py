"""The model against its rivals, in words."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.validation.comparison import leads_at, rivals_at
from riskcore.base.formats import count, cutoff_text, listed, number, whole, with_interval

#: Each figure's title, its format, and what it is multiplied by.
_FIGURES = {
    "auc": ("Tells patients apart (AUC)", ".3f", 1),
    "brier": ("Mean squared error (Brier score)", ".4f", 1),
    "benefit": ("Net benefit, in cases per 100 patients", ".2f", 100),
}
CALIBRATED = "calibrated in cross-validation"


def _standing(lead: Any) -> str:
    """An interval that holds zero does not show that the two are equal."""
    unclear = "neither clearly better nor clearly worse than"
    return "better than" if lead["low"] > 0 else "worse than" if lead["high"] < 0 else unclear


def _is_unfair(rival: Any) -> bool:
    """A column that gives the outcome away wins any comparison, so none is declared."""
    return bool(rival.leaks or rival.model_leaks)


def rivals_sentence(tables: Tables, horizon: float | None) -> str:
    rivals = list(rivals_at(tables, horizon).itertuples())
    fair = {
        each.rival: leads_at(tables, each.rival, horizon).loc["auc"]
        for each in rivals
        if not _is_unfair(each)
    }
    said = [_who_leads(fair)] if fair else []
    if unfair := [f"“{each.rival}”" for each in rivals if _is_unfair(each)]:
        said.append(f"The comparison with {listed(unfair)} is unfair: a column may give the outcome away.")
    return " ".join(said)


def _who_leads(leads: dict[str, Any]) -> str:
    by_standing: dict[str, list[str]] = {}
    for name, lead in leads.items():
        by_standing.setdefault(_standing(lead), []).append(f"“{name}”")
    said = "The model tells patients apart " + ", and ".join(
        f"{k} {listed(v)}" for k, v in by_standing.items()
    )
    if len(leads) > 1:
        return f"{said}."
    (lead,) = leads.values()
    difference = with_interval(lead[["lead", "low", "high"]].tolist(), "+.3f")
    return f"{said}: AUC {lead['model']:.3f} against {lead['other']:.3f}, a lead of {difference}."


def lead_cells(tables: Tables, rival: Any, horizon: float | None, cutoff: float | None) -> pd.DataFrame:
    """`rival` is a row of the table of rivals."""
    rows, leads = [], leads_at(tables, rival.rival, horizon, cutoff)
    for figure, (title, style, times) in _FIGURES.items():
        if figure not in leads.index:
            continue
        lead = leads.loc[figure]
        title += f", flagging at {cutoff_text(lead['threshold'])}" if figure == "benefit" else ""
        values = [number(times * lead[side], style) for side in ("model", "other")]
        values[1] += " (once calibrated)" if rival.calibrated and figure != "auc" else ""
        difference = with_interval([times * lead[each] for each in ("lead", "low", "high")], f"+{style}")
        winner = "The model" if lead["low"] > 0 else "The rival" if lead["high"] < 0 else "Not clear"
        rows.append([title, *values, difference, "Cannot be said" if _is_unfair(rival) else winner])
    headings = ["Figure", "The model", "The rival", "The model’s lead (95% interval)", "Better"]
    return pd.DataFrame(rows, columns=headings)


def rival_warnings(tables: Tables, rival: Any, horizon: float | None) -> Iterator[str]:
    name = f"“{rival.rival}”"
    if rival.leaks:
        which = f"takes {rival.leaks}, which may" if rival.is_study else "may"
        yield f"{name} {which} give the outcome away. Check that it is known before the outcome is."
    if rival.model_leaks:
        yield f"The model takes {rival.model_leaks}, which may give the outcome away and flatter it."
    if rival.unchecked and not rival.leaks and leads_at(tables, rival.rival, horizon).loc["auc", "high"] < 0:
        yield f"{name} is ahead, but may have been fitted on these very patients. Check where it comes from."
    if rival.fitted:
        yield (
            f"{name} was fitted on {whole(rival.fitted, 'some')} of these"
            f" {count(rival.patients, 'patient')}, which flatters it. Give both cohorts the same patient ids,"
            " and its held-out scores are used."
        )
    if rival.absent:
        yield f"These patients lack {rival.absent}, which {name} takes. So it may do worse than it could."
    if rival.doubted:
        yield (
            f"These patients have values of {rival.doubted} that {name} does not know, which may handicap it."
            " Check that the levels and units are the same."
        )
    if rival.other_outcome:
        yield f"{name} names another outcome or event than this study. Check that both predict the same."


def rival_notes(tables: Tables, rival: Any, horizon: float | None) -> Iterator[str]:
    name, by = f"“{rival.rival}”", "" if horizon is None else " by then"
    patients, events = count(rival.patients, "patient"), count(rival.events, "event")
    yield f"Both are judged on the same {patients}, with {events}{by}."
    if rival.left_out:
        yield f"Left out, for want of a value of {name}: {count(rival.left_out, 'patient')}."
    if rival.unplaced and rival.is_study:
        yield f"{name} gives no risk by the same time as the model, so its risks serve only as a score."
    elif rival.unplaced:
        yield f"{name} looks like a risk, but by which time was not said, so it serves only as a score."
    if rival.measured:
        yield f"{name} seems to be a measurement, so it serves as a score. If it is a risk, say so."
    if rival.calibrated:
        yield (
            "A score is no risk, so its AUC and ROC curve come from its order alone. For the rest it was"
            f" {CALIBRATED}, on these patients, which gives it risks that suit this cohort."
        )
    elif not rival.is_study:
        yield f"Its values are taken as risks{by}, just as they are."
    if rival.turned:
        yield "A lower score goes with a higher risk, so its order is turned round."
    if rival.held_out:
        yield (
            f"{name} was fitted on {whole(rival.held_out, 'some')} of these patients, so they have its"
            " held-out scores, from fits that had not seen them."
        )
    if rival.is_input:
        yield "The model takes this column too, so the lead is what its other inputs add."
    elif (rival.unchecked or not rival.is_study) and not rival.leaks:
        yield "Nothing here shows whom the rival was fitted on. If on these patients, that flatters it."
    method = leads_at(tables, rival.rival, horizon).loc["auc", "method"]
    yield f"Intervals are paired. The AUC’s: {method}. The others are normal intervals."
