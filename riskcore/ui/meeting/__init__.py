"""The meeting: its list of views, stepping through them, and the team's decision."""
