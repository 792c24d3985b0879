"""A model on other patients: external validation, and recalibration."""
