"""The calculator's one file, and what its maker should know before sending it."""

from base64 import b64encode
from datetime import date
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from riskcore.analysis.patient.entry import SMALL_FORM
from riskcore.analysis.patient.view import entry_inputs
from riskcore.analysis.study import ReleasedStudy, StudyData, require_released
from riskcore.base.errors import RiskcoreError
from riskcore.base.formats import capitalised, shown
from riskcore.base.languages import ENGLISH, in_language, spoken
from riskcore.base.paths import ASSETS
from riskcore.base.sentences import Sentence
from riskcore.output.reports.calculator.data import calculator_data, calculator_wording, outcome
from riskcore.output.reports.cards import KEY
from riskcore.output.reports.elsewhere.cohorts import side_by_side
from riskcore.output.reports.evidence import Evidence
from riskcore.output.reports.rivals import versions_sentence
from riskcore.output.wording import words
from riskcore.output.wording.checks import caveats, where_checked
from riskcore.output.wording.decision import decision_sentence, review_sentence
from riskcore.output.wording.patient import who_will_not
from riskcore.store import Record

#: In the order in which they build on each other.
SCRIPTS = (
    *("data", "maths", "encoder", "functions", "inputs", "dose_volume", "plans", "patient"),
    *("words", "drawing", "form", "page"),
)
#: Of numbers and levels. The file grows with their square, and the time for a key with their cube.
MOST_COLUMNS = 500
_AGAINST = {"do_not_use": Sentence.DECIDED_AGAINST, "not_yet": Sentence.DECIDED_NOT_YET}


def refusal(study: StudyData) -> str | None:
    """Why this study can have no calculator, if it cannot."""
    columns = len(study.model.encoder.owner)
    if columns <= MOST_COLUMNS:
        return None
    return (
        f"This model has {columns:,} numbers and levels, and a calculator takes up to {MOST_COLUMNS}. Run the"
        " study again with a limit on the number of predictors."
    )


def calculator(study: ReleasedStudy, record: Record) -> str:
    """The calculator as HTML, in the language that is spoken. Its account of the evidence is in English."""
    require_released(study)
    if why := refusal(study):
        raise RiskcoreError(why)
    data, script = calculator_data(study, record), _script()
    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    risks = study.model.arrays["check.risks"]
    with in_language(ENGLISH):
        about = {
            "whom_for": words.whom_for(study),
            "applies_to": words.applies_to(study),
            "horizons": [_at(study, record, horizon) for horizon in study.horizons],
            "warnings": _warnings(study),
            "versions": versions_sentence(study, record),
            "today": shown(date.today()),
            "fitted": shown(study.origin.finished.astimezone()),
        }
    return environment.get_template("page.html").render(
        about,
        study=study,
        language=spoken(),
        outcome=outcome(study, calculator_wording(study, record)),
        name=record.name,
        data=htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False),
        script=Markup(script),
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        icon_style=Markup((ASSETS / "icons.css").read_text("utf-8")),
        key=KEY,
        competing=who_will_not(study),
        times=[capitalised(words.by_when(study, horizon)) for horizon in study.horizons],
        opens_at=study.horizons.index(record.main_horizon(study.horizons)),
        changeable=[
            (i, column["title"])
            for i, column in enumerate(data["columns"])
            if column["asked"] and column["name"] not in entry_inputs(study)
        ],
        is_large=len(study.model.inputs) > SMALL_FORM,
        has_sections=bool(data["form"]["sections"]),
        has_curve=bool(data["time"]) and len(data["time"]["times"]) > 1,
        model_version=sha256(risks.round(9).tobytes()).hexdigest()[:8],
        check_patients=len(risks),
        riskcore=version("riskcore"),
        words=words,
        Sentence=Sentence,
    )


def _script() -> str:
    folder = files(__package__) / "script"
    parts = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return f'(() => {{\n"use strict";\n{parts}}})();'


def _at(study: StudyData, record: Record, horizon: float | None) -> dict[str, Any]:
    """What the page says that depends on the horizon, and not on the patient."""
    decision, saved = record.decision(horizon), record.cutoff(horizon)
    evidence = Evidence(study.tables, study, horizon, saved.risk if saved else None)
    review = decision and decision.review
    return {
        "when": words.by_when(study, horizon),
        "against": decision and _AGAINST.get(decision.standing),
        "decision": decision_sentence(study, decision),
        "review": review and (review, review_sentence(decision), review_sentence(decision, date.max)),
        "doubt": caveats(study, horizon),
        "advice": evidence.advice() if study.has_cohort else "",
        "checked": where_checked(study, horizon),
        "cohorts": side_by_side(study, horizon).to_dict("records"),
    }


def _warnings(study: StudyData) -> list[str]:
    """The study's, and then those of each validation that it keeps."""
    sources = [("", study.notices), *((f"In “{kept.name}”: ", kept.notices) for kept in study.validations)]
    return [
        where + each.message for where, notices in sources for each in notices if each.severity == "warning"
    ]
