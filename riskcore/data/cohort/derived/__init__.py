"""Derived columns and exclusion rules."""
