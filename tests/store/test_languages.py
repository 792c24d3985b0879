"""The shipped translations, and a hospital's own .po files."""

import io
import re
from datetime import date

import pytest
from babel.messages.pofile import read_po

from riskcore import store
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import cutoff_text, shown
from riskcore.base.languages import in_language
from riskcore.base.sentences import BLANK, Sentence
from riskcore.data import examples
from riskcore.output.wording.languages import about_language
from riskcore.store.languages import SHIPPED, add_language, language_codes, language_file, local_folder

CODES = ["de", "es", "fr", "it", "nl"]
YOUR_RISK = 'msgid "Your risk"\nmsgstr "Twoje ryzyko"\n'
YEARS = 'msgid "within {number} year"\nmsgid_plural "within {number} years"\n'


def po(code, body):
    return f'msgid ""\nmsgstr ""\n"Language: {code}\\n"\n\n{body}'.encode()


@pytest.mark.parametrize("code", CODES)
def test_every_sentence_is_in_every_catalogue_with_the_same_blanks(code):
    data = (SHIPPED / f"{code}.po").read_bytes()
    catalog = read_po(io.BytesIO(data))
    assert {each.id for each in catalog if each.id} == {each.value for each in Sentence}
    for sentence in Sentence:
        found = catalog[sentence.english[0]].string
        for text in found if sentence.is_plural else [found]:
            assert text.strip()
            assert set(BLANK.findall(text)) == sentence.blanks, sentence
    assert language_file(code) == data
    assert "is model-translated, and no native speaker has checked it" in about_language(store.language(code))


@pytest.mark.parametrize("name", examples.NAMES)
def test_the_examples_have_the_same_things_worded_in_every_language(name):
    wordings = examples.wordings(examples.example(name, patients=20).spec)
    assert language_codes() == ["en", *CODES] == list(dict.fromkeys(["en", *sorted(wordings)]))
    shapes = {re.sub(r':"[^"]+"', "", each.model_dump_json()) for each in wordings.values()}
    assert len(shapes) == 1


def test_plurals_numbers_and_dates_are_the_languages_own_and_english_comes_back():
    def spelled():
        years = [Sentence.WITHIN_YEARS(number=each) for each in (1.0, 1.5, 5.0)]
        return [*years, shown(2.5), shown(12000), cutoff_text(0.125), shown(date(2026, 3, 1))]

    english = spelled()
    with in_language(store.language("fr")):
        assert [each.split(" de ")[1] for each in spelled()[:3]] == ["1 an", "1,5 an", "5 ans"]
    with in_language(store.language("DE-at")):
        assert spelled()[:2] == ["innerhalb von 1 Jahr", "innerhalb von 1,5 Jahren"]
    with in_language(store.language("de")):
        assert spelled()[3:] == ["2,5", "12.000", "12,5\u00a0%", "1. März 2026"]
    assert spelled() == english
    assert english[:5] == ["within 1 year", "within 1.5 years", "within 5 years", "2.5", "12,000"]


def test_a_hospital_adds_a_language_from_the_file_that_it_is_given():
    text = language_file("pl").decode().replace('msgid "Your risk"\nmsgstr ""\n', YOUR_RISK)
    forms = "".join(f'msgstr[{i}] "{{number}} {word}"\n' for i, word in enumerate(["rok", "lata", "lat"]))
    text = re.sub(re.escape(YEARS) + r"(msgstr.*\n)+", YEARS + forms, text)
    add_language(text.replace("\n", "\r\n").encode("utf-8-sig"), "saved on Windows.po")
    assert "pl" in language_codes()
    with in_language(polish := store.language("pl")):
        assert [Sentence.WITHIN_YEARS(number=n) for n in (1, 3, 5, 22)] == [
            "1 rok",
            "3 lata",
            "5 lat",
            "22 lata",
        ]
        assert (Sentence.YOUR_RISK(), Sentence.NAME()) == ("Twoje ryzyko", "Name")
    assert re.fullmatch(
        r"The Polish comes from your hospital’s file. It lacks \d+ sen.*", about_language(polish)
    )


def test_a_correction_leaves_the_rest_and_the_warning_until_the_hospital_rewrites_that():
    guess = '#, fuzzy\nmsgid "Name"\nmsgstr "Quizá"\n\n'
    spanish = add_language(po("es", guess + 'msgid "Your risk"\nmsgstr "Tu riesgo"\n'), "ours.po")
    with in_language(spanish):
        assert (Sentence.YOUR_RISK(), Sentence.NAME()) == ("Tu riesgo", "Nombre")
    assert "no native speaker has checked it. Your hospital’s file corrects it." in about_language(spanish)
    checked = po("es_MX", f'msgid "{Sentence.MODEL_TRANSLATED.value}"\nmsgstr "Revisado."\n')
    with in_language(mexican := add_language(checked, "ours.po")):
        assert (Sentence.YOUR_RISK(), shown(2.5)) == ("Tu riesgo", "2.5")
    assert about_language(mexican).endswith("Your hospital’s file says: “Revisado.”")


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"", "names no known language"),
        (b"age,dose\n1,2\n", "not in gettext's format at line 1"),
        (po("pl", 'msgid "Your risk"\nmsgstr "Twoje ryzyko\n'), "not in gettext's format at line 6"),
        (po("pl", 'msgstr "Twoje ryzyko"\n'), "gettext|none of"),
        (po("pl", 'msgid "Other"\nmsgstr "Inne"\n'), "translates none"),
        (po("xx", YOUR_RISK), "names no known language"),
        (po("pl", YOUR_RISK + "# ż").decode().encode("cp1250"), "not UTF-8"),
        (po("pl", 'msgid "{number} in 100"\nmsgstr "{liczba} na 100"\n'), r"line 5: .* must have \{number\}"),
        (po("pl", 'msgid "{number} in 100"\nmsgstr "{number} {number.__class__}"\n'), "no other braces"),
        (po("pl", YEARS + 'msgstr[0] "{number} rok"\n'), "lacks one of its plural forms"),
        (
            po("pl\\nPlural-Forms: nplurals=2; plural=open(n);", YOUR_RISK),
            "a plural that gettext cannot read",
        ),
        (po("pl\\nPlural-Forms: nplurals=99999999999; plural=n;", YEARS + 'msgstr[0] "a"\n'), "plural"),
        (po("pl", f'msgid "Your risk"\nmsgstr "{"a" * 99}"\n'), "too long for the page"),
        (b"#" * 2**21, "over 1 MB"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause_and_the_earlier_one_stays(data, why):
    add_language(po("pl", YOUR_RISK), "first.po")
    with pytest.raises(RiskcoreError, match=f'^The language file "ours.po".*(?:{why})'):
        add_language(data, "ours.po")
    assert store.language("pl").sentences == {"YOUR_RISK": "Twoje ryzyko"}


def test_a_file_put_in_the_folder_under_a_wrong_name_says_so_and_spoils_no_other():
    local_folder().mkdir()
    (local_folder() / "polish.po").write_bytes(po("pl", YOUR_RISK))
    with pytest.raises(RiskcoreError, match=r"is in Polish. Name it pl\.po"):
        store.language("polish")
    with pytest.raises(RiskcoreError, match=r'no language "\.\./es". Choose en, de, es'):
        store.language("../es")
    assert store.language("es").is_shipped
