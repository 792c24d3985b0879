"""What patients are told in place of the names and instructions that staff use."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, field_validator

from riskcore.base.languages import spoken
from riskcore.base.notices import Choices

#: What fits on the handout: of a name, and of what happens next.
LONGEST_PHRASE, LONGEST_STEPS = 80, 400


def _text(longest: int) -> AfterValidator:
    def checked(text: str) -> str:
        if len(text := " ".join(text.split())) > longest:
            raise ValueError(f"a wording of over {longest} characters does not fit on the handout")
        return text.encode(errors="replace").decode()

    return AfterValidator(checked)


Phrase = Annotated[str, _text(LONGEST_PHRASE)]


class Wording(Choices):
    """One study's words for patients, in one language. Any may be left out."""

    #: Such as "a dry mouth".
    outcome: Phrase = ""
    #: Of a yes/no outcome, such as "six months after treatment". A horizon's time is worded for it.
    when: Phrase = ""
    #: Such as "your age". By the name of a numeric column, or of an organ for all of its dose columns.
    inputs: dict[str, Phrase] = {}  # noqa: RUF012
    #: By the name of a category and then by its level, such as "You smoke".
    levels: dict[str, dict[str, Phrase]] = {}  # noqa: RUF012
    #: By the agreed action as staff worded it, so that a new action never gets the words of an old one.
    actions: dict[str, Annotated[str, _text(LONGEST_STEPS)]] = {}  # noqa: RUF012

    @field_validator("inputs", "levels", "actions")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        return _filled(given)


def _filled(given: dict[str, Any]) -> dict[str, Any]:
    inner = {key: _filled(each) if isinstance(each, dict) else each for key, each in given.items()}
    return {key: each for key, each in inner.items() if each}


#: By the code of the language.
Wordings = Mapping[str, Wording]


def wording_in(wordings: Wordings, code: str | None = None) -> Wording:
    """The words in this language, by default the one that is spoken. "es_MX" can do with those of "es"."""
    code = code or spoken().code
    return wordings.get(code) or wordings.get(code.partition("_")[0]) or Wording()
