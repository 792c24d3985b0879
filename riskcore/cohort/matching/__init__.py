"""Harmonisation: a later file's names, codes and units, set against the study's."""
