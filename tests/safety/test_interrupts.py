"""Ctrl-C, at any moment."""

import itertools
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import modes
from clarray_ops.runtime.streams import stream_of_queue
from tests.api.support import RESIZE, SUM, assert_on_device, images, plain, script, second_queue
from tests.safety.support import held_back

PACKAGE = os.path.dirname(clo.__file__)
STATEFUL = tuple(os.path.join(PACKAGE, part) for part in ("dispatch", "runtime", "errors"))


def is_interrupted(work, moment):
    """Python handles a signal as a function begins and after a built-in one. This picks one such moment."""
    moments = itertools.count()

    def interrupt(frame, event, _):
        code = frame.f_code
        if event in ("call", "c_return") and code.co_filename.startswith(STATEFUL):
            is_closing = event == "call" and code.co_name == "<genexpr>"  # it would be ignored there
            if not is_closing and next(moments) == moment:
                raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


WORK = {
    "a new size": lambda x, k: SUM(x[:, : 1 + k % 40, : 1 + k // 40]),
    "a repeat": lambda x, k: SUM(x),
    "host data": lambda x, k: RESIZE(images()),
    "transfers": lambda x, k: clo.asarray(images())[::-1].get(),
    "explain": lambda x, k: SUM.explain(x),
    "fused": lambda x, k: clo.fuse(lambda x: SUM(x * 2 + 1))(x),
    "a new queue": lambda x, k: SUM(x.with_queue(second_queue())),
}


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_the_library_is_usable_after_an_interrupt_at_any_moment(work):
    a = images((2, 40, 60, 3))
    x = clo.asarray(a)

    def check():
        assert_on_device(SUM(x), SUM.expected(a))
        assert_array_equal(RESIZE(images()), RESIZE.expected(images()))

    work(x, 0)
    with ThreadPoolExecutor(1) as other:
        for moment in itertools.count():
            if not is_interrupted(lambda k=moment: work(x, k + 1), moment):
                break
            other.submit(check).result(100)  # it would wait for a lock that was left held
            check()
            assert modes.current.get() is None
    assert moment > 10


@pytest.mark.parametrize("repeated", [False, True], ids=["first", "repeated"])
def test_an_interrupted_call_is_still_waited_for(repeated):
    """Whatever it has enqueued must not overwrite what another queue writes later."""
    stuck, other = second_queue(), second_queue()
    x, outs = plain(images(), stuck), []
    SUM(x, out=clo.zeros((2, 3), "f4", device=stuck)).fill(7, queue=other).finish()
    with held_back(stuck, other) as gate:
        cl.enqueue_barrier(stuck, wait_for=[gate])
        for moment in itertools.count():
            x.events.clear()  # else each interrupt adds an event, and with it a moment
            out = clo.asarray(np.zeros((2, 3), "f4"), device=stuck)
            if not repeated:
                stream_of_queue(stuck).cache.clear()
            if not is_interrupted(lambda out=out: SUM(x, out=out), moment):
                break
            outs.append(out.with_queue(other).fill(7))
    assert len(outs) > 10
    stuck.finish()
    assert [k for k, out in enumerate(outs) if not (out.get() == 7).all()] == []


def test_real_signals():
    printed = script("""
        import os, random, signal, threading, time
        import numpy as np
        import clarray_ops as clo

        signal.signal(signal.SIGINT, signal.default_int_handler)
        clo.set_config(backend="opencl")
        a = np.random.default_rng(0).integers(0, 256, (2, 300, 400, 3), np.uint8)
        expected = clo.reference.resize(a, (600, 800), layout="NHWC").sum(axis=(1, 2))

        def work(data):
            return clo.asnumpy(clo.sum(clo.resize(data, (600, 800), layout="NHWC"), axis=(1, 2)))

        work(a), work(clo.asarray(a))
        random.seed(0)
        for count in range(1, 31):
            timer = threading.Timer(random.uniform(0, 0.02), os.kill, (os.getpid(), signal.SIGINT))
            try:
                timer.start()
                while timer.is_alive():
                    work(a), work(clo.asarray(a))
                time.sleep(1)
            except KeyboardInterrupt:
                pass
            assert (work(a) == expected).all() and (work(clo.asarray(a)) == expected).all()
        print(count)
    """)
    assert printed.strip() == "30"
