"""How large a table may be."""

MAX_BYTES = 50 * 2**20
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000  # Of features.
MAX_FILE_COLUMNS = MAX_COLUMNS + 10  # With room for the target, ids and the like.
MAX_CLASSES = 50
MAX_NAME = 100  # Characters of a row's name that are kept.

# A small file can ask for far more memory than its size, in these two ways.
MAX_WORKSHEET_CELLS = 10_000_000  # Empty cells between A1 and the last value are allocated too.
MAX_VALUES = 50_000_000  # A category becomes one 0/1 column for each of its values.
