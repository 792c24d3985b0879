"""A table becomes a Plotly figure."""
