"""The Visits tab: a row for each visit becomes a row for each patient."""
