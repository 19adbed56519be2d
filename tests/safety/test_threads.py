"""Eight threads, among which the interpreter switches as often as it can."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import HEADLINE, RESIZE, SUM, assert_on_device, images, plain, second_queue

THREADS = 8
QUEUES = {
    "one queue": lambda: [clo.get_queue()] * THREADS,
    "own queues": lambda: [second_queue() for _ in range(THREADS)],
    "out of order": lambda: [second_queue(out_of_order=True)] * THREADS,
}
every_sharing = pytest.mark.parametrize("queues", QUEUES.values(), ids=QUEUES)


def together(work, queues):
    """Calls `work(number, queue)` in a thread for each queue."""
    start, interval = threading.Barrier(len(queues)), sys.getswitchinterval()

    def run(number):
        start.wait(60)
        with clo.config_context(backend="opencl", device=queues[number]):
            work(number, queues[number])

    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(queues)) as pool:
            list(pool.map(run, range(len(queues))))
    finally:
        sys.setswitchinterval(interval)


@every_sharing
@pytest.mark.parametrize("alike", [True, False], ids=["one shape", "own shapes"])
def test_threads_do_not_mix_their_arguments(queues, alike):
    def work(number, queue):
        a = images((2 if alike else number + 1, 4, 6, 3), seed=number)
        x, expected = plain(a, queue), [call.expected(a) for call in HEADLINE]
        for row in [[call(x) for call in HEADLINE] for _ in range(60)]:
            for found, wanted in zip(row, expected, strict=True):
                assert_on_device(found, wanted)

    together(work, queues())


@every_sharing
def test_threads_plan_upload_download_and_free_at_once(queues):
    def work(number, queue):
        for k in range(25):
            a = images((2, 4 + 2 * number, 6 + 2 * k, 3), seed=k)
            x = clo.asarray(a)
            x[..., 1] += number
            a[..., 1] += number
            assert_on_device(SUM(clo.pad(x, 1)), SUM.expected(np.pad(a, 1)))
            assert_array_equal(clo.argmax(a, axis=1), a.argmax(axis=1))
            assert clo.explain(clo.sum, x).shape == ()
            if k % THREADS == number:
                clo.free_memory()

    together(work, queues())


@every_sharing
def test_threads_share_an_input_and_the_rows_of_an_output(queues):
    x, out = clo.asarray(images()), clo.zeros((THREADS, 2, 3), "f4")

    def work(number, queue):
        row = out.with_queue(queue)[number]
        for k in range(40):
            row += SUM(RESIZE(x.with_queue(queue)))
            if k % 10 == number:
                x.finish()

    together(work, queues())
    x.fill(0)
    assert_on_device(out, np.stack([40 * SUM.expected(RESIZE.expected(images()))] * THREADS))


def test_threads_are_the_first_to_use_a_context():
    context = cl.Context([clo.get_queue().device])

    def work(number, queue):
        for call in np.roll(np.arange(len(HEADLINE)), number).tolist():
            a = images(seed=number)
            assert_on_device(HEADLINE[call](plain(a, queue)), HEADLINE[call].expected(a))

    together(work, [cl.CommandQueue(context) for _ in range(THREADS)])
