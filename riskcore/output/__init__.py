"""Numbers become words, charts and files."""
