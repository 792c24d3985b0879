"""The tables of evidence as exhibits and worded tables, for the Evidence page and the report alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from riskcore.charts import evidence as charts
from riskcore.charts.evidence_rows import sample_size_chart
from riskcore.evidence.figures import Tables, estimates
from riskcore.formats import cutoff_text, with_interval
from riskcore.metrics import Estimate
from riskcore.metrics.sample_size import EVENTS_TO_CHECK
from riskcore.reports.downloads import named
from riskcore.reports.exhibit import Exhibit
from riskcore.study import StudyData, Table, at_horizon
from riskcore.wording import words
from riskcore.wording.verdict import Line, of_model, verdict

#: Each figure in words, its format, and its short name.
FIGURES = {
    "observed_risk": ("Observed risk", ".1%", "observed risk"),
    "auc": ("Tells patients apart (AUC; a coin has 0.5)", ".3f", "AUC"),
    "ap": ("Cases among the flagged (average precision)", ".3f", "average precision"),
    "oe": ("Observed over expected events (O/E; ideally 1)", ".2f", "O/E"),
    "slope": ("Calibration slope (ideally 1)", ".2f", "slope"),
    "intercept": ("Calibration intercept (ideally 0)", ".2f", "intercept"),
    "brier": ("Mean squared error (Brier score)", ".3f", "Brier"),
    "scaled_brier": ("Error saved over the average risk (scaled Brier)", ".3f", "scaled Brier"),
    "auc_gain": ("The risk model’s lead in AUC (paired)", "+.3f", "lead in AUC"),
}


def model_name(study: StudyData, model: str) -> str:
    baseline = "Baseline: " + ("EN-ALR" if study.spec.follow_up else "ridge regression")
    names = {"risk": "Risk model", "baseline": baseline, "short": "Short form", "xgboost": "XGBoost alone"}
    return names.get(model) or words.candidate(model)


@dataclass(frozen=True)
class Evidence:
    """The tables at one horizon, with the `models` to show by their names, the risk model first."""

    tables: Tables
    horizon: float | None
    models: Mapping[str, str] = field(default_factory=lambda: {"risk": "These risks"})
    #: The risk at which the team flags, if it has decided.
    cutoff: float | None = None

    @property
    def rate(self) -> float:
        return self.figures_of("risk")["observed_risk"].value

    def figures_of(self, model: str) -> dict[str, Estimate]:
        return estimates(self.tables, self.horizon, model)

    def verdict(self) -> dict[str, Line]:
        return verdict(self.tables, self.horizon, self.cutoff)

    def figures(self, names: Sequence[str] = tuple(FIGURES)) -> pd.DataFrame:
        """A row a figure and a column a model, each with its 95% interval."""
        found = [self.figures_of(model) for model in self.models]
        rows = [
            [
                FIGURES[name][0],
                *(with_interval(each[name], FIGURES[name][1]) if name in each else "" for each in found),
            ]
            for name in names
            if any(name in each for each in found)
        ]
        return pd.DataFrame(rows, columns=["Figure (95% interval)", *self.models.values()])

    def methods(self, names: Sequence[str] = tuple(FIGURES)) -> str:
        """How the interval of each of those figures was made."""
        by_method: dict[str, dict[str, None]] = {}
        for model in self.models:
            for name, estimate in self.figures_of(model).items():
                if name in names:
                    by_method.setdefault(estimate.method, {})[FIGURES[name][2]] = None
        if len(by_method) == 1:
            return f"Intervals: {next(iter(by_method))}."
        return "Intervals: " + "; ".join(f"{how} ({', '.join(of)})" for how, of in by_method.items()) + "."

    def _curves(self, name: str) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
        curves = {title: of_model(self.tables[name], self.horizon, m) for m, title in self.models.items()}
        data = pd.concat([table.assign(model=title) for title, table in curves.items()], ignore_index=True)
        return curves, data.drop(columns=["horizon"] * (self.horizon is None))

    def roc(self) -> Exhibit:
        curves, data = self._curves(Table.ROC)
        points = self.tables.get(Table.SAME_CATCH)
        if points is not None:
            points = points.assign(name=["Candidate’s own cut-off", "Risk model, cut-off moved"])
        caption = "Each point is a cut-off. The nearer the top left corner, the better."
        figure = charts.roc_chart(curves, points)
        return Exhibit(
            "roc",
            "Cases caught against false alarms (ROC curve)",
            caption,
            figure,
            named(data, tpr="Cases caught (sensitivity)"),
        )

    def precision_recall(self) -> Exhibit:
        curves, data = self._curves(Table.PRECISION_RECALL)
        caption = "How many of the flagged have the event, as the cut-off falls to catch more."
        figure = charts.precision_recall_chart(curves, self.rate)
        return Exhibit(
            "precision_recall", "Who is flagged (precision-recall curve)", caption, figure, named(data)
        )

    def calibration(self) -> Exhibit:
        curves, data = self._curves(Table.CALIBRATION)
        caption = (
            "Above the dotted line risks are too low, and below it too high. A logistic spline, with a"
            " pointwise band from the sandwich variance."
        )
        if next(iter(curves.values())).empty:
            caption = "No curve can be drawn: the risks hardly differ, or they part the outcomes completely."
        figure = charts.calibration_chart(curves)
        return Exhibit(
            "calibration", "Predicted against observed (calibration)", caption, figure, named(data)
        )

    def distribution(self) -> Exhibit:
        data = at_horizon(self.tables[Table.DISTRIBUTION], self.horizon)
        caption = "The less the two overlap, the better. Thin bars are joined, so that none is one patient."
        figure = charts.distribution_chart(data)
        return Exhibit("risk_distribution", "The risks given, by what happened", caption, figure, data)

    def decision(self) -> Exhibit:
        curves, data = self._curves(Table.DECISION)
        caption = (
            "Net benefit is the cases caught, less the false alarms at the exchange rate that the cut-off"
            " implies: flagging at 10% accepts 9 false alarms for one case. A model helps where its line is"
            " above both flagging everybody and flagging nobody. The band is the paired normal interval of"
            " that lead."
        )
        figure = charts.decision_chart(curves, self.rate, self.cutoff)
        best = data["everybody"].clip(lower=0)
        data = data.assign(low=best + data["low"], high=best + data["high"]).drop(columns="gain")
        data = named(data, benefit="Net benefit", everybody="Flag everybody", nobody="Flag nobody")
        return Exhibit("decision_curve", "What flagging gains (decision curve)", caption, figure, data)

    def sample_size(self) -> Exhibit:
        counts = at_horizon(self.tables[Table.COUNTS], self.horizon).iloc[0]
        by = "" if self.horizon is None else " by the horizon"
        rows = [
            (f"To check: events{by}", counts["events"], EVENTS_TO_CHECK),
            ("To check: patients without", counts["non_events"], EVENTS_TO_CHECK),
        ]
        caption = (
            f"Checking a model takes at least {EVENTS_TO_CHECK} patients with the event{by} and as many"
            " without."
        )
        if Table.SAMPLE_SIZE in self.tables:
            size = at_horizon(self.tables[Table.SAMPLE_SIZE], self.horizon).iloc[0]
            aims = {
                "shrinkage": "little overfitting",
                "optimism": "an honest fit",
                "overall_risk": "the overall risk",
            }
            rows[:0] = [
                (f"To build: {aim}", size["patients"], size[f"needed_for_{key}"]) for key, aim in aims.items()
            ]
            caption = (
                f"Building takes the patients that Riley’s three criteria ask for {size['parameters']:,.0f}"
                f" coefficients and a risk of {size['rate']:.1%}, assuming a modest signal (Cox-Snell R²"
                f" {size['needed_r2']:.3f}). Penalties soften a shortfall, but do not cure it. {caption}"
            )
        data = pd.DataFrame(rows, columns=["aim", "have", "needed"]).astype({"have": int, "needed": int})
        return Exhibit(
            "sample_size", "What there is, against what it takes", caption, sample_size_chart(data), data
        )

    def against_baseline(self) -> str:
        gain = self.figures_of("baseline")["auc_gain"]
        how = (
            "better than" if gain.low > 0 else "worse than" if gain.high < 0 else "not clearly different from"
        )
        return (
            f"The risk model is {how} plain penalised logistic regression: the difference in AUC is"
            f" {with_interval(gain, '+.3f')}."
        )

    def moved_cutoff(self) -> str | None:
        """What the overlaid candidate's resampling or penalty bought, against simply moving the cut-off."""
        if Table.SAME_CATCH not in self.tables:
            return None
        own, moved = self.tables[Table.SAME_CATCH].itertuples()
        first = (
            f"At its own cut-off, the candidate catches {own.tpr:.0%} of the cases and raises a false alarm"
            f" in {own.fpr:.0%} of the others."
        )
        if not own.tpr or not np.isfinite(moved.cutoff):
            return first
        return (
            f"{first} Simply flagging at a risk of {cutoff_text(moved.cutoff)} catches {moved.tpr:.0%}, with"
            f" false alarms in {moved.fpr:.0%}, and leaves the risks as they are."
        )


def study_evidence_at(
    study: StudyData, tables: Tables, horizon: float | None, cutoff: float | None, also: Sequence[str] = ()
) -> Evidence:
    """`tables` are the study's own, or those of its model on another cohort."""
    models = {model: model_name(study, model) for model in ("risk", "baseline", *also)}
    return Evidence(tables, horizon, models, cutoff)
