"""An equation from a paper becomes a study with no cohort."""
