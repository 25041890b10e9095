"""One visitor's cache. A call is remembered by its function and all its arguments, so no key can be wrong."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from knn_lab.core import clock
from knn_lab.study.jobs import FRAME, SLICE, Job, Slices, as_job

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Calls = dict[Callable[..., Any], dict[tuple[Any, ...], Any]]


class Unready(Exception):
    """A picture has run out of time. All that it has worked out is remembered, so the next try gets further."""


class Memo:
    """It keeps only each function's calls from the last picture that used it, so it cannot grow.

    A remembered function reads nothing but its arguments, and nobody changes those. Frozen values
    count by what they hold. Arrays, samples and models count by identity, so they come from here too.
    """

    def __init__(self) -> None:
        self._earlier: Calls = {}
        self._current: Calls = {}
        self.wanted: set[Job[Any]] = set()  # the jobs that the last picture asked for
        self._gives_up_at = math.inf
        self._has_worked = False

    def __call__(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return self._remembered(function, arguments, lambda value: value)

    def job(self, start: Callable[[*Arguments], Slices[T]], *arguments: *Arguments) -> T:
        """The best answer so far of a job, which is started if it is new."""
        job = self._remembered(start, arguments, Job)
        self.wanted.add(job)
        return job.result

    def whole(self, start: Callable[[*Arguments], clock.Pausing[T]], *arguments: *Arguments) -> T:
        """The result of work that can pause, and that no picture can do without."""
        job = self._remembered(start, arguments, lambda work: Job(as_job(work)))
        while job.progress < 1:
            self._spend_time()
            with clock.deadline(SLICE / 3, is_overtime=True):
                job.advance()
        return job.result

    def _spend_time(self) -> None:
        if self._has_worked and clock.now() > self._gives_up_at:
            raise Unready
        self._has_worked = True

    def _remembered(self, function: Callable[..., Any], arguments: tuple[Any, ...], wrap: Callable[[Any], Any]) -> Any:
        assert not getattr(function, "__closure__", None), "A closure could read more than its arguments."
        assert not hasattr(function, "__self__"), "So could a bound method."
        key = tuple(("array", id(value)) if isinstance(value, np.ndarray) else value for value in arguments)
        calls = self._current.setdefault(function, {})
        if key not in calls:
            if (known := self._earlier.get(function, {}).get(key)) is None:
                self._spend_time()
                # The arguments are kept too, or another array could be given the same id.
                known = wrap(function(*arguments)), arguments
            calls[key] = known
        return calls[key][0]

    @contextmanager
    def frame(self, seconds: float) -> Iterator[None]:
        """After this long, anything that is not yet worked out raises Unready."""
        self._gives_up_at, self._has_worked = clock.now() + seconds, False
        try:
            with clock.deadline(FRAME):
                yield
        finally:
            self._gives_up_at = math.inf

    @contextmanager
    def picture(self) -> Iterator[None]:
        self.wanted = set()
        try:
            yield
        except Unready:
            self.wanted = set()  # The picture comes before their finer answers.
            raise
        finally:
            self._earlier, self._current = self._earlier | {f: c for f, c in self._current.items() if c}, {}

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

    def if_finished(self, read: Callable[[], T]) -> T | None:
        """What `read` returns if the jobs that it asks for are done. They are wanted from now on."""
        with_others, self.wanted = self.wanted, set()
        try:
            value = read()
            return value if self.progress == 1 else None
        finally:
            self.wanted |= with_others

    def finished(self, read: Callable[[], T]) -> T:
        """What `read` returns once the jobs that it asks for are done, however long they take."""
        with_others, self.wanted = self.wanted, set()
        value = read()
        while self.progress < 1:
            self.finish()
            value = read()
        self.wanted = with_others
        return value
