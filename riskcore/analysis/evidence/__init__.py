"""Held-out scores become figures, curves, costs and a verdict."""
