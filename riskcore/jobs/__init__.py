"""A study running in a worker process."""

from riskcore.jobs.control import cancel, candidates_status, delete, discard, reopen, resume, start, status
from riskcore.jobs.launch import keep_warm
from riskcore.jobs.workspace import Status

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
    "status",
]
