"""Dose-volume curves against analytic values, a planning system's stored curves, and exports' own headers.

python -m benchmarks.dose_accuracy
"""

from pathlib import Path

import numpy as np
import pandas as pd

from riskcore import read_doses

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "dose"
#: Each Eclipse export, and the width of its bins in Gy.
EXPORTS = {
    "radonc/Jane_Doe.dvh": 0.05,
    "radonc/John_Doe.dvh": 0.055,
    "dicomautomaton/tabular_dvh_plan_uncertainty.txt": 0.1,
    "dicomautomaton/tabular_dvh_purely_absolute.txt": 0.01,
    "dicomautomaton/tabular_dvh_purely_relative.txt": 0.48,
    "oncosharp/CDVH_HN1.txt": 0.1,
    "oncosharp/DDVH_HN1.txt": 0.1,
}


def reference(source: str) -> pd.DataFrame:
    """The right values whose source starts so."""
    values = pd.read_csv(FOLDER / "reference.csv")
    return values[values["source"].str.startswith(source)]


def analytic_errors() -> pd.DataFrame:
    """For each case of Nelms et al. 2015: the volume's error in percent, and the doses' in Gy."""
    rows = {}
    for files, right in (
        reference("analytic").pivot(index="file", columns="metric", values="value").iterrows()
    ):
        paths = [FOLDER / name for name in files.split(" + ")]
        (found,) = read_doses(paths, ["Mean", "D95%", "D5%"]).table.to_dict("records")
        rows[files] = {
            "volume": 100 * (found["volume_cc"] / right["volume"] - 1),
            "mean": found["Mean"] - right["mean"],
            "D95": found["D95%"] - right["D95"],
            "D5": found["D5%"] - right["D5"],
        }
    return pd.DataFrame(rows).T.abs()


def breast_errors() -> pd.DataFrame:
    """For each organ over 10 cc but the body, in percent of the stored curve's figure."""
    stored = reference("planning system").pivot(index="structure", columns="metric", values="value")
    stored = stored[stored["volume"] > 10].drop("BODY")
    found = read_doses(FOLDER / "dicompyler-core", "mean").table.set_index("structure")
    found = found.rename(columns={"volume_cc": "volume"}).reindex(stored.index)[["volume", "mean"]]
    return 100 * (found / stored[["volume", "mean"]] - 1).abs()


def export_errors() -> pd.Series:
    """For each curve, how far its mean is from the header's, as a share of half a bin and the rounding."""
    headers, errors = reference("file header"), {}
    for file, width in EXPORTS.items():
        curves = {key.structure: curve for key, curve in read_doses(FOLDER / file).curves.items()}
        for row in headers[(headers["file"] == file) & (headers["metric"] == "mean")].itertuples():
            curve = curves[row.structure]
            scale = {"Gy": 1, "cGy": 0.01}.get(row.unit, curve.prescription / 100)
            rounding = 0.0005 if row.unit == "Gy" else 0.05 * scale
            errors[file, row.structure] = abs(curve.mean - row.value * scale) / (width / 2 + rounding)
    return pd.Series(errors)


if __name__ == "__main__":
    analytic, exports = analytic_errors(), export_errors()
    print(f"{len(analytic)} analytic cases\n{analytic.agg(['median', 'max']).round(3)}\n")
    print(f"The breast set, in percent\n{breast_errors().round(2)}\n")
    print(
        f"{len(exports)} exported curves: the mean is off by at most {np.max(exports):.2f} of what is allowed"
    )
