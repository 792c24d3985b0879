"""A cohort is checked against a spec, before any fitting."""
