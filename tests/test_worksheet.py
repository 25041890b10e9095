"""Worksheets, read back from their files as a student or a marker would read them."""

import csv
import io
import re
import sys
import zipfile
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from knn_lab.data.dataset import Dataset, Own
from knn_lab.handouts.worksheet import files, variants
from knn_lab.handouts.worksheet.question import Question, question_of
from knn_lab.scene import edits, saved
from knn_lab.scene.scene import change
from knn_lab.scene.sides import Sides
from knn_lab.scene.work import Work
from knn_lab.ui import command
from tests.scenes import own, passengers


def scattered(count=10, classes=2, width=2, **fields):
    dice = np.random.RandomState(3)
    y = np.array(list("ABCDEFG"))[np.arange(count) % classes] if classes else dice.rand(count).round(2)
    return own(dice.rand(count, width) * 9, y, **{"k": 3, "query": (4.2,) * width} | fields)


PATTERNS = {
    "classic": None,
    "manhattan": {"metric": "manhattan", "k": 5},
    "chebyshev": {"metric": "chebyshev"},
    "weighted": {"classes": 3, "count": 12, "weights": "distance"},
    "one feature": {"width": 1},
}


@cache
def made(name="classic", count=6, seed=1):
    pattern = variants.pattern_of(scattered(**PATTERNS[name])) if PATTERNS[name] else variants.CLASSIC
    return files.files_of(variants.variants(pattern, count, seed), seed)


def single(scene):
    return files.files_of([question_of(scene)])


def sheets(content):
    return [ElementTree.fromstring(one) for one in re.findall("<section.*?</section>", content.decode(), re.DOTALL)]


def text(element):
    return "".join(element.itertext()).replace("\xa0", " ").replace("−", "-")


def tables(sheet):
    return [[[text(cell) for cell in row] for row in body] for body in sheet.iter("tbody")]


def given(sheet):
    """The points, their targets and the query, as printed."""
    rows = tables(sheet)[0]
    places = np.array([row[1:-3] for row in rows], dtype=float)
    return places[:-1], np.array([row[-3] for row in rows[:-1]]), places[-1:]


def answers(written):
    return list(csv.DictReader(io.StringIO(written[files.ANSWERS].decode("utf-8-sig"))))


def points(rows):
    return [f"P{row + 1}" for row in rows]


def check_against_scikit_learn(written, k=3, metric="euclidean", weights="uniform", **_):
    for sheet, key, row in zip(
        sheets(written[files.QUESTIONS]), sheets(written[files.KEYS]), answers(written), strict=True
    ):
        (X, y, query), (worked, left_out) = given(sheet), tables(key)
        models = {n: KNeighborsClassifier(n, metric=metric, weights=weights).fit(X, y) for n in sorted({1, 3, k})}
        expected = {f"query k={n}": model.predict(query)[0] for n, model in models.items()}
        if X.shape[1] == 2:
            other = "euclidean" if metric == "manhattan" else "manhattan"
            expected[f"query k=1 {other}"] = KNeighborsClassifier(1, metric=other).fit(X, y).predict(query)[0]
        assert {name: value for name, value in row.items() if name.startswith("query")} == expected
        assert [text(p).split("Answer: ")[1] for p in key.iter("p") if "Answer: " in text(p)] == [*expected.values()]
        (distances,), (order,) = models[k].kneighbors(query, len(y))
        assert [float(line[-1].split(" = ")[-1]) for line in worked] == pytest.approx(distances, rel=6e-3)
        assert row["nearest first"].split() == [line[1] for line in worked[:k]] == points(order[:k])
        assert [[cell.split()[0] for cell in line[2:5]] for line in left_out] == [
            points(nearest) for nearest in models[3].kneighbors()[1]
        ]
        for n, column in ((1, -2), (3, -1)):
            predicted = cross_val_predict(models[n], X, y, cv=LeaveOneOut())
            missed = predicted != y
            assert [line[column] for line in left_out] == [
                p + " ✗" * int(m) for p, m in zip(predicted, missed, strict=True)
            ]
            assert row[f"LOO missed k={n}"].split() == points(np.flatnonzero(missed))
            assert float(row[f"LOO error k={n}"]) == pytest.approx(missed.mean(), rel=1e-5)
            assert f"Error for k = {n}: {missed.sum()} / {len(y)}" in text(key)


@pytest.mark.parametrize("name", PATTERNS)
def test_keys_and_answers_agree_with_scikit_learn(name):
    check_against_scikit_learn(made(name), **PATTERNS[name] or {})


