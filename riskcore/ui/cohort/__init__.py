"""The Cohort page: an upload, its draft, its run, and who was studied."""
