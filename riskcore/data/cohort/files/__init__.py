"""File formats: any file becomes a table of text cells."""
