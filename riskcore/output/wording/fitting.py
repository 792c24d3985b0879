"""How a study's risk model was made, in the words of a paper's Methods."""

from riskcore.analysis.study import StudyData, Table
from riskcore.base.formats import count, listed
from riskcore.output.wording import words
from riskcore.output.wording.rows import noun

_SHRUNKEN = (
    "Numbers were winsorised at their 1st and 99th percentiles, transformed by a square root or a logarithm"
    " where skewed, and entered as restricted cubic splines with four knots. Coefficients were shrunk by"
    " normal priors, curved terms more than straight ones, and a clearly strong effect less (spike and slab)."
    " Fits over a grid of prior widths were averaged by their marginal likelihood (Laplace approximation)."
)
_YES_NO_ENSEMBLE = (
    "a weighted mean of ridge logistic regression, a random forest and boosted trees, fitted without"
    " resampling. Its penalty and a logistic recalibration came from inner cross-validation."
)


def how_fitted(study: StudyData) -> str:
    opening = _equation(study) if study.model.equation else f"The risk model is {_ensemble(study)}"
    return " ".join(filter(None, (opening, _directions(study), _choice(study))))


def how_selected(study: StudyData) -> str:
    if study.summary.recalibrated or any(notice.entry == "updated" for notice in study.notices):
        return "They are those of the model that was updated, and were not chosen again."
    if Table.SELECTION not in study.tables:
        return "None was chosen by testing it against the outcome."
    return (
        f"They were chosen from {len(study.tables[Table.SELECTION]):,} by forward selection, as those that"
        " best reproduce the full model’s linear predictor. The choice was made anew in every fold."
    )


def _labels(study: StudyData, names: tuple[str, ...]) -> str:
    kept = [name for name in names if name in study.model.metadata.predictors]
    return listed(map(study.label, kept), 12) if kept else ""


def _equation(study: StudyData) -> str:
    equation, spec = study.model.equation, study.spec
    assert equation
    if not equation.is_cox:
        kind = "a logistic regression."
    elif len(equation.causes) == 1:
        kind = "a Cox proportional hazards model."
    else:
        kind = (
            "a pair of cause-specific Cox models, for the event and for the competing events, combined into a"
            " cumulative incidence (Aalen-Johansen)."
        )
    if study.model.metadata.published:
        return f"The risk model is {kind} Its coefficients were taken as given."
    if not equation.plain:
        return f"The risk model is {kind} {_SHRUNKEN}"
    curves = _labels(study, spec.splines)
    products = listed((" × ".join(map(study.label, pair)) for pair in spec.products), 12)
    return (
        f"The risk model is {kind} It was fitted by maximum likelihood, with no shrinkage,"
        + (" Efron’s method for ties," if equation.is_cox else "")
        + " and Wald intervals. Numbers entered as straight lines"
        + (f", but for restricted cubic splines in {curves}." if curves else ".")
        + (
            f" It has the {'product' if len(spec.products) == 1 else 'products'} {products}."
            if products
            else ""
        )
    )


def _ensemble(study: StudyData) -> str:
    if study.spec.follow_up is None:
        return _YES_NO_ENSEMBLE
    weights = "equal weights" if study.spec.protocol == "published" else "the weight tuned in the inner folds"
    return (
        "a weighted mean of elastic-net logistic regression (EN-ALR) and XGBoost at each horizon, with"
        f" {weights}. Their settings came from a random search in inner cross-validation, ranked by the"
        " scaled mean of AUC, average precision and scaled Brier score. A patient's risk is the running"
        " maximum over horizons."
    )


def _directions(study: StudyData) -> str:
    named = {"fall": _labels(study, study.spec.rises), "rise": _labels(study, study.spec.falls)}
    return " ".join(
        f"Risk was constrained never to {way} as these increase: {names}."
        for way, names in named.items()
        if names
    )


def _choice(study: StudyData) -> str:
    summary = study.summary
    if summary.chosen_by is None or summary.recalibrated:
        return ""
    rival = (
        "An ensemble of regression and trees" if study.model.equation else "A shrunken regression equation"
    )
    if summary.chosen_by != "accuracy":
        return f"{rival} was fitted in the same folds for comparison. The choice was fixed beforehand."
    return (
        f"{rival} was fitted in the same folds. By a rule fixed beforehand, the equation was to be used"
        " unless the ensemble had a lower held-out Brier score, with a paired 95% interval that excluded"
        " zero."
    )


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
