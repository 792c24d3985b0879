"""The matching step, as every page that takes a later file draws it."""
