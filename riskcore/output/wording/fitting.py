"""How a study's risk model was made, in the words of a paper's Methods."""

from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import count, listed
from riskcore.models.risk.kinds import EQUATION, KINDS, LKB
from riskcore.output.wording import words
from riskcore.output.wording.origin import origin_words
from riskcore.output.wording.rows import noun


def how_fitted(study: StudyData) -> str:
    model = study.model
    opening = f"The risk model is {model.kind.methods(model.arrays, model.metadata, study.spec)}"
    return " ".join(filter(None, (opening, _directions(study), _choice(study), _beside(study))))


def how_selected(study: StudyData) -> str:
    if inherited := origin_words(study.origin).predictor_choice:
        return inherited
    if study.model.lkb:
        return "The LKB model takes one structure’s dose, which was named beforehand."
    if Table.SELECTION not in study.tables:
        return "None was chosen by testing it against the outcome."
    return (
        f"They were chosen from {len(study.tables[Table.SELECTION]):,} by forward selection, as those that"
        " best reproduce the full model’s linear predictor. The choice was made anew in every fold."
    )


def _directions(study: StudyData) -> str:
    labels = study.model.metadata.labels
    named = {"fall": labels(study.spec.rises), "rise": labels(study.spec.falls)}
    return " ".join(
        f"Risk was constrained never to {way} as these increase: {listed(names, 12)}."
        for way, names in named.items()
        if names
    )


def _choice(study: StudyData) -> str:
    summary = study.summary
    if summary.chosen_by is None or Table.CHOICE not in study.tables:
        return ""
    compared = (kind for kind in KINDS if kind.name in study.tables[Table.CHOICE])
    rival = next(kind.as_rival for kind in compared if kind is not study.model.kind)
    if summary.chosen_by != "accuracy":
        return f"{rival} was fitted in the same folds for comparison. The choice was fixed beforehand."
    return (
        f"{rival} was fitted in the same folds. By a rule fixed beforehand, the equation was to be used"
        " unless the ensemble had a lower held-out Brier score, with a paired 95% interval that excluded"
        " zero."
    )


def _beside(study: StudyData) -> str:
    if not study.summary.lkb:
        return ""
    return f"{(EQUATION if study.model.lkb else LKB).as_rival} was fitted in the same folds, for comparison."


def how_judged(study: StudyData) -> str:
    summary, over_time = study.summary, study.spec.follow_up is not None
    rounds = f" Its log-odds were averaged over the {summary.rounds} rounds." if summary.rounds > 1 else ""
    has_c = over_time and (study.tables[Table.INTERVALS]["figure"] == "concordance").any()
    return (
        f"The risk model was evaluated on {summary.held_out_words}:"
        f" {count(summary.held_out_patients, noun(summary))} with"
        f" {words.events_in_all(study, summary.held_out_events)}.{rounds}"
        f" Discrimination was measured by the AUC{', Harrell’s C' if has_c else ''} and average precision;"
        " calibration by a smooth curve, its slope and intercept, and observed over expected events; overall"
        " accuracy by the Brier score; and clinical value by net benefit. Intervals are 95%, with their"
        " methods named in the tables, and hold the fitted predictions fixed."
    )
