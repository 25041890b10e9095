"""`check` passes right solutions in any style, and names each planted slip."""

import heapq
import math
from collections import Counter
from statistics import mode

import numpy as np
import pytest

from knn_lab import KNNClassifier, check
from knn_lab.core import steps

SOLUTION = """
def measure(query, points):
    return [sum((a - b) ** 2 for a, b in zip(query, point)) ** 0.5 for point in points]

def rank(distances):
    return sorted(range(len(distances)), key=lambda row: distances[row])

def keep(ranked, k):
    return ranked[:k]

def vote(neighbours, labels):
    votes = [labels[row] for row in neighbours]
    return max(votes, key=votes.count)

def my_classify(query, points, labels, k):
    return vote(keep(rank(measure(query, points)), k), labels)

def with_weights(query, points, labels, k, weighted=False):
    distances, totals = measure(query, points), {}
    for row in keep(rank(distances), k):
        totals[labels[row]] = totals.get(labels[row], 0) + (1 / (distances[row] + 1e-9) if weighted else 1)
    return max(totals, key=totals.get)
"""
SQUARES = "(a - b) ** 2 for a, b in zip(query, point)) ** 0.5"
SORTING = "sorted(range(len(distances)), key=lambda row: distances[row])"
STEPS = ("measure", "rank", "keep", "vote")


def solution(*edits):
    source = SOLUTION
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    exec(source, names := {})
    return names


@pytest.fixture
def said(capsys):
    def failing(*arguments, **functions):
        assert check(*arguments, **functions) is False
        return capsys.readouterr().out

    return failing


def slips_in(text):
    return [line.split(": ")[1].split(".")[0] for line in text.splitlines() if line.startswith("Likely slip")]


def with_numpy(query, points, labels, k):
    rows = np.argsort(np.linalg.norm(np.array(points) - query, axis=1), kind="stable")[:k]
    return Counter(np.array(labels)[rows]).most_common(1)[0][0]


def with_a_heap(query, points, labels, k):
    nearest = heapq.nsmallest(k, zip(points, labels, strict=True), key=lambda pair: math.dist(pair[0], query))
    return mode(label for _, label in nearest)


def with_the_model(query, points, labels, k, weighted=False):
    return KNNClassifier(k, weights="distance" if weighted else "uniform").fit(points, labels).predict([query])[0]


@pytest.mark.parametrize("right", [steps.classify, with_numpy, with_a_heap, with_the_model, solution()["with_weights"]])
def test_right_solutions_pass(right):
    assert check(right) is True


def test_right_steps_pass():
    names = solution()
    assert check(names["my_classify"], **{step: names[step] for step in STEPS})
    assert check(
        measure=lambda q, X: np.linalg.norm(np.array(X) - q, axis=1), rank=lambda d: np.argsort(d, stable=True)
    )


@pytest.mark.parametrize(
    ("step", "old", "new", "slip"),
    [
        ("measure", SQUARES, "abs(a - b) for a, b in zip(query, point))", "gaps added without squaring"),
        ("measure", SQUARES, "a - b for a, b in zip(query, point))", "gaps that cancel"),
        ("measure", "zip(query, point)", "zip(query[:2], point)", "features left out"),
        ("rank", "distances[row])\n", "distances[row], reverse=True)\n", "sorting the wrong way"),
        ("rank", "distances[row])\n", "distances[row])[::-1]\n", "sorting the wrong way"),
        ("rank", "row: distances[row]", "row: 0", "no sorting"),
        ("rank", "row: distances[row]", "row: (distances[row], -row)", "ties in distance"),
        ("rank", SORTING, "[distances.index(d) for d in sorted(distances)]", "ties in distance"),
        ("keep", "[:k]", "[-k:]", "sorting the wrong way"),
        ("keep", "[:k]", "[:k + 1]", "the wrong k"),
        ("keep", "[:k]", "[:k - 1]", "the wrong k"),
        ("keep", "[:k]", "[:1]", "the wrong k"),
        ("keep", "[:k]", "[:3]", "the wrong k"),
        ("keep", "[:k]", "", "the wrong k"),
        ("keep", "[:k]", "[1:k + 1]", "the nearest point skipped"),
        ("vote", "max(votes,", "max(set(votes),", "ties in the vote"),
        ("vote", "max(votes,", "max(sorted(votes),", "ties in the vote"),
        ("vote", "max(votes,", "max(votes[::-1],", "ties in the vote"),
        ("vote", "max(votes,", "max(labels,", "ties in the vote"),
        ("vote", "max(votes,", "min(votes,", "the fewest votes win"),
        ("vote", ", key=votes.count", "", "labels compared in place of votes"),
        ("vote", "return max(votes,", "max(votes,", "no return"),
        ("vote", "max(votes, key=votes.count)", "votes", "the wrong kind of result"),
    ],
)  # fmt: skip
def test_a_slip_is_named_from_the_answers_alone_and_from_its_step(said, step, old, new, slip):
    names = solution((old, new))
    assert slips_in(said(names["my_classify"])) == [slip]
    text = said(names["my_classify"], **{name: names[name] for name in STEPS})
    assert (slips_in(text), f"{step} differs" in text) == ([slip], True)


