"""Numbers become sentences, as plain text that the caller escapes."""
