"""Results as Plotly figures (plain dicts, which are quick to build), HTML and sentences."""
