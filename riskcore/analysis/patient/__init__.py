"""A study's risk model on one patient, or on a list."""
