"""The Patient page. A patient's values live in the session alone: never in the link, on disk or in a log."""
