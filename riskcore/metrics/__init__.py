"""Pure functions of (label, score, weight)."""
