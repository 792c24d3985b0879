"""Curves that a planning system has written out as text or as a table."""
