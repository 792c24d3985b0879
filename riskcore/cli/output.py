"""What commands print. Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from riskcore.errors import RiskcoreError
from riskcore.notices import Notice
from riskcore.store.files import write
from riskcore.studies.words import duration
from riskcore.tasks import Progress

_HEADINGS = {
    "horizon": "Horizon",
    "observed_risk": "Observed risk",
    "auc": "AUC",
    "ap": "AP",
    "brier": "Brier",
    "scaled_brier": "Scaled Brier",
    "oe": "O/E",
    "slope": "Slope",
}


def print_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def notices_json(notices: Iterable[Notice]) -> list[dict[str, Any]]:
    return [notice.model_dump(include={"code", "severity", "column", "message"}) for notice in notices]


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        tell(f"{'Warning' if notice.severity == 'warning' else 'Note'}: {notice.message}")


def print_performance(performance: Sequence[Mapping[str, float | None]]) -> None:
    table = (
        pd.DataFrame(list(performance), dtype=float)[list(_HEADINGS)]
        .dropna(axis=1, how="all")
        .rename(columns=_HEADINGS)
    )
    print(
        table.to_string(
            index=False, float_format="{:.3f}".format, formatters={"Horizon": "{:g}".format}, na_rep="-"
        )
    )


def save(path: Path, data: bytes, source: Path | None = None) -> None:
    if source and path.exists() and path.samefile(source):
        raise RiskcoreError(
            f'"{path}" is the file being read, and would be lost. Choose another name for --out.'
        )
    if path.exists() and not path.is_file() and not path.is_dir():  # a pipe or a device is not to be replaced
        path.write_bytes(data)
    else:
        write(path.resolve(), data)
    tell(f"Wrote {path}")


class ProgressLines:
    """A line for each stage, and for each tenth of the run."""

    def __init__(self) -> None:
        self.last = ("", -1)

    def __call__(self, progress: Progress) -> None:
        now = (progress.stage, int(progress.fraction * 10))
        if now != self.last:
            self.last = now
            left = f", {duration(progress.seconds_left)} left" if progress.seconds_left else ""
            tell(f"{progress.fraction:4.0%} {progress.stage}{left}")
