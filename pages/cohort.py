"""Was my file read correctly, and what am I predicting? Run, with progress and cancel."""

from riskcore import jobs
from riskcore.ui import access, show
from riskcore.ui.cohort import draft, finished, running, upload

entry = access.entry()
if entry is None:
    upload.uploader()
elif (status := jobs.status(entry.id)).state == "finished":
    running.go_on_if_watched(entry)
    finished.describe(access.open_study())
elif not entry.is_owner:
    show.answer("This study has no results yet.")
elif status.state == "draft":
    draft.set_up(entry)
elif status.state in ("queued", "running"):
    running.watch(entry, status)
else:
    running.stopped(entry, status)
