"""Typing of columns: text cells become numbers, dates or categories."""
