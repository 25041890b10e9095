"""Long work in short slices: a first answer at once, better ones while the hand rests.

A job is a generator of (share done, best answer so far). Nothing runs in the background, so a
stale job is simply dropped, and no visitor holds the server for more than a slice.
"""

from collections.abc import Callable, Generator, Iterator
from time import perf_counter
from typing import Any, Generic, TypeVar

from knn_lab.core.models import KNN

T = TypeVar("T")
Slices = Iterator[tuple[float, T]]

AT_ONCE = 0.02  # seconds for a first answer
SLICE = 0.1
PATIENCE = 30.0  # After this much work, an answer stays an estimate.


class Job(Generic[T]):
    def __init__(self, slices: Slices[T]) -> None:
        self._slices = slices
        self.progress, self.result = next(slices)

    def advance(self) -> None:
        self.progress, self.result = next(self._slices, (1.0, self.result))


class Stopwatch:
    """Remembers the working time of the last job that it saw finish."""

    seconds = 0.0

    def timing(self, slices: Slices[T]) -> Slices[T]:
        spent, started = 0.0, perf_counter()
        for progress, result in slices:
            spent += perf_counter() - started
            if progress == 1:
                self.seconds = spent
            yield progress, result
            started = perf_counter()


def paced(
    count: int, work: Callable[[slice], T], seconds_each: float, patience: float = PATIENCE
) -> Slices[tuple[list[T], int]]:
    """`work` on ever further slices of range(count). Yields its results so far, and how many items they cover."""
    results: list[T] = []
    done, spent, size = 0, 0.0, AT_ONCE / seconds_each
    while True:
        end, started = min(done + max(int(size), 1), count), perf_counter()
        results.append(work(slice(done, end)))
        took = perf_counter() - started
        size, done, spent = (end - done) * min(SLICE / max(took, 1e-6), 4), end, spent + took
        progress = 1.0 if done == count else min(max(done / count, spent / patience), 1.0)
        yield progress, (results, done)
        if progress == 1:
            return


def part_of(slices: Slices[T], part: int, parts: int, meanwhile: Any) -> Generator[tuple[float, Any], None, T]:
    """Run one of a job's equal parts, showing `meanwhile`, and return that part's answer."""
    for progress, result in slices:
        if progress == 1:
            return result
        yield (part + progress) / parts, meanwhile
    raise AssertionError("A job ends on its finished answer.")


def seconds_per_query(model: KNN, k: int) -> float:
    """A rough guess, good enough to size a first slice. Later ones go by the clock."""
    count, features = model.points.shape
    power = model.distance.power
    vote = 4e-7 + min(k, count) * (5e-8 + 5e-9 * model.outcomes + 3e-9 * features)
    if features <= 3 and power is not None:
        return vote
    if power == 2 or model.search.has_embedding:
        return vote + count * (1e-9 + 2e-11 * features)
    return vote + count * features * (6e-10 if power in (1, float("inf"), None) else 1e-8)
