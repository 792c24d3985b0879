"""A whole study at registry scale. The two smaller sizes are random samples of `gusto_mi`.

Usage: python -m benchmarks.scale
"""

import json
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.cohorts import FOLDER
from benchmarks.measure import whole_study

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"gusto_{size}.csv") for size in (2000, 20_000)]
        for path, size in zip(paths, (2000, 20_000), strict=True):
            pd.read_csv(FOLDER / "gusto_mi.csv").sample(size, random_state=0).to_csv(path, index=False)
        for path in (*paths, FOLDER / "ist_stroke.csv", FOLDER / "gusto_mi.csv"):
            run = whole_study(path)
            study = json.loads(run.output)
            scored = sum(not each["failure"] for each in study["candidates"])
            print(
                f"{path.stem}: {study['patients']:,} patients, {scored} candidates, {run.wall:.0f} s,"
                f" {run.cpu:.0f} CPU s, {run.megabytes / 1024:.1f} GB, AUC"
                f" {study['performance'][0]['auc']:.3f}",
                flush=True,
            )
