"""The catalogue's translations, as gettext files: those that come with Riskcore, and a hospital's own."""

import gettext
import io
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.pofile import PoFileError, read_po, write_po

from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import listed, quoted
from riskcore.base.languages import Forms, Language
from riskcore.base.sentences import BLANK, Sentence
from riskcore.store.files import make_folder, write
from riskcore.store.folders import root

SHIPPED = Path(__file__).with_name("translations")
LARGEST_FILE = 2**20
#: A translation may be so many times as long as its English, and this much more.
_TIMES_LONGER, _LONGER = 3, 40
#: The lines of a header in which Babel leaves only a placeholder, or the time.
_UNFILLED = re.compile(
    rb'^"(Report-Msgid|POT?-|Last-Translator|Language-Team|Generated-By).*\n', re.MULTILINE
)
_TOO_MANY_FORMS = re.compile(r"nplurals\s*=\s*\d\d|msgstr\[\d\d", re.IGNORECASE)


def local_folder() -> Path:
    """Where a hospital's own files are, each named for its language, such as pl.po."""
    return root().parent / "languages"


def language_codes() -> list[str]:
    """English, and then every other that has a file."""
    stems = (path.stem for folder in (SHIPPED, local_folder()) for path in folder.glob("[!.]*.po"))
    found = {_code(stem) or stem for stem in stems}
    return ["en", *sorted(found - {"en"})]


def language(given: str | Path = "en") -> Language:
    """The language of a code, such as "es", or of a .po file. Raises `RiskcoreError` if it cannot be used."""
    if str(given).lower().endswith(".po"):
        own = read_language(file_bytes(Path(given)), Path(given).name)
        return _layered(own.code, own)
    code, codes = _code(str(given)), language_codes()
    if code is None and given in codes:
        return _kept(local_folder() / f"{given}.po")  # which says what it should be called
    if code is None or not {code, code.partition("_")[0]} & {*codes}:
        raise RiskcoreError(
            f'There is no language "{given}". Choose {listed(codes, len(codes))}, or add one with a .po file.'
        )
    return _layered(code)


def _layered(code: str, *last: Language) -> Language:
    """Each file corrects those before it: the shipped one, the hospital's, and then its one for a region."""
    general = code.partition("_")[0]
    shipped = [_kept(path) for path in [SHIPPED / f"{general}.po"] if path.exists()]
    paths = sorted(local_folder().glob("[!.]*.po"), key=lambda path: len(path.stem))
    local = [*(_kept(path) for path in paths if _code(path.stem) in (general, code)), *last]
    sentences = {name: text for each in (*shipped, *local) for name, text in each.sentences.items()}
    return Language(code, sentences, is_shipped=bool(shipped), is_local=bool(local))


