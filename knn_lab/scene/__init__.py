"""One frozen value for all that is on show, pure edits to it, undo, and the saved form."""
