"""Our solvers beside scikit-learn's, on the same inputs: CPU time, and agreement with Weka's AUCs.

Usage: python -m benchmarks.solvers [lr|svm|ann ...]
"""

import argparse
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks.weka_agreement import compare
from benchmarks.weka_tables import SHARED
from riskcore.stats.learners.base import BinaryClassifier
from riskcore.stats.learners.encoding import Encoding
from riskcore.stats.learners.linear import RIDGE
from riskcore.stats.learners.network import BATCH, STEPS
from riskcore.stats.learners.registry import LEARNERS


class Library(BinaryClassifier):
    """One of scikit-learn's models on our encoding. Its scores only rank, which is all that AUC needs."""

    scaling = "range"

    def inputs(self, values):
        return self.encoding_(values)

    def _fit(self, table, weight):
        self.encoding_ = Encoding.learn(table, weight, self.scaling)
        inputs = self.inputs(table.values)
        self.model_ = self.model(*inputs.shape).fit(inputs, table.label, sample_weight=weight)

    def _score(self, values):
        return self.model_.decision_function(self.inputs(values))


class NewtonCholesky(Library):
    scaling = "standard"

    def model(self, n_rows, width):
        return LogisticRegression(C=0.5 / RIDGE, solver="newton-cholesky", tol=1e-8)


class NewtonCholeskyLoose(NewtonCholesky):
    """At the default tolerance, which stops short of the optimum that ours reaches."""

    def model(self, n_rows, width):
        return super().model(n_rows, width).set_params(tol=1e-4)


class Lbfgs(NewtonCholesky):
    def model(self, n_rows, width):
        return LogisticRegression(C=0.5 / RIDGE, max_iter=1000)


class Libsvm(Library):
    def model(self, n_rows, width):
        return SVC(kernel="linear")


class Liblinear(Library):
    def model(self, n_rows, width):
        return LinearSVC(loss="hinge", random_state=0)


class Perceptron(Library):
    """With the units, batches and number of steps that ours has, and the mean of its falling rate."""

    def inputs(self, values):
        return (2 * self.encoding_(values) - 1).astype(np.float32)

    def model(self, n_rows, width):
        batch = int(np.clip(n_rows // 12, *BATCH))
        passes = int(np.clip(100 * n_rows // batch, *STEPS)) * batch // n_rows
        settings = {"batch_size": batch, "max_iter": passes, "n_iter_no_change": passes, "random_state": 0}
        return MLPClassifier(
            (width + 2) // 2, "logistic", alpha=0, learning_rate_init=0.1 / width**0.5, **settings
        )

    def _score(self, values):
        return self.model_.predict_proba(self.inputs(values))[:, 1]


RIVALS = {
    "lr": ["NewtonCholesky", "NewtonCholeskyLoose", "Lbfgs"],
    "svm": ["Libsvm", "Liblinear"],
    "ann": ["Perceptron"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=list(RIVALS))
    weka, rows = pd.read_csv(SHARED / "reference" / "weka" / "results.csv"), {}
    for name in parser.parse_args().learners:
        ours = LEARNERS[name]
        rivals = {rival: replace(ours, estimator=f"benchmarks.solvers:{rival}") for rival in RIVALS[name]}
        for solver, learner in ({"ours": ours} | rivals).items():
            with threadpool_limits(1), warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always")
                table = compare(weka[weka.model.str.startswith(f"{name}/")], {name: learner})
            rows[name, solver] = {
                "CPU seconds": table.seconds.sum(),
                "mean AUC less Weka's": table.difference.mean(),
                "median gap": table.difference.abs().median(),
                "largest gap": table.difference.abs().max(),
                "warnings": len(warned),
            }
    print(pd.DataFrame(rows).T.round(4).to_string())


if __name__ == "__main__":
    main()
