"""The curves of many patients: a side table of a cohort, keyed by patient, plan and structure."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from riskcore.data.curves.curve import Curve
from riskcore.data.curves.metrics import CurveStack, Metric

#: A row with an `alpha_beta` is a curve in EQD2 of the sum of phases in the row above it.
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("patient", "plan", "structure", "named"), pa.string()),
        **dict.fromkeys(("alpha_beta", "volume_cc", "prescription"), pa.float64()),
        "fractions": pa.int32(),
        **dict.fromkeys(("dose", "share"), pa.list_(pa.float32())),
    }
)
#: So many curves are measured at once, which bounds the memory.
_STACKED = 200


class CurveKey(NamedTuple):
    patient: str
    plan: str
    structure: str


class CurveSet(Mapping[CurveKey, Curve]):
    """Curves by key. All of it is patient data."""

    def __init__(self, curves: Mapping[CurveKey, Curve] | Iterable[tuple[CurveKey, Curve]] = ()) -> None:
        self._curves = dict(curves)

    def __getitem__(self, key: tuple[str, str, str]) -> Curve:
        return self._curves[CurveKey(*key)]

    def __iter__(self) -> Iterator[CurveKey]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def plans(self) -> dict[tuple[str, str], dict[str, Curve]]:
        """By (patient, plan), its curves by structure."""
        plans: dict[tuple[str, str], dict[str, Curve]] = {}
        for (patient, plan, structure), curve in self.items():
            plans.setdefault((patient, plan), {})[structure] = curve
        return plans

    def of_structure(self, structure: str) -> dict[str, Curve]:
        """By patient, in a set that has one plan for each."""
        return {key.patient: curve for key, curve in self.items() if key.structure == structure}

    def table(self, metrics: Sequence[str] = (), alpha_beta: float | None = None) -> pd.DataFrame:
        """A row for each curve: its key, `volume_cc` and the metrics, which `alpha_beta` makes EQD2."""
        curves, named = list(self.values()), {name: Metric.named(name) for name in metrics}
        values = np.empty((len(curves), len(named)))
        for start in range(0, len(curves), _STACKED):
            part = curves[start : start + _STACKED]
            stack = CurveStack([curve.as_eqd2(alpha_beta) if alpha_beta else curve for curve in part])
            for column, metric in enumerate(named.values()):
                values[start : start + _STACKED, column] = stack.measure(metric)
        keys = pd.DataFrame(list(self), columns=CurveKey._fields)
        volumes = np.array([curve.volume_cc for curve in curves], float)
        return keys.assign(volume_cc=volumes).join(pd.DataFrame(values, columns=list(named)))

    def to_frame(self) -> pd.DataFrame:
        """As it is stored."""
        return self._arrow().to_pandas()

    def to_parquet(self) -> bytes:
        pq.write_table(self._arrow(), file := io.BytesIO(), compression="zstd")
        return file.getvalue()

    def _arrow(self) -> pa.Table:
        rows = [
            (*key, own.named, alpha_beta, own.volume_cc, own.prescription, own.fractions, own.dose, own.share)
            for key, curve in self.items()
            for alpha_beta, own in [(None, curve), *curve.summed_eqd2.items()]
        ]
        return pa.table({name: [row[at] for row in rows] for at, name in enumerate(_SCHEMA.names)}, _SCHEMA)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "CurveSet":
        return cls._from_arrow(pa.Table.from_pandas(frame, _SCHEMA, nthreads=1))

    @classmethod
    def from_parquet(cls, data: bytes) -> "CurveSet":
        return cls._from_arrow(pq.ParquetFile(io.BytesIO(data)).read(use_threads=False))

    @classmethod
    def _from_arrow(cls, table: pa.Table) -> "CurveSet":
        points = zip(table["dose"].to_numpy(), table["share"].to_numpy(), strict=True)
        curves: dict[CurveKey, Curve] = {}
        for row, (dose, share) in zip(table.drop(["dose", "share"]).to_pylist(), points, strict=True):
            key, alpha_beta = CurveKey(*map(row.pop, CurveKey._fields)), row.pop("alpha_beta")
            curve = Curve(dose.copy(), share.copy(), **row)
            if alpha_beta is not None:
                curve = replace(curves[key], summed_eqd2={**curves[key].summed_eqd2, alpha_beta: curve})
            curves[key] = curve
        return cls(curves)