def test_no_square_root_shows_in_the_distances_and_in_weights_but_in_no_plain_vote(said, capsys):
    names = solution((" ** 0.5", ""))
    assert check(names["my_classify"])
    assert "square root" in capsys.readouterr().out
    assert slips_in(said(names["my_classify"], measure=names["measure"])) == ["no square root"]
    assert slips_in(said(names["with_weights"])) == ["no square root"]


@pytest.mark.parametrize(("new", "slip"), [("1", "weights left out"), ("distances[row]", "weights upside down")])
def test_slips_in_weights(said, new, slip):
    assert slips_in(said(solution(("1 / (distances[row] + 1e-9)", new))["with_weights"])) == [slip]


def test_sorting_pairs_lets_labels_settle_ties(said):
    def by_pairs(query, points, labels, k):
        return mode(label for _, label in sorted(zip(steps.measure(query, points, math.dist), labels, strict=True))[:k])

    assert "ties in distance. Sorting (distance, label) pairs" in said(by_pairs)


def test_two_slips_are_both_named(said):
    names = solution(("[:k]", "[:k + 1]"), ("distances[row])\n", "distances[row], reverse=True)\n"))
    assert slips_in(said(names["my_classify"])) == ["sorting the wrong way", "the wrong k"]


def test_the_first_difference_is_worked_out_and_no_slip_is_invented(said):
    text = said(lambda query, points, labels, k: print("k is", k) or labels[-1])
    assert "case 2 of" in text
    assert "my_classify(query=[0, 0], points=[[0, 1], [3, 4], [6, 8]], labels=['A', 'B', 'B'], k=1)" in text
    assert "√(3² + 4²) = 5\n" in text
    assert "The definition gives 'A'.\nYours gives 'B'." in text
    assert (text.count("k is 1"), slips_in(text)) == (1, [])


def test_an_error_is_shown_with_its_line_and_the_rule(said):
    def counting_to_k(query, points, labels, k):
        ranked = steps.rank(steps.measure(query, points, math.dist))
        return mode([labels[ranked[place][1]] for place in range(k)])

    text = said(counting_to_k)
    assert all(part in text for part in ("raised IndexError", "ranked[place]", "With fewer than k points"))
    assert "called as my_classify(query, points, labels, k)" in said(lambda query: "A")
    assert "division by zero." in said(solution((" + 1e-9", ""))["with_weights"])


def test_changing_an_argument_is_a_slip_that_spoils_no_later_check(said):
    def emptying(query, points, labels, k):
        answer = steps.classify(query, points, labels, k)
        points[0][0] = np.zeros(2)
        return answer

    assert "changing its arguments. It changed points." in said(emptying)
    assert check(steps.classify)


def test_sorted_distances_are_not_a_ranking(said):
    assert "These are distances" in said(rank=sorted)


@pytest.mark.parametrize("arguments", [(), ("A",)])
def test_only_functions_can_be_checked(arguments):
    with pytest.raises(ValueError, match="function itself"):
        check(*arguments)
