"""Fitting the risk model, fold by fold."""
