"""Holding work back, and making the driver fail."""

import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyopencl as cl
import pytest

either_order = pytest.mark.parametrize("out_of_order", [False, True], ids=["in-order", "out-of-order"])


@contextlib.contextmanager
def held_back(*queues):
    """Gives an event that completes when the block ends, and fails if the block waits for it."""
    gate, ended = cl.UserEvent(queues[0].context), threading.Event()

    def open_gate():
        in_time = ended.wait(60)  # only there to turn a deadlock into a failure
        gate.set_status(cl.command_execution_status.COMPLETE)
        return in_time

    with ThreadPoolExecutor(1) as pool:
        opened = pool.submit(open_gate)
        try:
            yield gate
            for queue in queues:
                queue.flush()
            time.sleep(0.02)  # lets whatever wrongly ignores the gate run ahead
        finally:
            ended.set()
    assert opened.result(), "a call waited for the device"


def write_later(x, source, queue, gate):
    x.add_event(cl.enqueue_copy(queue, x.data, source.data, wait_for=[gate]))


def driver_error(routine, code):
    return cl.MemoryError(cl._cl._ErrorRecord(routine, code, ""))


def failing(action, failures, error):
    """The action, which raises the error the first few times."""
    left = iter(range(failures))

    def act(*arguments, **keywords):
        if next(left, None) is not None:
            raise error
        return action(*arguments, **keywords)

    return act


def caches_in(folder):
    """The variables that move every cache of compiled code there."""
    return {
        "XDG_CACHE_HOME": folder,
        "POCL_CACHE_DIR": None,
        "PYOPENCL_NO_CACHE": None,
        "CUDA_CACHE_PATH": folder / "nvidia",
    }
