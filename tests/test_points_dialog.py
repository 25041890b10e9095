"""What Apply makes of the changes that Streamlit's table reports."""

import pytest

from knn_lab.data.dataset import from_table
from knn_lab.ui.data_dialogs.editor import with_changes
from tests.test_tables import read

DATA = from_table(read("x,y,class\n1,2,A\n,0,A\n3,4,B\n5,6,B\n"), "Mine")


def changed(edited=None, added=(), deleted=(), start=0):
    changes = {"edited_rows": edited or {}, "added_rows": added, "deleted_rows": deleted}
    return [part.tolist() for part in with_changes(DATA, changes, start)]


@pytest.mark.parametrize(
    ("text", "value"), [("1,5", 1.5), ("1.234", 1.234), ("1.250.000", 1_250_000), ("−2", -2), (" 1 234,5", 1234.5)]
)
def test_typed_numbers_are_read_as_in_a_file(text, value):
    assert changed({1: {"0": text}})[0] == [[1, 2], [value, 4], [5, 6]]


def test_one_typed_number_shows_the_decimal_mark_of_another():
    assert changed({0: {"0": "1,250"}, 1: {"0": "2,5"}})[0] == [[1.25, 2], [2.5, 4], [5, 6]]


def test_rows_are_edited_added_and_deleted_where_the_table_starts():
    added = [{"2": "A"}, {"0": "7", "1": "8", "2": "B"}]
    X, y, sources = changed({0: {"0": None}, 1: {"2": "A"}}, added, [0], start=1)
    assert (X, y, sources) == ([[1, 2], [5, 6], [7, 8]], [0, 0, 1], [0, 2, -1])


@pytest.mark.parametrize(
    ("edited", "added", "message"),
    [
        ({1: {"0": None}}, [], "Row 3 has no value for “x”"),
        ({1: {"0": "", "1": ""}}, [], "Row 3 has no value for “x”"),
        ({0: {"2": None}}, [], "Row 1 has no value for “class”"),
        ({0: {"2": "C"}}, [], "“C” in the column “class” is not one of its choices"),
        ({}, [{"0": "1", "2": "A"}], "New row 1 has no value for “y”"),
        ({2: {"1": "six"}}, [], "Row 4: “six” in the column “y” is not a number"),
        ({2: {"1": "NA"}}, [], "is not a number"),
        ({0: {"0": "1,234"}}, [], "Write 1.2340 or 1234"),
        ({0: {"0": "1.234"}, 1: {"0": "1,5"}}, [], "Write 1.2340 or 1234"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(edited, added, message):
    with pytest.raises(ValueError, match=message):
        changed(edited, added)
