"""The API leaves the caller's process as it found it."""

import pickle
import random
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from knn_lab import KNNClassifier, KNNRegressor, decision_grid, leave_one_out
from knn_lab.core.workers import in_parallel


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture
def two_blas_threads():
    """Also on one core. The limit is set from a thread that ends, because threadpoolctl obeys one thread at a time."""

    def limit(threads):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(threadpool_limits, threads, "blas").result()

    if not (before := blas_threads()):
        pytest.skip("This NumPy's matrix library has no thread limit.")
    limit(2)
    yield
    limit(max(before))


def overlap(first, second):
    """`first` starts, `second` starts, `first` ends, `second` ends. Each is given what to do in its middle."""
    first_started, second_started, first_ended = (threading.Event() for _ in range(3))

    def pause(started, until):
        started.set()
        assert until.wait(30)

    with ThreadPoolExecutor(2) as pool:
        earlier = pool.submit(first, lambda: pause(first_started, second_started))
        assert first_started.wait(30)
        later = pool.submit(second, lambda: pause(second_started, first_ended))
        earlier.result()
        first_ended.set()
        later.result()


def our_work(middle):
    in_parallel(lambda _: middle(), range(2))


def callers_own_limit(middle):
    with threadpool_limits(1, "blas"):
        middle()


@pytest.mark.parametrize("first", [our_work, callers_own_limit])
def test_overlapping_calls_give_blas_its_threads_back(two_blas_threads, first):
    overlap(first, our_work)
    assert blas_threads() == {2}


def test_the_caller_can_still_limit_blas_after_predicting_in_threads(two_blas_threads):
    X = np.random.default_rng(0).normal(size=(2000, 20))
    model = KNNClassifier().fit(X, X[:, 0] > 0)
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(model.predict, [X] * 4))
        assert blas_threads() == {2}
        with threadpool_limits(1, "blas"):
            assert blas_threads() == {1}
    assert (np.array(answers) == model.predict(X)).all()


def test_a_failure_reaches_the_caller_and_gives_the_threads_back(two_blas_threads):
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda number: 1 / number, [3, 2, 1, 0])
    assert blas_threads() == {2}


def use_everything(X, y, **settings):
    xs = np.linspace(-2, 2, 40)
    results = []
    for kind in (KNNClassifier, KNNRegressor):
        model = kind(**settings).fit(X, y)
        results += [model.kneighbors(X)[0], model.score(X, y), leave_one_out(model, 50), decision_grid(model, xs, xs)]
    return results


def process_state():
    return pickle.dumps((np.geterr(), np.random.get_state(), random.getstate())), list(warnings.filters)


@pytest.mark.parametrize("settings", [{}, {"scale": "whiten"}, {"metric": "cosine", "weights": "distance"}])
def test_settings_threads_and_arrays_are_untouched(settings):
    X, y = np.random.default_rng(0).normal(size=(1500, 2)), np.arange(1500) % 3.0
    state, threads, copies = process_state(), set(threading.enumerate()), (X.copy(), y.copy())
    use_everything(X, y, **settings)
    assert process_state() == state
    assert set(threading.enumerate()) <= threads
    for array, copy in zip((X, y), copies, strict=True):
        assert array.flags.writeable
        assert (array == copy).all()


def test_a_model_keeps_no_view_of_the_callers_arrays():
    X, y = np.array([[0.0], [1.0]]), np.array([10.0, 20.0])
    model = KNNRegressor(k=1).fit(X, y)
    X[:], y[:] = 5, 0
    assert model.predict([0.9]).tolist() == [20]


def test_no_thread_outlives_a_call():
    """In a new process, where no earlier test can have started one. A fork is safe only without them."""
    probe = (
        "import threading, numpy, knn_lab; X = numpy.random.rand(2000, 20);"
        "knn_lab.KNNRegressor().fit(X, X[:, 0]).predict(X); print(threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=Path(__file__).parents[1], text=True) == "1\n"


@pytest.mark.parametrize("settings", [{}, {"metric": "minkowski", "p": 100, "weights": "distance"}])
def test_a_caller_who_raises_on_underflow_gets_the_same_answers(settings):
    X, y = np.random.default_rng(0).normal(size=(300, 2)), np.arange(300) % 3
    with np.errstate(all="raise"):
        strict = use_everything(X, y, **settings)
    np.testing.assert_equal(strict, use_everything(X, y, **settings))
