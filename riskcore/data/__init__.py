"""Files become a cohort."""
