"""Synthetic cohorts that know each patient's true risk."""
