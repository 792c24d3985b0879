"""The command that prints a study's table of effects."""

from typing import Annotated

from typer import Option

from riskcore.actions.effects import choose_ratios
from riskcore.actions.opened import open_study
from riskcore.analysis.explanation.coefficients import coefficients
from riskcore.analysis.explanation.parts import Parts
from riskcore.base.errors import RiskcoreError
from riskcore.cli import options, output
from riskcore.output.wording.effects import (
    effect_cells,
    effect_table,
    effects_advice,
    effects_notes,
    effects_title,
)
from riskcore.output.wording.missing import missing_cells


def _pairs(texts: list[str] | None, option: str, example: str) -> dict[str, str | None]:
    for text in (each for each in texts or () if "=" not in each):
        raise RiskcoreError(f'{option} takes a column and a value, such as "{example}", not "{text}".')
    pairs = (text.partition("=") for text in texts or ())
    return {name.strip(): value.strip() or None for name, _, value in pairs}


def effects(
    study: options.StudyReference,
    step: Annotated[
        list[str] | None, Option(metavar="COLUMN=SIZE", help="A number's step, such as age=10. It is kept.")
    ] = None,
    reference: Annotated[
        list[str] | None, Option(metavar="COLUMN=LEVEL", help="A category's reference level. It is kept.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Print each predictor's effect: alone, together with the others, and in the complete cases."""
    opened = open_study(study)
    found = opened.study
    ratios = choose_ratios(
        opened, _pairs(step, "--step", "age=10"), _pairs(reference, "--reference", "sex=male")
    )
    if json:
        output.print_json(document := coefficients(found, ratios))
        if not document["together"]:
            output.tell("Note: only the plain regression (--plain) has such coefficients together.")
        return
    blocks = []
    for cause in range(len(Parts.of(found.model).equation.causes)):
        cells = effect_cells(found, effect_table(found, cause, ratios), cause)
        blocks += [
            effects_title(found, cause),
            cells.to_string(index=False),
            "\n".join([*effects_notes(found, cause), *effects_advice(found, cause)]),
        ]
    if not (missing := missing_cells(found)).empty:
        blocks.append(missing.to_string(index=False))
    output.say("\n\n".join(blocks).translate(output.PLAIN))
