"""Fitting the equation: logistic or cause-specific Cox regression, with or without splines and shrinkage."""
