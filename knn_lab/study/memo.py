"""One visitor's cache. A call is remembered by its function and all its arguments, so no key can be wrong."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from knn_lab.core import clock
from knn_lab.study.jobs import FRAME, SLICE, Job, Slices

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Calls = dict[Callable[..., Any], dict[tuple[Any, ...], Any]]


class Memo:
    """It keeps only each function's calls from the last picture that used it, so it cannot grow.

    A remembered function reads nothing but its arguments, and nobody changes those. Frozen values
    count by what they hold. Arrays, samples and models count by identity, so they come from here too.
    """

    def __init__(self) -> None:
        self._earlier: Calls = {}
        self._current: Calls = {}
        self.wanted: set[Job[Any]] = set()  # the jobs that the last picture asked for

    def __call__(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return self._remembered(function, arguments, lambda value: value)

    def job(self, start: Callable[[*Arguments], Slices[T]], *arguments: *Arguments) -> T:
        """The best answer so far of a job, which is started if it is new."""
        job = self._remembered(start, arguments, Job)
        self.wanted.add(job)
        return job.result

    def _remembered(self, function: Callable[..., Any], arguments: tuple[Any, ...], wrap: Callable[[Any], Any]) -> Any:
        assert not getattr(function, "__closure__", None), "A closure could read more than its arguments."
        assert not hasattr(function, "__self__"), "So could a bound method."
        key = tuple(("array", id(value)) if isinstance(value, np.ndarray) else value for value in arguments)
        calls = self._current.setdefault(function, {})
        if key not in calls:
            # The arguments are kept too, or another array could be given the same id.
            calls[key] = self._earlier.get(function, {}).get(key) or (wrap(function(*arguments)), arguments)
        return calls[key][0]

    @contextmanager
    def picture(self) -> Iterator[None]:
        self.wanted = set()
        with clock.deadline(FRAME):
            yield
        self._earlier, self._current = self._earlier | self._current, {}

    @property
    def progress(self) -> float:
        return min((job.progress for job in self.wanted), default=1.0)

    def work(self) -> None:
        """Advance the wanted jobs for one slice, the least advanced first."""
        with clock.deadline(SLICE):
            while self.progress < 1:
                min(self.wanted, key=lambda job: job.progress).advance()
                if clock.time_left() < SLICE / 5:
                    break

    def finish(self) -> None:
        while self.progress < 1:
            self.work()

    def finished(self, read: Callable[[], T]) -> T:
        """What `read` returns once the jobs that it asks for are done, however long they take."""
        with_others, self.wanted = self.wanted, set()
        value = read()
        while self.progress < 1:
            self.finish()
            value = read()
        self.wanted = with_others
        return value