def test_a_scaled_regression_agrees_with_scikit_learn():
    written = single(scattered(classes=0, scale="standard", weights="distance"))
    (X, y, query), (row,) = given(*sheets(written[files.QUESTIONS])), answers(written)
    scaler, y = StandardScaler().fit(X), y.astype(float)
    for k in (1, 3):
        model = KNeighborsRegressor(k, weights="distance").fit(scaler.transform(X), y)
        errors = cross_val_predict(model, scaler.transform(X), y, cv=LeaveOneOut()) - y
        assert float(row[f"query k={k}"]) == pytest.approx(model.predict(scaler.transform(query))[0], rel=5e-3)
        assert float(row[f"LOO MSE k={k}"]) == pytest.approx((errors**2).mean(), rel=5e-3)


def test_the_keys_regions_are_those_of_the_nearest_point():
    for key, sheet in zip(sheets(made()[files.KEYS]), sheets(made()[files.QUESTIONS]), strict=True):
        (X, y, _), figure = given(sheet), key.find(".//svg[@class='figure']")
        discs = np.array([[c.get("cx"), c.get("cy")] for c in figure.findall("circle")], dtype=float)
        (across, left), (up, top) = (np.polyfit(X[y == "A", axis], discs[:, axis], 1) for axis in (0, 1))
        assert across == pytest.approx(-up, rel=1e-3)  # The axes are equal.
        corners = np.array(re.findall(r"([\d.]+),([\d.]+)", figure.find("svg/path").get("d")), dtype=float)
        inner = corners[((corners > 5) & (corners < float(figure.find("rect").get("width")) - 5)).any(axis=1)]
        away = cdist((inner - [left, top]) / [across, up], X)
        assert away[:, y == "A"].min(axis=1) == pytest.approx(away[:, y == "B"].min(axis=1), abs=0.1)


@pytest.mark.parametrize("name", PATTERNS)
def test_variants_differ_and_are_worth_asking(name):
    written, settings = made(name, 30), PATTERNS[name] or {}
    k, metric = settings.get("k", 3), settings.get("metric", "euclidean").replace("manhattan", "cityblock")
    asked = [given(sheet) for sheet in sheets(written[files.QUESTIONS])]
    assert len({frozenset(map(tuple, X)) for X, _, _ in asked}) == 30
    assert len({tuple(sorted(y)) for _, y, _ in asked}) == 1
    for (X, y, query), row in zip(asked, answers(written), strict=True):
        assert not (np.vstack([X, query]) % 1).any()
        assert (np.diff(np.sort(cdist(query, X, metric))[0, : k + 1], prepend=0) > 1e-9).all()
        assert (np.diff(np.sort(cdist(X, X, metric))[:, :5]) > 1e-9).all()
        assert len({value for column, value in row.items() if column.startswith("query")}) > 1
        nudged = query + np.random.RandomState(0).uniform(-0.13, 0.13, (200, X.shape[1]))
        assert set(y[cdist(nudged, X, metric).argmin(axis=1)]) == {row["query k=1"]}
    assert b"tie rule" not in written[files.KEYS]
    for k in (1, 3):
        misses = [len(row[f"LOO missed k={k}"].split()) for row in answers(written)]
        assert max(1, max(misses) - 2) <= min(misses)


def test_the_classic_question_has_no_tied_rank_and_no_part_to_copy():
    for sheet in sheets(made("classic", 30)[files.QUESTIONS]):
        X, _, query = given(sheet)
        assert len(set(cdist(query, X, "sqeuclidean")[0])) == 10
    assert 6 <= sum(row["query k=1"] != row["query k=1 manhattan"] for row in answers(made("classic", 30))) <= 24


