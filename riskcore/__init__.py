"""Riskcore."""
