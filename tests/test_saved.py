"""Links, files and exports bring back what went in, and damage gets a message."""

import base64
import io
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from knn_lab import lessons, read_table
from knn_lab.data.dataset import from_table
from knn_lab.figures.style import Screen
from knn_lab.scene import edits, saved
from knn_lab.scene.work import Work
from knn_lab.study import takeaway
from knn_lab.study.study import Study
from knn_lab.views import picture
from knn_lab.visitor.keeper import key_of
from tests.scenes import bundled, drawn, generated, uploaded

FORMAT_1, FORMAT_2, FROZEN = (
    Path(__file__).with_name(f"format-{n}.knn.json").read_text(encoding="utf-8") for n in (1, 2, 3)
)
# What every format means by a field that is left out.
DEFAULTS = {
    "k": 7,
    "metric": "euclidean",
    "p": 3.0,
    "weights": "uniform",
    "ties": "nearest",
    "scale": "none",
    "data": None,
    "query": (0.0, 0.0),
    "view": (-5.0, 5.0, -5.0, 5.0),
    "used": (0, 1),
    "axes": (0, 1),
    "hidden": None,
    "regions": "solid",
    "mark_ties": False,
    "truth": False,
    "line": False,
    "as_map": False,
    "conceal": False,
    "lens": "none",
    "step": 0,
    "search_step": 0,
    "fold": 0,
    "against": "points",
    "pinned": None,
    "test_share": 0.0,
    "split_seed": 1,
    "test_rows": None,
    "show_test": False,
    "curves": ("loo",),
    "folds": 5,
    "as_error": False,
    "inverse_k": False,
    "scores": False,
    "stretch": 1.0,
    "noise_features": 0,
    "minority": 0,
    "minority_share": 1.0,
    "dropped_rows": None,
}
AWKWARD = "=1+1,$a$,class\n" + "".join(f"{i % 5}.5,{i * 7 % 11}.1,{['=A1', '![](x)'][i % 2]}\n" for i in range(12))
SCENES = [
    generated("moons", {"metric": "minkowski", "p": 1.5, "weights": "distance", "stretch": 10, "scale": "minmax"}),
    generated("wave", {"test_share": 0.2}),
    generated("hills", {"scale": "whiten", "noise_features": 2}),
    bundled("wine"),
    edits.ask_row(bundled("breast_cancer"), 4),
    uploaded(AWKWARD, k=1),
]


def described(scene):
    data = {name: np.asarray(value).tolist() for name, value in vars(scene.data).items() if name in ("X", "y", "rows")}
    names = scene.data.origin, scene.data.features, scene.data.target, scene.data.classes, scene.data.categories
    return structs.asdict(scene) | {"data": (data, names)}


@pytest.mark.parametrize("scene", [*SCENES, drawn([]), uploaded("a,b,class\nx,y,P\nq,n,Q\nz,n,Q\n")])
def test_links_and_files_bring_back_the_exact_scene(scene):
    assert described(saved.read(saved.write(Work(scene))).scene) == described(scene)
    assert described(saved.read_link(saved.write_link(Work(scene))).scene) == described(scene)


def test_format_1_still_opens_whole():
    work, form = saved.read(FORMAT_1), json.loads(FORMAT_1)
    form["work"]["before"] = form["work"].pop("own")
    form["work"]["page"] = form["work"].pop("step")
    assert json.loads(saved.write(work)) == form | {"knn_lab": 3}
    assert (work.page, work.lesson.steps[1].text) == (1, "Now with Manhattan")
    assert work.before.data.X.tolist() == [[0.5, 2], [1.5, -1]]
    assert work.scene.data.X[[0, -1]].tolist() == [[-4.7104, -1.3421], [2.9475, -0.3174]]
    assert {name: getattr(work.before, name) for name in DEFAULTS} | {"data": None} == DEFAULTS


# Links that format 1's release wrote, with the test rows that it showed. The second has a rare class.
@pytest.mark.parametrize(
    ("code", "test_rows"),
    [
        (
            "eNo9jtFuwjAMRf_lPntVWsYe8isIIVMsiCgJi1NKV_Xf5zCNB0c-13buXXCN8TDwEb4lTClf4RdoL1Fqc-LC8I7wPUqe4XcfrtmQPV97"
            "wiPIVKVt46jWf2OjUeVkI0etAT9F31BEy0EvnO1_13TblTCIaorwG4IWuVsSE_-cdwtSDucQa5gy3-0IZ8uWuZiB7V_4pd1Silo5_Bh2"
            "n4R-YNXq2xFiCvqyM_3IA8feqLWwUKk523Xdr78ETk_b",
            [1, 4, 7, 8, 11, 14],
        ),
        (
            "eNpFT9tuwjAM_Zfz7FVpWfeQX0EImWJBRJewONxW9d9xisYeEp2bnZMJpxi3I-_gW8It5RP8BB0kSgV7LgzvCD8XyQ_49YdrVmTX14Zw"
            "DXKrUt84qucPmHVR2ZvlqDXCd9E3KaJlq0fOtt81XU_Qwvla4-0b_wf6mTCKaorwq-rL2YImvpqtJ6QcDiHWsuVxthkcrHvmYhstf-RF"
            "-04pauXh12j3SRhGVq29OkJMQZfXTN_xyHEw1tpnoLIUm-fN_ATl21pX",
            [4, 13, 16, 22],
        ),
    ],
    ids=["split", "minority"],
)
def test_a_format_1_link_keeps_its_split_and_its_lesson(code, test_rows):
    for work in (saved.read_link(code), saved.read(saved.write(saved.read_link(code)))):
        assert (Study(work.scene).sample.test.tolist(), work.lesson, work.page) == (test_rows, "choosing-k", 1)


