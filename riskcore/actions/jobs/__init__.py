"""A study running in a worker process."""

from riskcore.actions.jobs.control import (
    cancel,
    candidates_status,
    delete,
    discard,
    reopen,
    resume,
    start,
    start_new,
    status,
)
from riskcore.actions.jobs.launch import keep_warm
from riskcore.actions.jobs.workspace import Status

__all__ = [
    "Status",
    "cancel",
    "candidates_status",
    "delete",
    "discard",
    "keep_warm",
    "reopen",
    "resume",
    "start",
    "start_new",
    "status",
]
