"""A user's own table: read it, choose its features and target, and write it back."""

from .export import write_csv
from .limits import MAX_BYTES, MAX_CLASSES, MAX_COLUMNS, MAX_FILE_COLUMNS, MAX_ROWS
from .sheet import Sheet, read_sheet
from .table import Table, choose_table, read_table

__all__ = [
    "MAX_BYTES",
    "MAX_CLASSES",
    "MAX_COLUMNS",
    "MAX_FILE_COLUMNS",
    "MAX_ROWS",
    "Sheet",
    "Table",
    "choose_table",
    "read_sheet",
    "read_table",
    "write_csv",
]