def test_the_seed_decides_every_byte():
    again = files.files_of(variants.variants(variants.CLASSIC, 6, 1), 1)
    assert files.zipped(again) == files.zipped(made())
    with zipfile.ZipFile(io.BytesIO(files.zipped(again))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == again
    assert answers(made(count=30))[:6] == answers(again) != answers(made(seed=2))


def test_a_question_is_made_without_its_answers_or_its_seed(monkeypatch):
    asked = variants.variants(variants.CLASSIC, 2, 987654321)
    written = files.files_of(asked, 987654321)
    monkeypatch.setattr(files, "key_sheet", lambda *_: "")
    monkeypatch.setattr(files, "answers_csv", lambda _: b"")
    monkeypatch.setattr(Question, "_fitted", lambda *_: pytest.fail("The question asked a model."))
    blind = files.files_of([replace(question) for question in asked], 5)  # Copies have no cached answers.
    for name in (name for name in written if name.startswith("questions/")):
        assert blind[name] == written[name]
        assert not re.search(rb"<script|<!--|Answer|region|http", written[name])
    (sheet, _) = sheets(written[files.QUESTIONS])
    assert [row[-2:] for row in tables(sheet)[0][:-1]] == [["", ""]] * 10
    assert {text(label) for label in sheet.findall(".//text[@class='label']")} == {*points(range(10)), "Q"}
    assert "the earlier in the table ranks first" in text(sheet)


@pytest.mark.parametrize("classes", [("=1+1", "@<u>&"), ("=SUM(A1:A9), <u>", '+"></svg><script>')])
def test_names_stay_text(classes):
    plain = scattered().data
    data = Dataset(Own("mine"), plain.X, plain.y, ("<u>", "<img src=x>"), "t", classes, names=("<u>row</u>",) * 10)
    written = single(change(edits.scene_of(data), k=3))
    for name in (files.QUESTIONS, files.KEYS):
        assert not re.search(rb"<u>|<img|<script", written[name])
        assert all(word in text(*sheets(written[name])) for word in (*classes, "<img src=x>"))
    assert "P1 <u>row</u>" in text(*sheets(written[files.QUESTIONS]))
    assert answers(written)[0]["query k=1"] in [f"'{name}" for name in classes]


def test_only_the_points_that_vote_are_asked_under_their_new_names():
    scene = scattered(16, test_share=0.25, renamed=("cat", "dog"))
    hidden, *rows = np.flatnonzero(~Sides.of(scene).is_test(scene.data)).tolist()
    written = single(change(scene, hidden=hidden, query=tuple(scene.data.X[hidden].tolist())))
    X, y, query = given(*sheets(written[files.QUESTIONS]))
    assert (len(rows), y.tolist()) == (11, [("cat", "dog")[label] for label in scene.data.y[rows]])
    assert np.vstack([X, query]) == pytest.approx(scene.data.X[[*rows, hidden]], abs=0.0051)
    check_against_scikit_learn(written)


def test_the_key_says_where_the_tie_rule_decided():
    scene = own(np.array([[1.0, 0], [0, 1], [5, 5], [7, 9]]), np.array(list("BAAB")), query=(0, 0), k=2)
    key = text(*sheets(single(scene)[files.KEYS]))
    assert "P2 is as near as P1, but later in the table. Answer: B" in key
    assert "The vote is tied, so the tie rule decides. Answer: B" in key


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (lambda: scattered(3), "has 3. Add some"),
        (lambda: scattered(21), "has 21. Draw a few"),
        (lambda: scattered(14, classes=7), "these have 7"),
        (lambda: scattered(width=3), "1 or 2 features"),
        (lambda: scattered(noise_features=2), "noise features"),
        (lambda: scattered(scale="whiten"), "Whitened"),
        (lambda: scattered(query=(1e15, 0)), "rounder numbers"),
        (passengers, "features|categories"),
    ],
)
def test_a_refused_scene_is_told_why(scene, cause):
    with pytest.raises(ValueError, match=cause):
        question_of(scene())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"classes": 0}, "need classes"),
        ({"scale": "standard"}, "Set Scaling to None"),
        ({"metric": "cosine"}, "Choose Euclidean"),
        ({"count": 6, "classes": 6}, "fewer classes"),
    ],
)
def test_refused_variants_are_told_why(fields, cause):
    with pytest.raises(ValueError, match=cause):
        variants.variants(variants.pattern_of(scattered(**fields)), 2, 1)


@pytest.fixture
def run(monkeypatch, tmp_path):
    """The command, and then what its folder holds."""

    def run_command(*words):
        monkeypatch.setattr(sys, "argv", ["knn-lab", "worksheet", str(tmp_path / "exam"), *map(str, words)])
        command.main()
        return {f"{path.parent.name}/{path.name}": path.read_bytes() for path in tmp_path.glob("exam/*/*")}

    return run_command


def test_the_command_replaces_only_its_own_files(run, tmp_path):
    run("--variants", 8, "--seed", 2)
    (tmp_path / "exam/keys/marks.csv").write_bytes(b"mine")
    assert run("--variants", 6, "--seed", 1) == made() | {"keys/marks.csv": b"mine"}


@pytest.mark.parametrize("name", [files.ANSWERS, "questions/variant-002.html", "questions/variant-003.html"])
@pytest.mark.parametrize("count", [3, 4])
def test_the_command_spares_a_file_that_is_new_or_edited(run, tmp_path, name, count):
    before = run("--variants", 6 - count) | {name: b"mine"}
    (tmp_path / "exam" / name).write_bytes(b"mine")
    with pytest.raises(SystemExit, match="Nothing was written"):
        run("--variants", 2 * count - 5, "--seed", 2)
    assert {name: (tmp_path / "exam" / name).read_bytes() for name in before} == before


def test_the_command_takes_a_scene(run, tmp_path):
    scene, path = scattered(**PATTERNS["manhattan"]), tmp_path / "week.knn.json"
    path.write_bytes(saved.write_file(Work(scene)))
    assert run("--scene", path) == single(scene)
    assert run("--scene", path, "--variants", 6) == made("manhattan")


@pytest.mark.parametrize(
    ("words", "cause"), [("--variants 0", "1 to 500"), ("--seed -1", "seed must be"), ("--scene no.json", "no.json")]
)
def test_the_command_says_what_is_wrong(run, tmp_path, words, cause):
    with pytest.raises(SystemExit, match=cause):
        run(*words.split())
    assert not (tmp_path / "exam").exists()
