"""A cohort and a spec become a study."""
