"""The words of the notices about a known model that a study starts from."""

from riskcore.base.notices.wording import First, info, warning

ENTRIES = {
    "known_doubt": warning(
        First('Against "{model}": {doubt}', "Some values did not fit the known model's inputs."),
        cells=("doubt",),
    ),
    "known_input": info(
        'This cohort lacks {names:listed}, which "{model}" takes. That part of it is left out.'
    ),
    "known_input.unanswered": warning(
        '"{model}" takes {names:quoted}, of which this cohort has no value. Match its column with a mapping,'
        " or say that the study is to do without it (--without, or without= in Python)."
    ),
    "known_input.unused": info(
        '"{name}" is an input of "{model}", but no predictor here: {reason}. That part of it is left out.'
    ),
    "known_overlap": warning(
        'It cannot be told whether "{model}" was fitted on any of these patients, and nobody has said. If it'
        " was, the figures flatter the model."
    ),
    "known_overlap.found": warning(
        First(
            '"{model}" was fitted on {number:,} of these patients', '"{model}" was fitted on these patients'
        ),
        ", so it cannot be their starting point: they would count twice, and every figure would flatter the"
        " model. Leave them out, or start from a model of other patients.",
    ),
    "known_synthetic": warning(
        '"{model}" was built on synthetic patients, so what it adds is made up. Do not use the result for'
        " real patients."
    ),
    "known_unprintable": info(
        '"{model}" is an ensemble, which cannot be printed. So the starting point is the equation that was'
        " fitted beside it, on the same patients."
    ),
    "known_unprintable.alone": warning(
        '"{model}" is an ensemble that keeps no equation, so nothing printable can start from it. Run that'
        " study again, with the equation as its model."
    ),
}
