"""In a crowd, each visitor is told to wait in proportion to what its frame cost. The clocks are the test's own."""

from itertools import count
from types import SimpleNamespace

import pytest

from knn_lab.visitor import channel, turns
from tests.scenes import Visitor


@pytest.fixture
def clock(monkeypatch):
    """Time stands at `now`, but every frame seems to take `frame` seconds."""
    clock, readings = SimpleNamespace(now=0.0, frame=0.1), count()
    monkeypatch.setattr(turns, "_last_seen", {})
    monkeypatch.setattr(turns, "monotonic", lambda: clock.now)
    monkeypatch.setattr(channel, "perf_counter", lambda: next(readings) * clock.frame)
    return clock


def pause(visitor):
    visitor.do("resize")
    return visitor.frame["pause"]


def test_a_visitor_waits_one_frame_for_each_other_up_to_twelve(clock):
    first = Visitor()
    for others in range(15):
        assert pause(first) == pytest.approx(0.1 * min(others, 12))
        Visitor()


def test_nobody_waits_for_a_visitor_who_has_gone_quiet(clock):
    first, _ = Visitor(), Visitor()
    clock.now = 2
    assert pause(first) == pytest.approx(0.1)
    clock.now = 3
    assert pause(first) == 0


def test_no_wait_is_longer_than_two_seconds(clock):
    first, _ = Visitor(), Visitor()
    clock.frame = 30
    assert pause(first) == 2
