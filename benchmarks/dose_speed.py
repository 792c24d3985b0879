"""The time and memory of reading treatment plans.

python -m benchmarks.dose_speed peer PYTHON    The breast set, beside dicompyler-core in that environment
python -m benchmarks.dose_speed cohort         50 and 500 synthetic patients, each in one ZIP
"""

import json
import statistics
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from benchmarks.dose_accuracy import FOLDER
from benchmarks.measure import ROOT, measure
from riskcore.data.dose.dicom.synthetic import SyntheticPlan, dicom_file, ellipsoid

#: Each prints its CPU time before and after the nine curves. The peer parses each file only once.
OURS = """
import riskcore, riskcore.data.dose.dicom.computing
print(time.process_time())
assert len(riskcore.read_doses(sys.argv[1], jobs=1).curves) == 9
"""
PEER = """
import pydicom
from dicompylercore import dvhcalc
print(time.process_time())
structures, dose = (pydicom.dcmread(f"{sys.argv[1]}/{name}.dcm") for name in ("rtss", "rtdose"))
assert all(dvhcalc.get_dvh(structures, dose, number).volume for number in (1, *range(3, 11)))
"""


def beside_peer(python: str, rounds: int = 3) -> None:
    times: dict[str, list[list[float]]] = {"Riskcore": [], "dicompyler-core": []}
    for _ in range(rounds):
        for name, program, script in (("Riskcore", sys.executable, OURS), ("dicompyler-core", python, PEER)):
            code = f"import sys, time{script}print(time.process_time())"
            command = [program, "-c", code, str(FOLDER / "dicompyler-core")]
            printed = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
            times[name].append([float(line) for line in printed.split()])
    for name, runs in times.items():
        imports, work = (statistics.median(each) for each in zip(*((a, b - a) for a, b in runs), strict=True))
        print(f"{name}: {work:.2f} s of CPU time, after {imports:.2f} s of imports")


def cohort(sizes: tuple[int, ...] = (50, 500)) -> None:
    """Each patient has the same 81³ grid and two organs, under another id."""
    organs = {"Heart": ellipsoid((20, 0, 0), (45, 40, 40)), "Cord": ellipsoid((0, 60, 0), (6, 6, 80))}
    plan = SyntheticPlan(
        "0", organs, lambda x, y, z: 62 * np.exp(-(x**2 + y**2 + z**2) / 5000), reach=(100,) * 3
    )
    datasets = plan.datasets()
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            with zipfile.ZipFile(path := Path(folder, "plans.zip"), "w") as archive:
                for patient in range(size):
                    for name, dataset in datasets.items():
                        dataset.PatientID = f"synthetic-{patient}"
                        archive.writestr(f"{patient}/{name}", dicom_file(name, dataset).data)
            run = measure([sys.executable, "-m", "riskcore.cli", "dose", str(path), "--jobs", "2", "--json"])
            assert len(json.loads(run.output)["curves"]) == size * len(organs)
            print(
                f"{size} patients, {path.stat().st_size / 1e6:.0f} MB: {run.wall:.0f} s, {run.cpu:.0f} s of"
                f" CPU time, {run.megabytes:.0f} MB of memory, {len(run.lines)} lines of progress",
                flush=True,
            )


if __name__ == "__main__":
    beside_peer(sys.argv[2]) if sys.argv[1] == "peer" else cohort()
