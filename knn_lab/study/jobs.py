"""Long work in short slices: a first answer at once, better ones while the hand rests.

A job is a generator of (share done, best answer so far). Nothing runs in the background, so a
stale job is simply dropped, and no visitor holds the server for more than a slice.
"""

from collections.abc import Callable, Generator, Iterator
from typing import Any, Generic, TypeVar

from knn_lab.core import clock
from knn_lab.scene.scene import Scene

T = TypeVar("T")
Slices = Iterator[tuple[float, T]]

# In seconds.
FRAME = 0.09  # for all the jobs of one picture
FIRST = 0.08  # for one job's first answer
GLIMPSE = 0.04  # for one that can only be an estimate
SLICE = 0.08
PATIENCE = 30.0  # After this much work, an answer stays an estimate.


def seconds_for(scene: Scene) -> float:
    """After this long, a frame goes out with the last picture, marked as outdated."""
    return 0.11 if len(scene.data.y) <= 20_000 else 0.5


class Job(Generic[T]):
    def __init__(self, slices: Slices[T]) -> None:
        self._slices = slices
        with clock.deadline(FIRST):
            self.progress, self.result = next(slices)

    def advance(self) -> None:
        with clock.deadline(SLICE):
            self.progress, self.result = next(self._slices, (1.0, self.result))


def paced(
    count: int, work: Callable[[slice], T], seconds_each: float, patience: float = PATIENCE
) -> Slices[tuple[list[T], int]]:
    """`work` on ever further slices of range(count). Yields its results so far, and how many items they cover."""
    results: list[T] = []
    pieces = clock.in_pieces(count, lambda piece: results.append(work(piece)), seconds_each)
    done, spent = 0, 0.0
    while done < count and (spent < patience or not done):
        started = clock.now()
        # Many points need a moment to build their tree, whatever is then asked of it.
        has_overtime = not done and count > 20_000 and clock.time_left() > -GLIMPSE
        seconds = SLICE if done or has_overtime else GLIMPSE
        with clock.deadline(seconds + (5e-7 * count if has_overtime else 0), has_overtime):
            done = next(done for done in pieces if done)
        spent += clock.now() - started
        yield min(max(done / count, spent / patience), 1.0), (results, done)


def as_job(work: clock.Pausing[T]) -> Slices[T | None]:
    while True:
        try:
            yield next(work), None
        except StopIteration as end:
            yield 1.0, end.value
            return


def showing(work: clock.Pausing[T], progress: float, meanwhile: Any) -> Generator[tuple[float, Any], None, T]:
    """Run work within a job, showing `meanwhile` whenever it pauses. With no `progress`, it shows its own."""
    if clock.time_left() < 0:
        yield progress, meanwhile
    while True:
        try:
            share = next(work)
        except StopIteration as end:
            return end.value
        yield progress or share, meanwhile


def part_of(slices: Slices[T], part: int, parts: int, meanwhile: Any) -> Generator[tuple[float, Any], None, T]:
    """Run one of a job's equal parts, showing `meanwhile`, and return that part's answer."""
    for progress, result in slices:
        if progress == 1:
            return result
        yield (part + progress) / parts, meanwhile
    raise AssertionError("A job ends on its finished answer.")
