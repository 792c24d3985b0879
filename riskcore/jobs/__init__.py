"""A study running in a worker process."""