def test_format_1_names_each_of_its_lessons():
    form = json.loads(FORMAT_1)
    for number in range(1, 11):
        form["work"]["lesson"] = number
        assert lessons.number_of(saved.read(json.dumps(form)).lesson) == number


def test_format_2_still_opens_whole():
    work, form = saved.read(FORMAT_2), json.loads(FORMAT_2)
    assert json.loads(saved.write(work))["data"] == form["data"]
    assert (work.lesson, work.page, work.before.data.origin.size) == ("scaling", 2, 60)
    assert (work.scene.minority, work.scene.minority_share, work.scene.dropped_rows) == (1, 0.9, b"\0")
    assert (work.draft.steps[1].text, work.draft.steps[1].scene) == ("Half a", work.scene)
    assert (work.scene.data.rows.tolist(), work.scene.data.names) == ([2, 5, 6], ("Ann", "Bo", ""))
    assert Study(work.scene).sample.test.tolist() == [1]
    assert work.draft.steps[0].question.choices == ("Rises", "Falls")


def test_format_3_still_opens_whole():
    work = saved.read(FROZEN)
    assert json.loads(saved.write(work)) == json.loads(FROZEN)
    assert (work.page, work.guess, work.draft.steps[0].question.scene.k) == (1, 0, 2)


def test_a_piece_of_format_2_keeps_its_key_in_recent_work():
    assert key_of(Work(drawn([(0, 0, 0)]))) == "605df2ae2bce912efb0b7a4427c80cf2"


def test_packed_columns_still_open():
    form = json.loads(FROZEN)
    form["data"][0]["points"]["columns"][0] = "eAFjYACBH/ZgioHFAUJzOQAAGHMBxg=="
    assert saved.read(json.dumps(form)).scene.data.X[:, 0].tolist() == [1.5, 2.5, 3.25]


def test_large_data_is_packed_and_comes_back_exact():
    scene = edits.erase(edits.move(bundled("digits"), 0, (0.1, 1 / 3)), np.array([5]))
    text = saved.write(Work(scene))
    assert described(saved.read(text).scene) == described(scene)
    assert len(text) < 3 * scene.data.X.size


def test_300_drawn_points_fit_a_link_and_a_recipe_is_tiny():
    random = np.random.default_rng(0)
    points = np.column_stack([random.uniform(-5, 5, (300, 2)).round(3), random.integers(8, size=300)])
    assert len(saved.write_link(Work(drawn(points)))) < 4_000
    assert len(saved.write_link(Work(generated("blobs", size=100_000)))) < 400
    assert saved.write_link(Work(edits.move(generated("blobs", size=5_000), 0, (0, 0)))) is None


def packed(content):
    return base64.urlsafe_b64encode(zlib.compress(content, 9)).decode()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("é", "damaged"),
        (packed(FROZEN.encode())[:-20], "cut short"),
        ("A" * (saved.MAX_LINK_LENGTH + 1), "limit"),
        (packed(b" " * 5_000_000), "limit"),
        (packed(b'{"knn_lab": 4, "other": 1}'), "newer"),
        (packed(b'{"a":' + b"[" * 100_000), "damaged"),
        (packed(FORMAT_1.replace('"size": 60', '"size": 100001').encode()), "entry “size”"),
    ],
    ids=range(7),
)
def test_a_bad_link_names_its_cause(code, message):
    with pytest.raises(ValueError, match=message):
        saved.read_link(code)


def slots(node):
    keys = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    return [slot for key in keys for slot in [(node, key), *slots(node[key])]]


JUNK = [None, True, -1, 0, 1, 3, 2**70, 0.5, 1e99, -1e300, "", "own", "hamming", "digits", [], [0], [[]], {}, "gone"]


@settings(max_examples=600)
@given(
    st.sampled_from([FORMAT_1, FORMAT_2, FROZEN]),
    st.lists(st.tuples(st.integers(0, 10_000), st.sampled_from(JUNK)), min_size=1, max_size=2),
)
def test_a_mangled_form_is_refused_or_draws(text, changes):
    form = json.loads(text)
    for place, junk in changes:
        node, key = (found := slots(form))[place % len(found)]
        node[key] = json.loads(json.dumps(junk))
        if junk == "gone":
            del node[key]
    try:
        work = saved.read(json.dumps(form))
    except ValueError as error:
        assert "scene" in str(error)
        assert "`" not in str(error)
    else:
        assert all(picture(Study(scene), Screen())["state"] for scene in (work.scene, work.before) if scene)


@given(st.integers(0, len(FROZEN) - 3), st.binary(max_size=4))
def test_a_cut_file_is_refused(end, tail):
    with pytest.raises(ValueError, match="damaged"):
        saved.read(FROZEN.encode()[:end] + tail)


@pytest.mark.parametrize("scene", [*SCENES, bundled("digits"), uploaded("a,b,class\nx,y,P\nq,n,Q\nz,n,Q\n")])
def test_csv_reads_back_the_same(scene):
    text, data = takeaway.points_csv(scene.data), scene.data
    again = from_table(read_table(io.BytesIO(text.encode())), "")
    assert (again.features, again.target, again.X.tolist()) == (data.features, data.target, data.X.tolist())
    assert takeaway.labels_of(again, again.y).tolist() == takeaway.labels_of(data, data.y).tolist()
    assert not any(cell.strip('"').startswith("=") for line in text.splitlines() for cell in line.split(","))


def test_the_check_explains_each_difference():
    assert "1,000 of 1,000" in takeaway.check_with_scikit_learn(Study(generated("moons", classes=2)))
    report = takeaway.check_with_scikit_learn(Study(drawn([(1, 0, 1), (2, 0, 0)], k=2)))
    assert ("not on yours" in report, "tied vote" in report, "rounding" in report) == (True, True, False)
