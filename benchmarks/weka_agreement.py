"""Our learners against Weka's recorded results, on the same prepared tables.

Usage: python -m benchmarks.weka_agreement [--only PATTERN] [--out FILE]
"""

import argparse
import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.weka_tables import SHARED, prepared_tables, read_design
from riskcore.base.tasks import seed_for
from riskcore.stats.learners.registry import LEARNERS, Learner
from riskcore.stats.metrics import auc


def compare(weka: pd.DataFrame, learners: dict[str, Learner] = LEARNERS) -> pd.DataFrame:
    """Weka's rows (cohort, model, auc, leaves), with our validation AUC, leaves and CPU time beside them."""
    rows = []
    for cohort, results in weka.groupby("cohort", sort=False):
        design = read_design(cohort)
        tables = prepared_tables(design)
        held_out, truth = tables["validation"]
        for result in results.itertuples():
            learner, treatment = result.model.split("/")
            values, label = tables.get(treatment, tables["none"])
            penalty = 1.0 if treatment in tables else float(treatment.removeprefix("cost"))
            weight = np.where(label == 1, penalty, 1.0)
            model = learners[learner].make(design.categorical, seed_for(0, result.model))
            started = time.process_time()
            model.fit(values, label, weight / weight.mean())
            seconds = time.process_time() - started
            area = auc(truth, model.predict_proba(held_out)[:, 1])
            leaves = getattr(model, "n_leaves_", np.nan)
            rows.append((cohort, learner, treatment, result.auc, area, result.leaves, leaves, seconds))
    columns = ["cohort", "learner", "treatment", "weka", "ours", "weka_leaves", "our_leaves", "seconds"]
    return pd.DataFrame(rows, columns=columns).eval("difference = ours - weka")


def report(table: pd.DataFrame) -> None:
    summary = table.groupby("learner").agg(
        fits=("ours", "size"),
        weka=("weka", "mean"),
        ours=("ours", "mean"),
        difference=("difference", "mean"),
        largest_gap=("difference", lambda gaps: gaps.abs().max()),
    )
    print("Mean validation AUC (target: no learner more than 0.01 below Weka)", summary.round(4), sep="\n")
    exact = table[table.learner.str.match("nb|lr|knn")]
    by_cohort = exact.pivot_table(index="cohort", columns="learner", values="difference")
    print("\nMean difference on each cohort (target: within 0.02)", by_cohort.round(4).to_string(), sep="\n")
    apart = exact[exact.difference.abs() > 0.02].dropna(axis=1)
    print(f"\nSingle fits of these more than 0.02 apart: {len(apart)} of {len(exact)}")
    if len(apart):
        print(apart.round(4).to_string(index=False))
    trees = table.dropna()
    if len(trees):
        pairs = trees.assign(
            leaves=[f"{a:.0f}/{b:.0f}" for a, b in zip(trees.our_leaves, trees.weka_leaves, strict=True)]
        )
        print("\nLeaves, ours/Weka's")
        print(pairs.pivot(index=["learner", "cohort"], columns="treatment", values="leaves").to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=".*", help="a pattern of candidates, such as 'c45/.*'")
    parser.add_argument("--out", help="a CSV file for every fit's figures")
    options = parser.parse_args()
    weka = pd.read_csv(SHARED / "reference" / "weka" / "results.csv")
    with threadpool_limits(1):
        table = compare(weka[weka.model.str.fullmatch(options.only)])
    report(table)
    if options.out:
        table.to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
