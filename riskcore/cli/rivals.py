"""The command that compares a model with its rivals on its own patients, and how comparisons are printed."""

from typing import Annotated

from typer import Option

from riskcore import store
from riskcore.actions import compare as action
from riskcore.actions.opened import open_study
from riskcore.analysis.evidence.figures import Tables
from riskcore.analysis.study import plain
from riskcore.analysis.validation import comparison
from riskcore.cli import options, output
from riskcore.output.wording.rivals import lead_cells, rival_notes, rival_warnings, rivals_sentence


def compare(
    study: options.StudyReference,
    against: options.Against,
    against_mapping: options.AgainstMapping = None,
    keep: Annotated[bool, Option("--keep", help="Keep the comparison with the study.")] = False,
    json: options.Json = False,
) -> None:
    """Compare a study's risk model with rivals, on its own held-out patients."""
    rivals = store.find_rivals(against or (), against_mapping)
    tables = action.compare(open_study(study), rivals.values(), keep)
    if keep:
        output.tell("The study keeps this comparison.")
    if json:
        output.print_json({"comparisons": comparison.comparisons(tables, rivals)})
    else:
        print_rivals(tables)


def print_rivals(tables: Tables) -> None:
    """Print each rival's comparison, at the last horizon at which it was compared."""
    for rival in comparison.rivals_at(tables, None).drop_duplicates("rival", keep="last").itertuples():
        horizon, own = plain(rival.horizon), comparison.only(tables, rival.rival)
        said = [
            ("" if horizon is None else f"At the horizon {horizon:g}: ") + rivals_sentence(own, horizon),
            lead_cells(own, rival, horizon, None).to_string(index=False),
            *(f"Warning: {each}" for each in rival_warnings(own, rival, horizon)),
            " ".join(rival_notes(own, rival, horizon)),
        ]
        output.say("\n".join(["", *said]).translate(output.PLAIN))
