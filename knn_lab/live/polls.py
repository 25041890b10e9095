"""A question put to a class, with its rounds of answers."""

import csv
import io
from collections import Counter
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, field

from knn_lab.data.tables.markup import defuse
from knn_lab.scene.lesson import MAX_CHOICES, Name, Text
from knn_lab.scene.scene import Number
from knn_lab.study.digits import EXACT, number

MAX_DEVICES = 1_000
MAX_ROUNDS = 4
MAX_BARS = 8

Device = Annotated[str, Meta(pattern="^[0-9a-f]{32}$")]  # A phone makes this name up, anew for each class.
Value = Annotated[tuple[Number, ...], Meta(min_length=1, max_length=3)]
Round = Annotated[dict[Device, Value], Meta(max_length=MAX_DEVICES)]


class Poll(Struct, forbid_unknown_fields=True):
    kind: Literal["class", "choice", "number", "tap"]
    text: Text  # in plain words
    source: Name  # what it was asked from: a lesson's step, or one of the questions for the spot
    setting: Name = ""  # of a question on the spot: which data and lesson page it is about
    options: Annotated[dict[int, Text], Meta(max_length=50 + MAX_CHOICES)] = {}
    unit: Name = ""
    rounds: Annotated[list[Round], Meta(min_length=1, max_length=MAX_ROUNDS)] = field(default_factory=lambda: [{}])
    is_open: bool = True
    is_revealed: bool = False
    shows_tally: bool = False
    right: Number | None = None  # known once it is revealed

    def take(self, device: str, value: tuple[float, ...]) -> None:
        """A device's answer replaces its earlier one. Raises ValueError, in words for the student."""
        answers = self.rounds[-1]
        if not self.is_open and answers.get(device) != value:
            raise ValueError("This question has closed.")
        if len(value) != (2 if self.kind == "tap" else 1) or (self.options and value[0] not in self.options):
            raise ValueError("That is not one of the answers to this question.")
        if self.unit == "%" and not 0 <= value[0] <= 100:
            raise ValueError("Could you check that? The answer is from 0% to 100%.")
        if self.source == "k" and (value[0] < 1 or value[0] % 1):
            raise ValueError("Could you check that? k is a whole number, 1 or more.")
        if device not in answers and len(answers) >= MAX_DEVICES:
            raise ValueError(f"A question takes up to {MAX_DEVICES:,} answers.")
        answers[device] = value

    def ask_again(self) -> None:
        if self.rounds[-1]:  # An empty round can serve again, as after a double click.
            if len(self.rounds) == MAX_ROUNDS:
                raise ValueError(f"A question can be asked up to {MAX_ROUNDS} times.")
            self.rounds.append({})
        self.is_open, self.shows_tally = True, False

    def conceal(self) -> None:
        """Back at a question whose answer has been shown. If anyone answered, it waits to be asked again."""
        self.is_open, self.is_revealed, self.shows_tally = not any(self.rounds), False, False

    def written(self, value: tuple[float, ...]) -> str:
        if self.options:
            return self.options.get(int(value[0]), "")
        return "; ".join(number(one, EXACT) + self.unit for one in value)

    def bars(self) -> list[tuple[str, list[int], bool]]:
        """Each answer or range of answers, its count in each round, and whether it has the right one."""
        rounds = [np.array([value[0] for value in answers.values()]) for answers in self.rounds]
        given = np.concatenate(rounds)
        distinct = list(self.options) or np.unique(given).tolist()
        if self.options or len(distinct) <= MAX_BARS:
            return [(self.written((v,)), [int((one == v).sum()) for one in rounds], v == self.right) for v in distinct]
        # Wild answers fall into the two outer ranges, and do not stretch the rest.
        lower, upper = np.quantile(given, [0.25, 0.75], method="nearest")
        tame = given[(given >= lower - 1.5 * (upper - lower)) & (given <= upper + 1.5 * (upper - lower))]
        low, high = tame.min(), tame.max()
        rough = (high - low) / (MAX_BARS - 3) or abs(low) / 10 or 1
        size = 10 ** np.floor(np.log10(rough))
        step = next(size * times for times in (1, 2, 5, 10) if size * times >= rough)
        edges = np.unique(
            np.floor(low / step) * step + step * np.arange(np.floor(high / step) - np.floor(low / step) + 2)
        )
        ends = [number(edge, 12) + self.unit for edge in edges]
        names = [f"under {ends[0]}", *(f"{a} to under {b}" for a, b in pairwise(ends)), f"{ends[-1]} or more"]
        counts = [np.bincount(np.digitize(one, edges), minlength=len(names)) for one in rounds]
        right = -1 if self.right is None else np.digitize(self.right, edges)
        return [(name, [int(one[at]) for one in counts], at == right) for at, name in enumerate(names)]


def tallies_csv(polls: list[Poll]) -> str:
    """A row for each answer that was given or offered in each round. No device is named."""
    writer = csv.writer(file := io.StringIO())
    writer.writerow(["question", "text", "round", "answer", "count", "right answer"])
    for place, poll in enumerate(polls, start=1):
        right = "" if poll.right is None else _cell(poll, (poll.right,))
        for turn, answers in enumerate(poll.rounds, start=1):
            counts = dict.fromkeys(((option,) for option in poll.options), 0) | Counter(answers.values())
            for value in sorted(counts):
                writer.writerow([place, defuse(poll.text), turn, _cell(poll, value), counts[value], right])
    return file.getvalue()


def _cell(poll: Poll, value: tuple[float, ...]) -> str | float:
    return value[0] if poll.kind == "number" else defuse(poll.written(value))
