"""What a meeting leaves behind: its decision with the figures, and its file."""
