"""A study running in a worker process."""

from riskcore.jobs.control import cancel, delete, discard, reopen, resume, start, status
from riskcore.jobs.workspace import Status

__all__ = ["Status", "cancel", "delete", "discard", "reopen", "resume", "start", "status"]
