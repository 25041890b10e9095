"""The dialogs that bring data in: a table of one's own, bit strings, and the points themselves."""

from .bits import bit_strings
from .editor import points
from .table import own_table

__all__ = ["bit_strings", "own_table", "points"]
