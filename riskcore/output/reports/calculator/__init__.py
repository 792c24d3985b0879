"""A risk model as one HTML file that works offline: the model as data, and a script that reads it."""
