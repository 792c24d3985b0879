"""A file with a row for each visit: how it is noticed, and how it becomes a row for each patient."""
