"""Cohorts as the Weka benchmarks take them, and Weka itself.

The outcome is the last column and its rarer value the event; columns over 37% empty go. Within each class,
rows alternate between training and validation in file order.
"""

from __future__ import annotations

import importlib.util
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from riskcore.analysis.candidates.folds import DesignMatrix

SHARED = Path(__file__).resolve().parents[2] / "shared"
NOT_PREDICTORS = ["patient_id", "hospital", "centre"]
Table = tuple[np.ndarray, np.ndarray]


def read_design(cohort: str, folds: int = 10) -> DesignMatrix:
    from riskcore.analysis.candidates.folds import DesignMatrix  # slow, so the race starts its workers first

    table = pd.read_csv(SHARED / "cohorts" / f"{cohort}.csv", keep_default_na=False, na_values=[""])
    table = table.dropna(subset=table.columns[-1]).reset_index(drop=True)
    table = table.loc[:, table.isna().mean() <= 0.37]
    outcome = table.iloc[:, -1]
    label = (outcome == outcome.value_counts().idxmin()).astype(int)
    table = table.iloc[:, :-1].drop(columns=NOT_PREDICTORS, errors="ignore")
    categorical = ~table.columns.isin(table.select_dtypes("number").columns)
    for name in table.columns[categorical]:
        codes = pd.factorize(table[name], sort=True)[0]
        table[name] = np.where(codes < 0, np.nan, codes)
    place = label.groupby(label).cumcount().to_numpy()
    fold = np.where(place % 2 == 0, place // 2 % folds, -1)
    return DesignMatrix(
        table.to_numpy(np.float64, copy=True), categorical, tuple(table), label.to_numpy(), fold
    )


def median_and_mode(values: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    table = pd.DataFrame(values)
    return np.where(categorical, table.mode().iloc[0], table.median())


def prepared_tables(design: DesignMatrix) -> dict[str, Table]:
    """The validation half and the training half under each resampler, filled and z-scored from training."""
    # Imported here, so that our side of the race does not pay for them.
    from imblearn.over_sampling import SMOTENC, RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    train = design.fold >= 0
    values = np.where(
        np.isnan(design.values), median_and_mode(design.values[train], design.categorical), design.values
    )
    # Column by column, as for Weka's recorded results: the last bit decides between SMOTE's tied neighbours.
    for column in np.flatnonzero(~design.categorical):
        known = pd.Series(values[train, column])
        values[:, column] = (values[:, column] - known.mean()) / (known.std() or 1.0)
    training = values[train], design.label[train]
    return {
        "none": training,
        "validation": (values[~train], design.label[~train]),
        "rus": RandomUnderSampler(random_state=1).fit_resample(*training),
        "ros": RandomOverSampler(random_state=1).fit_resample(*training),
        "smote": SMOTENC(np.flatnonzero(design.categorical).tolist(), random_state=1).fit_resample(*training),
    }


def write_arff(design: DesignMatrix, folder: Path) -> None:
    header = ["@relation cohort"]
    for column, cells in enumerate(design.values.T):
        levels = range(max(2, int(np.nanmax(cells)) + 1)) if design.categorical[column] else None
        kind = "{" + ",".join(map(str, levels)) + "}" if levels else "numeric"
        header.append(f"@attribute a{column} {kind}")
    header += ["@attribute y {0,1}", "@data", ""]
    for name, (values, label) in prepared_tables(design).items():
        rows = (
            pd.DataFrame(values)
            .astype(dict.fromkeys(np.flatnonzero(design.categorical), int))
            .assign(y=label)
        )
        (folder / f"{name}.arff").write_text("\n".join(header) + rows.to_csv(header=False, index=False))


def installed_jars() -> Path | None:
    package = importlib.util.find_spec("weka")
    return Path(package.origin).parent / "lib" if package and package.origin else None


def weka_command(design: DesignMatrix, jars: Path, folder: Path, folds: int, pattern: str) -> list[str]:
    """Write the tables and compile Grid.java in `folder`; return the command that runs the grid."""
    write_arff(design, folder)
    source = Path(__file__).with_name("Grid.java")
    subprocess.run(["javac", "-d", folder, "-cp", f"{jars}/*", source], check=True)
    opens = ["--add-opens", "java.base/java.lang=ALL-UNNAMED"]
    return ["java", *opens, "-cp", f"{jars}/*:{folder}", "Grid", str(folder), str(folds), pattern]
