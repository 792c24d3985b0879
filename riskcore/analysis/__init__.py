"""A cohort becomes a study, and a study is questioned."""
