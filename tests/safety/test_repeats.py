"""A launch that keeps coming back takes a shorter way, with the same results and in the same order."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime.repeats import RUNS_BEFORE_REPEAT, Repeat
from tests.safety.support import held_back, write_later

OFTEN = 3 * RUNS_BEFORE_REPEAT
ROWS = np.arange(OFTEN * 16, dtype="f4").reshape(OFTEN, 16)


@pytest.fixture(autouse=True)
def takes_the_short_way(monkeypatch):
    taken, run = [], Repeat.run
    monkeypatch.setattr(Repeat, "run", lambda *given: taken.append(done := run(*given)) or done)
    yield
    assert any(taken)


def scaled_rows(x):
    return np.array([(x[k % 5 * 7] * (k % 3)).get() for k in range(OFTEN)])


def test_offsets_and_scalars_may_change_in_any_run():
    expected = [ROWS[k % 5 * 7] * (k % 3) for k in range(OFTEN)]
    np.testing.assert_array_equal(scaled_rows(clo.asarray(ROWS)), expected)


def test_threads_share_it():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(scaled_rows, [clo.asarray(ROWS + k) for k in range(4)]))
    for k, rows in enumerate(found):
        np.testing.assert_array_equal(rows, [(ROWS + k)[n % 5 * 7] * (n % 3) for n in range(OFTEN)])


def test_it_follows_a_write_on_another_queue():
    x, source = clo.zeros(16, "f4"), clo.ones(16, "f4")
    for _ in range(OFTEN):
        (x * 2).finish()
    x.finish()
    source.finish()
    other = cl.CommandQueue(x.context)
    with held_back(other, x.queue) as gate:
        write_later(x, source, other, gate)
        doubled = x * 2
    assert doubled.get().tolist() == [2] * 16


def test_it_reads_the_result_of_a_fused_function():
    x, halved = clo.asarray(ROWS[0]), clo.fuse(lambda a: a / 2)
    for _ in range(OFTEN):
        found = halved(x) * 4 - x
    np.testing.assert_array_equal(found.get(), ROWS[0])
