"""A file becomes a typed cohort, with a notice for everything that was decided."""
