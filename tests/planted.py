"""Synthetic cohorts in which single patients stand out, and the means to look for them in a file."""

import base64
import html
import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs
from scipy.special import expit

from riskcore import open_study, run_study, save_study
from tests.later import LEAN

NOTE, EXCLUDED, UNUSED = "Huntington (see her daughter's notes)", "Zellweger syndrome", "Dr Quillfeather"
CLINIC, ENDING, RECORD = "Outpost Xanthe", "emigrated to Yap", "K7731904"
TEXTS = ("Huntington", "Zellweger", "Quillfeather", "Xanthe", "to Yap", "7731904")
OLDEST, EVENT_TIME = 104.37, 1.23719
FOLLOW_UP = {"time": "years", "censored": "censored", "horizons": (2, 5)}


def planted_table(seed=0, patients=360, timed=False, rows_each=1):
    """Each planted value is one patient's. So are a few gaps, and a centre has only three events."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient_id": [f"K{seed}{i:04}" for i in range(patients)],
            "centre": random.choice(["North", "South", "East", "West"], patients, p=[0.4, 0.3, 0.22, 0.08]),
            "age": random.normal(60, 9, patients).round(1),
            "dose_gy": random.normal(50, 8, patients).round(1),
            "history": random.choice(["none", "cardiac", "renal"], patients, p=[0.62, 0.3, 0.08]),
            "sex": random.choice(["female", "male"], patients),
            "seen_by": random.choice(["A", "B"], patients),
            "year": random.integers(2015, 2021, patients),
        }
    )
    hazard = (table["dose_gy"] - 50) / 7 + 0.8 * (table["history"] == "cardiac")
    if timed:
        ends = [
            random.uniform(1, 12, patients),
            random.exponential(16 * np.exp(-hazard)),
            random.exponential(25, patients),
        ]
        table["years"] = np.min(ends, axis=0).round(3)
        table["status"] = np.array(["censored", "event", "death"], object)[np.argmin(ends, axis=0)]
    else:
        table["status"] = np.where(random.random(patients) < expit(hazard - 1.8), "event", "none")
    west = table.index[table["centre"] == "West"]
    table.loc[west, "status"] = np.where(np.arange(len(west)) < 3, "event", "censored" if timed else "none")
    who = iter(random.choice(table.index.difference(west), 10, replace=False))
    plants = [("history", NOTE), ("history", EXCLUDED), ("seen_by", UNUSED), ("centre", CLINIC)]
    plants += [("age", OLDEST), ("patient_id", RECORD), ("sex", None), ("dose_gy", np.nan)]
    for column, value in plants:
        table.loc[next(who), column] = value
    if timed:
        table.loc[next(who), "status"] = ENDING
        table.loc[next(who), ["status", "years"]] = "event", EVENT_TIME
    return table.loc[table.index.repeat(rows_each)].reset_index(drop=True)


def planted_study(seed=0, timed=False, rows_each=1, **settings):
    exclusions = [
        {"conditions": [{"column": column, "operator": "=", "value": value}]}
        for column, value in (("history", EXCLUDED), ("patient_id", RECORD))
    ]
    own = {"outcome": "status", "event": "event", "id": "patient_id", "centre": "centre"}
    own |= {"drop": ["seen_by", "year"], "exclusions": exclusions} | (
        {"follow_up": FOLLOW_UP} if timed else {}
    )
    return run_study(planted_table(seed, timed=timed, rows_each=rows_each), **LEAN | own | settings)


def unpacked(data):
    """All the text of a file, with its archives, tables, arrays and embedded data written out."""
    data = data.encode() if isinstance(data, str) else data
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return "\n".join(unpacked(archive.read(name)) for name in archive.namelist())
    if data.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(data)).to_csv()
    if data.startswith(b"\x93NUMPY"):
        return json.dumps(np.load(io.BytesIO(data)).tolist(), default=repr)
    text = html.unescape(data.decode(errors="ignore").replace(get_plotlyjs(), ""))
    tables = (base64.b64decode(each).decode() for each in re.findall(r"text/csv;base64,([\w+/=]+)", text))
    arrays = (
        str(np.frombuffer(base64.b64decode(json.loads(f'"{each}"')), kind).tolist())
        for kind, each in re.findall(r'"dtype":"(f[48])","bdata":"([^"]+)"', text)
    )
    return "\n".join([text, *tables, *arrays])


def found_in(data):
    """The planted values that a file holds."""
    text = unpacked(data)
    numbers = np.array(re.findall(r"(?<![\w.])\d+\.\d+", text), dtype=float)
    planted = (each for each in (OLDEST, EVENT_TIME) if np.isclose(numbers, each, rtol=1e-7, atol=0).any())
    return [*(each for each in TEXTS if each in text), *planted]


def with_validation(study, table):
    """It keeps a validation with dates, centres and a rival."""
    saved = open_study(study_id := save_study(study))
    saved.validate(table.assign(nomogram=table["dose_gy"]), date="year", against="nomogram", keep="Elsewhere")
    return open_study(study_id)
