"""The ways of flagging patients in words, from the table of `evidence.costs.strategies`."""

import pandas as pd

from riskcore.output.wording import words


def titled(table: pd.DataFrame, ratio: float) -> pd.DataFrame:
    """The table with a first column, `strategy`, that names each row."""
    titles = {"risk": f"Risk model, cut at {words.cutoff(ratio)}"}
    titles |= {who: f"Flag {who}" for who in ("everybody", "nobody")}
    names = [titles.get(name) or words.candidate(name) for name in table.index]
    return table.assign(strategy=names)[["strategy", *table]]


def harm_sentence(table: pd.DataFrame, ratio: float) -> str:
    """The risk model against the better of flagging everybody and nobody."""
    cost = table["cost"]
    simple = min(("everybody", "nobody"), key=cost.__getitem__)
    spared = 1 - cost["risk"] / cost[simple] if cost[simple] else 0
    against = f"does {spared:.0%} less harm than" if spared >= 0.005 else "does no better than"
    return f"{trade(ratio)} On those terms the model {against} flagging {simple}."


def trade(ratio: float) -> str:
    alarms = "false alarms" if ratio > 1 else "false alarm"
    return f"This cut-off takes one missed case to be as bad as {words.ratio(ratio)} {alarms}."
