"""The exported script prints what the page shows, and says why scikit-learn differs."""

import inspect
import random
import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest

from knn_lab.core import steps
from knn_lab.core.metrics import METRICS
from knn_lab.core.weightings import WEIGHTINGS
from knn_lab.scene.scene import change, metrics_for
from knn_lab.study import curves, replay, takeaway
from knn_lab.study.study import Study
from knn_lab.views import finished_study
from tests.scenes import bundled, drawn, generated, uploaded


def table(X, labels):
    header = [f"x{number}" for number in range(X.shape[1])]
    rows = [[*point, label] for point, label in zip(X.tolist(), labels, strict=True)]
    return uploaded("\n".join(",".join(map(str, row)) for row in [[*header, "class"], *rows]))


RANDOM = np.random.default_rng(0)
LABELS = RANDOM.choice(["ant", "bee", "cat"], 40)
DATA = {
    "blobs": generated("blobs", size=60, classes=3),
    "lattice": drawn(np.column_stack([RANDOM.integers(-2, 3, (40, 2)) * 0.1, RANDOM.integers(3, size=40) * 2])),
    "bits": table(RANDOM.integers(2, size=(40, 5)), LABELS),
    "categories": table(RANDOM.choice(["lo", "mid", "hi"], (40, 3)), LABELS),
    "far": table(RANDOM.integers(30, size=(40, 20)) + 1_700_000_000, LABELS),
    "tiny": drawn(np.column_stack([RANDOM.normal(size=(40, 2)) * 1e-20, RANDOM.integers(2, size=40)])),
    "wave": generated("wave", size=40),
    "hills": generated("hills", size=40),
}
CHOICES = {
    "data": list(DATA),
    "metric": list(METRICS),
    "k": [1, 2, 6, 500],
    "p": [1.5, 100],
    "weights": list(WEIGHTINGS),
    "ties": ["nearest", "lowest"],
    "scale": ["none", "standard", "minmax", "whiten"],
    "test_share": [0, 0.3],
    "show_test": [False, True],
    "hidden": [None, 3, 38],
    "minority_share": [1, 0.4, 0],
    "noise_features": [0, 2],
    "stretch": [1, 30],
    "lens": ["none", "condense"],
    "as_error": [False, True],
}


def all_pairs():
    """Few settings, among which every two choices that can meet do meet."""
    generator = random.Random(0)

    def any_setting():
        setting = {name: generator.choice(values) for name, values in CHOICES.items()}
        return setting | {"metric": generator.choice(metrics_for(DATA[setting["data"]].data))}

    seen, chosen = set(), []
    for least_gain in (30, 15, 8, 4, 2, 1):
        for setting in (any_setting() for _ in range(400)):
            pairs = set(combinations(setting.items(), 2))
            if len(pairs - seen) >= least_gain:
                seen |= pairs
                chosen.append(setting)
    return chosen


SETTINGS = all_pairs()


def run(scene, capsys):
    """What the script prints under each title: the lab's figure, then the lines on scikit-learn."""
    exec(takeaway.script(finished_study(Study(scene))), {})
    printed = {}
    for line in capsys.readouterr().out.splitlines():
        if not line.startswith(" "):
            title, figure = line.split(": ", 1)
            printed[title] = []
        printed[title].append(line.strip() if line.startswith(" ") else figure)
    return printed


def test_the_settings_hold_every_pair():
    met = {pair for setting in SETTINGS for pair in combinations(setting.items(), 2)}
    for one, other in combinations(CHOICES, 2):
        for first, second in product(CHOICES[one], CHOICES[other]):
            if (one, other) != ("data", "metric") or second in metrics_for(DATA[first].data):
                assert ((one, first), (other, second)) in met


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: "-".join(map(str, setting.values())))
def test_the_script_prints_the_pages_prediction_and_scores(setting, capsys):
    scene = change(DATA[setting["data"]], **{name: value for name, value in setting.items() if name != "data"})
    study, classes = finished_study(Study(scene)), scene.data.classes
    printed = run(scene, capsys)
    prediction = printed.pop("prediction")[0]
    if classes:
        assert prediction == classes[study.verdict.answer]
    else:
        assert float(prediction) == pytest.approx(study.verdict.answer, rel=1e-9)

    loo = study.memo.finished(lambda: curves.series(study, "loo")).values
    scores = {"leave-one-out": loo[min(scene.k, len(loo)) - 1]}
    if scene.show_test and scene.test_share:
        test = study.memo.finished(lambda: curves.answers(study, on_test=True))
        scores["test"] = study.trained.merit(test.predicted, study.sample.y[test.rows]).mean()
    assert [title.split()[0] for title in printed] == list(scores)
    for (title, lines), score in zip(printed.items(), scores.values(), strict=True):
        assert ("not condensed" in title) == (study.condensed is not None)
        if classes:
            assert title.split()[1] == ("error" if scene.as_error else "accuracy")
            assert lines[0].split()[0] == f"{1 - score if scene.as_error else score:.1%}"
            is_explained = len(lines) > 2 or "no answer" in lines[1]
            assert is_explained or lines[1] == f"scikit-learn: {lines[0]}"
        else:
            assert float(lines[0]) == pytest.approx(score, rel=1e-9)


