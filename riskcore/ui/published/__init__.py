"""A published equation: the page on which it is typed, and the pages that it has no cohort for."""
