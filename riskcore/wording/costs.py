"""The ways of flagging patients in words, from the table of `evidence.costs.strategies`."""

import pandas as pd

from riskcore.wording import words


def titled(table: pd.DataFrame, ratio: float) -> pd.DataFrame:
    """With a first column, `strategy`, that names each row."""
    titles = {"risk": f"Risk model, cut at {words.cutoff(ratio)}"}
    titles |= {who: f"Flag {who}" for who in ("everybody", "nobody")}
    names = [titles.get(name) or words.candidate(name) for name in table.index]
    return table.assign(strategy=names)[["strategy", *table]]


def advice(table: pd.DataFrame, ratio: float, by_when: str) -> str:
    """Where to cut, what that catches, and what it saves."""
    caught, missed, alarms = table.loc["risk", ["caught", "missed", "false_alarms"]]
    checked = f" In validation it {_saving(table['validation_cost'])}." if "validation_cost" in table else ""
    risk = f"risk {by_when}".strip()
    return (
        f"Flag patients whose {risk} is {words.cutoff(ratio)} or more: per 100 patients, that catches"
        f" {caught:.1f} of {caught + missed:.1f} cases, with {alarms:.1f} false alarms. It"
        f" {_saving(table['cost'])}.{checked}"
    )


def _saving(cost: pd.Series) -> str:
    simple = min(("everybody", "nobody"), key=cost.__getitem__)
    saving = 1 - cost["risk"] / cost[simple]
    against = f"costs {saving:.0%} less than" if saving >= 0.005 else "does no better than"
    return f"{against} flagging {simple}"
