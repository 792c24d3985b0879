"""Setting up a set of studies. It is used on the Patient page."""
