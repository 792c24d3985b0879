"""What does the paper say? A published equation is typed in, and becomes a study."""

from riskcore import store
from riskcore.actions.jobs import equations
from riskcore.ui import access, show, studies
from riskcore.ui.published.form import typing_page
from riskcore.ui.routes import go

entry = access.entry()
if entry and equations.is_being_typed(entry.id):
    typing_page(entry)
elif entry:
    go("model" if store.is_finished(entry.id) else "cohort")
else:
    show.answer("Copy a paper’s logistic or Cox model into a table, and it becomes a study with no cohort.")
    studies.equation_button()
