"""A row keeps its number, its name and its side of the split, whatever happens to the others."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_lab.data.dataset import Dataset, Own
from knn_lab.scene import edits
from knn_lab.scene.scene import change
from knn_lab.study.study import Study
from tests.scenes import bundled, drawn, generated, uploaded

GAPS = "a,b,class\n1.5,2,P\n,3,P\n2.5,1,Q\n4,,Q\n7,7,Q\n"


def numbers(scene, side):
    return set(scene.data.rows[getattr(Study(scene).sample, side)].tolist())


def test_rows_keep_the_numbers_of_their_file():
    scene = uploaded(GAPS)
    assert scene.data.rows.tolist() == [1, 3, 5]
    assert edits.ask_row_numbered(scene, 3).query == (2.5, 1)
    with pytest.raises(ValueError, match="no row 2"):
        edits.ask_row_numbered(scene, 2)
    assert edits.add(edits.erase(scene, np.array([0])), np.zeros((2, 2)), 0).data.rows.tolist() == [3, 5, 6, 7]
    assert bundled("penguins").data.rows[:5].tolist() == [1, 2, 3, 5, 6]


def test_names_travel_with_their_rows():
    data = Dataset(Own("x"), np.eye(3), np.arange(3.0), ("a", "b", "c"), "y", names=("Ann", "Bo", "Cy"))
    scene = edits.add(edits.erase(edits.scene_of(data), np.array([1])), np.zeros((1, 2)), 0)
    assert scene.data.names == ("Ann", "Cy", "")


EDITS = {
    "add": lambda scene, row: edits.add(scene, np.array([[2.0, 900]]), row % 3),
    "erase": lambda scene, row: edits.erase(scene, np.array([row])),
    "relabel": lambda scene, row: edits.relabel(scene, np.array([row]), 2),
    "move": lambda scene, row: edits.move(scene, row, (1, 1)),
    "imbalance": lambda scene, row: change(scene, minority=row % 3, minority_share=0.2),
}


@given(st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 150)), max_size=8))
def test_no_row_changes_sides(actions):
    scene = bundled("wine", test_share=0.25)
    first, test = set(scene.data.rows.tolist()), numbers(scene, "test")
    for name, row in actions:
        scene = EDITS[name](scene, row)
    scene = change(scene, minority_share=1.0)
    assert numbers(scene, "test") & first == test & set(scene.data.rows.tolist())


def test_drawn_points_are_dealt_class_by_class():
    scene = drawn([], test_share=0.25)
    for place in range(40):
        scene = edits.add(scene, np.array([[place, 0.0]]), place % 2)
    assert np.bincount(scene.data.y[Study(scene).sample.test]).tolist() == [5, 5]


def test_another_seed_or_other_data_is_split_anew():
    scene = edits.move(generated("moons", {"test_share": 0.25}), 0, (0, 0))
    assert numbers(change(scene, split_seed=2), "test") != numbers(scene, "test")
    assert len(numbers(edits.load(scene, generated("moons", size=400).data), "test")) == 100


def test_a_rare_class_shows_its_new_points_and_hides_the_rest_from_the_tools():
    scene = drawn([(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0), (9, 9, 1)], minority_share=0.5)
    assert edits.within(scene, (1.4, 0), (2, 2)).tolist() == [1, 0]
    scene = edits.add(edits.erase(scene, np.array([0])), np.array([[5.0, 5]]), 0)
    assert scene.data.X[Study(scene).sample.train].tolist() == [[1, 0], [9, 9], [5, 5]]


def test_hamming_measures_from_the_bits_that_are_shown():
    rows = "1101f 1100f 1001f 0010a 0110a 0011a 0000a 1111f"
    scene = uploaded("\n".join(["fever,cough,rash,ache,class", *map(",".join, rows.split())]), metric="hamming", k=3)
    scene = change(scene, query=[0.5] * 4)
    verdict = Study(scene).verdict
    assert (scene.query, verdict.rows[0], verdict.distances[0]) == ((0, 0, 0, 0), 6, 0)
    assert scene.data.classes[verdict.answer] == "a"


def test_the_view_fits_a_small_range_at_a_large_offset():
    scene = uploaded("a,b,class\n" + "".join(f"{10**15 + 83 * i},{i * i}.5,{'PQ'[i % 2]}\n" for i in range(6)))
    assert 415 < scene.view[1] - scene.view[0] < 500
