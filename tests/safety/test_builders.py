"""Programs that are built side by side."""

import threading

import numpy as np
import pyopencl as cl
import pytest

import clarray_ops as clo
from clarray_ops.runtime.builders import side_by_side
from clarray_ops.runtime.devices import is_simulator
from clarray_ops.runtime.streams import stream_of_queue
from tests.api.support import counting, script


def join_builders():
    for thread in threading.enumerate():
        if thread.name == "clarray_ops builder":
            thread.join()


def test_each_kernel_of_a_call_is_built_once():
    if is_simulator(device := clo.get_queue().device):
        pytest.skip("its compiler takes one thread")
    context, a = cl.Context([device]), np.arange(12, dtype="f4")
    queue = cl.CommandQueue(context)
    stream_of_queue(queue).compiler.builders = 3
    with counting() as rise:
        found = clo.concatenate([clo.asarray(a.astype(dtype), device=queue) for dtype in ("u1", "i2", "f4")])
    np.testing.assert_array_equal(found.get(), np.tile(a, 3))
    assert rise["builds"] == 3


def test_ctrl_c_leaves_only_the_builds_that_have_begun():
    caller, begun, has_begun, may_end = threading.current_thread(), [], threading.Event(), threading.Event()

    def build():
        begun.append(threading.current_thread())
        if threading.current_thread() is caller:
            has_begun.wait(60)
            raise KeyboardInterrupt
        has_begun.set()
        may_end.wait(60)

    with pytest.raises(KeyboardInterrupt):
        side_by_side([build] * 9, 2)
    may_end.set()
    join_builders()
    assert len(begun) == 2


def test_another_threads_error_is_left_for_the_caller_to_meet():
    caller, has_failed = threading.current_thread(), threading.Event()

    def build():
        if threading.current_thread() is not caller:
            has_failed.set()
            raise ValueError
        has_failed.wait(60)

    side_by_side([build] * 3, 2)
    join_builders()


def test_the_process_ends_after_a_build_under_way_and_builds_at_exit():
    printed = script("""
        import atexit, threading, time
        from clarray_ops.runtime.builders import side_by_side

        has_begun = threading.Event()

        def build():
            if threading.current_thread() is threading.main_thread():
                has_begun.wait()
            else:
                has_begun.set()
                time.sleep(0.3)
                print("built")

        atexit.register(side_by_side, [lambda: None] * 2, 2)
        atexit.register(print, "ending")
        side_by_side([build] * 2, 2)
    """)
    assert printed.split() == ["built", "ending"]