def _code(text: str) -> str | None:
    try:
        locale = Locale.parse(text.strip().replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None
    return str(locale)


def known_code(text: str) -> str:
    if (code := _code(text)) is None:
        raise RiskcoreError(f'"{text}" is not the code of a language, such as es, pl or pt_BR.')
    return code


def file_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise RiskcoreError(f'The language file "{path.name}" cannot be read: {error.strerror}.') from None


def _kept(path: Path) -> Language:
    found = read_language(file_bytes(path), path.name)
    if found.code.partition("_")[0] != str(_code(path.stem)).partition("_")[0]:
        raise RiskcoreError(f'The language file "{path.name}" is in {found.name}. Name it {found.code}.po.')
    return found


@lru_cache(32)
def read_language(data: bytes, name: str) -> Language:
    """One file's sentences. As in gettext, one that is empty or marked fuzzy counts as not translated."""
    opening = f'The language file "{name}"'
    if len(data) > LARGEST_FILE:
        raise RiskcoreError(f"{opening} is over {LARGEST_FILE // 2**20} MB, which no catalogue needs.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RiskcoreError(f"{opening} is not UTF-8 text. Save it as a .po file in UTF-8.") from None
    try:
        catalog = read_po(io.StringIO(_checked(text)), abort_invalid=True)
        code = _code(catalog.locale_identifier or Path(name).stem)
        plural = gettext.c2py(catalog.plural_expr)
        places = _plural_places(Locale.parse(code or "en"), plural)
    except PoFileError as error:
        raise RiskcoreError(f"{opening} is not in gettext's format at line {error.lineno + 1}.") from None
    except (ValueError, LookupError, ArithmeticError):
        raise RiskcoreError(f"{opening} has a header or a plural that gettext cannot read.") from None
    if code is None:
        raise RiskcoreError(f'{opening} names no known language. Its header needs one, as in "Language: pl".')
    sentences: dict[str, Forms] = {}
    for sentence in Sentence:
        message = catalog.get(sentence.english[0])
        if message is None or message.fuzzy or not message.string:
            continue
        texts = [message.string] if isinstance(message.string, str) else [*message.string]
        if not "".join(texts).strip():
            continue
        if fault := _fault(sentence, texts, {*places.values()} if sentence.is_plural else {0}):
            raise RiskcoreError(
                f"{opening}, line {message.lineno}: the translation of {quoted(sentence.english[:1])} {fault}"
            )
        sentences[sentence.name] = (
            {category: texts[i] for category, i in places.items()} if sentence.is_plural else texts[0]
        )
    if not sentences:
        raise RiskcoreError(f"{opening} translates none of Riskcore's sentences.")
    return Language(code, sentences)


def _checked(text: str) -> str:
    """Refuse what Babel would take: a lost quote, which cuts a sentence, and plural forms without end."""
    for number, line in enumerate(text.split("\n")):
        line = line.strip()
        string = line.split(maxsplit=1)[-1] if line.startswith("msg") else line
        is_whole = len(string) > 1 and string[0] == string[-1] == '"'
        if line and not line.startswith("#") and not is_whole:
            raise PoFileError("", Catalog(), line, number)
    if _TOO_MANY_FORMS.search(text.replace('"', "").replace("\n", "")):
        raise ValueError
    return text


def _plural_places(locale: Locale, plural: Callable[[int], int]) -> dict[str, int]:
    """Which form each of Unicode's categories takes. Unlike gettext's rules, they cover fractions."""
    return {"other": plural(2)} | {locale.plural_form(n): plural(n) for n in range(200, -1, -1)}


def _fault(sentence: Sentence, texts: list[str], used: set[int]) -> str | None:
    if not all(i < len(texts) and texts[i].strip() for i in used):
        return "lacks one of its plural forms. Fill in each."
    for text in (texts[i] for i in used):
        if set(BLANK.findall(text)) != sentence.blanks or {*"{}"} & {*BLANK.sub("", text)}:
            blanks = listed(f"{{{each}}}" for each in sorted(sentence.blanks))
            return (
                f"must have {blanks}, spelled so, and no other braces." if blanks else "may have no braces."
            )
        if len(text) > (longest := _TIMES_LONGER * len(sentence.english[-1]) + _LONGER):
            return f"is too long for the page. Shorten it to {longest} characters."
    return None


def add_language(data: bytes, name: str) -> Language:
    """Keep a hospital's file for every study here, in place of its earlier one for that language."""
    code = read_language(data, name).code
    write(make_folder(local_folder()) / f"{code}.po", data)
    return language(code)


def untranslated(of: Language) -> list[Sentence]:
    """The sentences that stay in English."""
    lacking = (each for each in Sentence if each.name not in of.sentences)
    return [] if of.is_english else [each for each in lacking if each is not Sentence.MODEL_TRANSLATED]


def own_notice(of: Language) -> str:
    """What a hospital has written in place of the sentence that calls a shipped language unchecked."""
    if not (of.is_shipped and of.is_local):
        return ""
    name, shipped = Sentence.MODEL_TRANSLATED.name, _kept(SHIPPED / f"{of.locale.language}.po")
    return "" if of.sentences[name] == shipped.sentences[name] else str(of.sentences[name])


def language_file(code: str) -> bytes:
    """A .po file to edit: every English sentence, with its present translation if it has one."""
    return po_file(_layered(known_code(code)))


def po_file(of: Language) -> bytes:
    comment = f"# Riskcore's handout and calculator in {of.name}. Keep each {{blank}} as it is spelled."
    if of.is_shipped:
        comment += "\n# Model-translated. No native speaker has checked it."
    catalog = Catalog(of.code, header_comment=comment, project="Riskcore", version="", fuzzy=False)
    places = _plural_places(of.locale, gettext.c2py(catalog.plural_expr))
    for sentence in Sentence:
        forms = of.sentences.get(sentence.name, {} if sentence.is_plural else "")
        if isinstance(forms, Mapping):
            by_place = {i: forms.get(category, "") for category, i in places.items()}
            texts = [by_place.get(i, forms.get("other", "")) for i in range(catalog.num_plurals)]
            catalog.add(sentence.english, texts, auto_comments=[sentence.name])
        else:
            catalog.add(sentence.english[0], forms, auto_comments=[sentence.name])
    file = io.BytesIO()
    write_po(file, catalog, width=110)
    return _UNFILLED.sub(b"", file.getvalue()).rstrip() + b"\n"
