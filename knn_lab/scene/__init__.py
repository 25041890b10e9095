"""One frozen value for all that is on show, pure edits to it, its saved form, and what follows from it."""
