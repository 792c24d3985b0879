"""The risk model on six real cohorts, beside its baseline, its short form and a forest at 90:1.

Usage: python -m benchmarks.risk_model
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.cohorts import RADIOTHERAPY, SIX, real, risk_study
from riskcore.analysis.patient.view import plan_of
from riskcore.models.risk.what_if import changed

MEAN_DOSE = "mandible_mean_dose_gy"


def six_cohorts() -> None:
    rows = []
    for name in SIX:
        for seed in range(5):
            study = risk_study(real(name), seed=seed, sweep=["rf"], penalties=[90])
            risk, short, baseline = (study.figures(model).iloc[0] for model in ("risk", "short", "baseline"))
            forest = study.candidates.set_index(["name", "half"]).loc["rf/cost90", "validation"]
            others = {
                "baseline": baseline["auc"],
                "forest": forest["auc"],
                "short_auc": short["auc"],
                "short_oe": short["oe"],
            }
            rows.append(
                {"cohort": name, "seed": seed, **risk[["auc", "scaled_brier", "oe", "slope"]], **others}
            )
    table = pd.DataFrame(rows)
    print(table.drop(columns="seed").groupby("cohort", sort=False).mean().round(3).to_string())
    print(
        "Means:", table.iloc[:, 2:].mean().round(4).to_dict(), f"Median slope: {table['slope'].median():.2f}"
    )
    first = table[(table["cohort"] == RADIOTHERAPY) & (table["seed"] < 3)]
    print(f"{RADIOTHERAPY}, three seeds:", first[["auc", "oe", "slope"]].mean().round(3).to_dict())


def doses() -> None:
    """Unknown dose columns and a cut in dose, for the kept model and for one that saw half the patients."""
    cohort = real(RADIOTHERAPY)
    table = cohort.table
    half = replace(cohort, table=table[::2])
    others = [
        name
        for name in table
        if name.startswith("mandible_") and name not in (MEAN_DOSE, "mandible_volume_mm3")
    ]
    for title, study, rows in (
        ("All patients", risk_study(cohort), table),
        ("Held-out half", risk_study(half), table[1::2]),
    ):
        top = rows[rows[MEAN_DOSE] >= rows[MEAN_DOSE].quantile(0.75)]
        told = study.predict(top.drop(columns=others))["risk"].mean()
        print(
            f"{title}: the top dose quartile is told {told:.1%}, and {(top.iloc[:, -1] == 'yes').mean():.1%}"
            " had the event"
        )
        plans = [plan_of(row, study) for _, row in rows[rows[MEAN_DOSE] > 40].iterrows()]
        before = study.model.risks(plans).mean()
        alone, linked = (
            study.model.risks(
                [changed(study.model, plan, {MEAN_DOSE: 0.8 * plan[MEAN_DOSE]}, follow) for plan in plans]
            ).mean()
            for follow in (False, True)
        )
        print(
            f"  above 40 Gy, 20% less mean dose: {before:.1%} becomes {linked:.1%} ({alone:.1%} with nothing"
            " linked)"
        )


def penalty() -> None:
    rates = []
    for seed in range(3):
        table = risk_study(real(RADIOTHERAPY), seed=seed, sweep=["rf"]).candidates
        rates.append(table.loc[table["half"] == "validation", "tpr"].iloc[[0, -1]].to_numpy())
    print("The forest's validation TPR with no penalty and at the highest:", np.mean(rates, axis=0).round(2))


if __name__ == "__main__":
    six_cohorts()
    doses()
    penalty()
