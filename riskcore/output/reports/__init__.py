"""A study or a patient becomes self-contained HTML."""
