"""A list of patients in, their risks and notices out."""

import pandas as pd

from riskcore.cohort import Upload, to_csv
from riskcore.formats import count
from riskcore.patient.predict import predict, risk_name
from riskcore.study import StudyData
from riskcore.ui import link, show
from riskcore.ui.state import remembered
from riskcore.wording import words

PREVIEW = 20


def patient_list(study: StudyData, horizon: float | None) -> None:
    show.answer(f"Upload a list of patients to get each one's risk of {words.outcome(study, horizon)}.")
    file = show.table_uploader(
        "One row a patient, with the cohort's column names in any order. The list is not stored.",
    )
    names = dict.fromkeys(
        [*filter(None, [study.spec.id]), *study.model.short_inputs, *(c.name for c in study.model.inputs)]
    )
    show.file_button(
        "An empty list to fill in",
        lambda: to_csv(pd.DataFrame(columns=list(names))),
        "patients.csv",
        type="tertiary",
        icon=":material/download:",
    )
    if file is None:
        return
    with show.refusals():
        found = remembered(
            link.key("list-scored"),
            file.file_id,
            lambda: predict(study, Upload(file.name, file.getvalue())),
            "Working out the risks",
        )
        table = found.table
        show.file_button(
            f"Download {count(len(table), 'risk')}, with notices",
            lambda: to_csv(table),
            "risks.csv",
            type="primary",
            icon=":material/download:",
        )
        show.notices(found.notices)
        head = table[:PREVIEW]
        risks = [words.percent(risk) if pd.notna(risk) else "none" for risk in head[risk_name(horizon)]]
        cells = zip(head.iloc[:, 0].fillna(""), risks, head.iloc[:, -1], strict=True)
        title = study.label(table.columns[0]) if table.columns[0] == study.spec.id else "Row"
        show.table(pd.DataFrame(cells, columns=[title, "Risk", "Notices"]), words=3)
        if len(table) > PREVIEW:
            show.note(f"The first {PREVIEW} of {len(table):,}.")
