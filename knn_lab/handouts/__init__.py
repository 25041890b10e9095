"""What leaves the lab for the rest of the teaching week: figures, worksheets, and helpers for a notebook."""
