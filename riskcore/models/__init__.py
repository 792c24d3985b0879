"""A risk model as plain data, and its estimators."""