@pytest.mark.parametrize("name", ["wine", "diabetes"])
def test_scikit_learn_agrees_where_nothing_ties(name, capsys):
    printed = run(bundled(name, ties="lowest", scale="standard", test_share=0.25, show_test=True), capsys)
    assert len(printed) == 3
    for ours, theirs in printed.values():
        theirs = theirs.removeprefix("scikit-learn: ")
        assert theirs == ours or float(theirs) == pytest.approx(float(ours))


@pytest.mark.parametrize(
    ("scene", "ours", "theirs", "reason"),
    [
        (drawn([(1, 0, 1), (2, 0, 0)], k=2), "B", "A", "a tied vote"),
        (drawn([(1, 0, 1), (-1, 0, 0), (9, 9, 0)], k=2), "B", "A", "a tied vote"),
        (drawn([(1, 0, 1), (-1, 0, 0), (0, 0, 1), (0, 0, 0), (0, 1, 1)], k=2), "B", "A", "a tied vote"),
        (drawn([(0.1, 0, 0), (0.3, 0, 1), (8, 8, 0), (9, 9, 0)], query=(0.2, 0), k=1), "A", "B", "a tie in distance"),
        (drawn([(0, 0, 0), (1e-10, 0, 1), (-1e-10, 0, 1), (5, 0, 0)], k=3, weights="distance"), "B", "A", "eps"),
        (drawn([(4000, 0, 0), (3000, 3000, 1)], k=1, metric="minkowski", p=100), "B", "A", "rounding"),
    ],
)
def test_a_difference_comes_with_its_reason(scene, ours, theirs, reason, capsys):
    first, second, why = run(scene, capsys)["prediction"]
    assert (first, second) == (ours, f"scikit-learn: {theirs}")
    assert reason in why


def test_a_score_counts_the_points_that_differ(capsys):
    printed = run(drawn([(0, 0, 1), (1, 0, 1), (3, 0, 0)], k=2), capsys)
    ours, theirs, why = printed["leave-one-out accuracy"]
    assert (ours, theirs) == ("66.7% (2 of 3)", "scikit-learn: 0.0% (0 of 3)")
    assert "2 of 3 points because of a tied vote" in why


def test_hamming_ignores_scaling(capsys):
    scene = change(DATA["bits"], metric="hamming", k=3)
    assert run(change(scene, scale="whiten"), capsys) == run(scene, capsys)


def test_one_point_has_a_prediction_but_no_score(capsys):
    assert run(drawn([(1, 1, 2)]), capsys) == {
        "prediction": ["C", "scikit-learn: C"],
        "Leave-one-out needs at least 2 points": ["one to hide and one to ask."],
    }


def test_scikit_learn_is_spared_what_would_exhaust_memory(monkeypatch):
    monkeypatch.setattr(replay, "MOST_NEIGHBOURS", 100)
    assert "too much memory" in takeaway.check_with_scikit_learn(Study(DATA["blobs"]))


def test_the_script_holds_the_definition_itself():
    text = takeaway.script(Study(DATA["blobs"]))
    assert all(inspect.getsource(step) in text for step in (steps.measure, steps.rank, steps.tally, steps.elect))


def test_the_file_runs_alone_and_users_text_stays_text(tmp_path):
    label = "é'''\"\"\"); print($k) \\"
    quoted = label.replace('"', '""')
    scene = uploaded(f'"a\nraise SystemExit(3)",b,class\nx,y,"{quoted}"\nq,n,"{quoted}"\nz,n,"{quoted}"\nz,y,B\n', k=4)
    text = takeaway.script(Study(scene))
    assert "knn_lab" not in text
    (tmp_path / "scene.py").write_text(text, encoding="utf-8")
    command = [sys.executable, "-X", "utf8", "scene.py"]
    assert subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").startswith(f"prediction: {label}\n")
