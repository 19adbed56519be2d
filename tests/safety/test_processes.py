"""Cold caches, forks and exits. Each test has interpreters of its own."""

import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import clarray_ops as clo
from clarray_ops.runtime.devices import describe
from tests.api.support import script
from tests.safety.support import caches_in

PRELUDE = """
import os, signal, sys, warnings
import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import clarray_ops as clo
from tests.api.support import HEADLINE, RESIZE, SUM, assert_on_device, images

warnings.simplefilter("error")
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
clo.set_config(backend="opencl")

def in_child(work):
    sys.stdout.flush()
    if os.fork() == 0:
        signal.alarm(100)
        try:
            print(work(), flush=True)
        except RuntimeError as error:
            print(error, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0, "the child hung or crashed"
"""


def run(source, **environment):
    return script(PRELUDE + textwrap.dedent(source), **environment)


def test_processes_share_a_cold_cache(tmp_path):
    def work(_):
        source = """
            for call in (RESIZE, SUM):
                assert_on_device(call(clo.asarray(images())), call.expected(images()))
            print("right")
        """
        return run(source, **caches_in(tmp_path)).strip()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == ["right"] * 4
    assert work("from what they stored") == "right"


def test_a_forked_child_gets_an_error_and_its_parent_goes_on():
    printed = run("""
        x = clo.asarray([1, 2])
        clo.sum(x).finish()
        for work in (lambda: clo.sum(x), x.get, lambda: clo.zeros(3), lambda: clo.sum([1, 2])):
            in_child(work)
        with clo.config_context(backend="numpy"):
            in_child(lambda: (clo.free_memory(), clo.stats(), clo.sum([1, 2]))[-1])
        print(clo.sum(x))
    """).splitlines()
    assert ["spawn" in line for line in printed[:4]] == [True] * 4
    assert printed[4:] == ["3", "3"]


def test_a_forked_pool_gives_its_parent_the_error():
    printed = run("""
        import multiprocessing

        def passed_on(a):
            return {'given': [a], 'inherited': x}

        x = clo.asarray([1, -2])
        with multiprocessing.get_context("fork").Pool(1) as pool:
            for work in (abs, clo.sum, clo.asnumpy, np.copy, str, clo.Array.tolist, clo.asarray, passed_on):
                try:
                    pool.map_async(work, [x]).get(100)
                except Exception as error:
                    print(repr(error))
            print(pool.map(len, [x]), abs(x))
    """).splitlines()
    assert ["spawn" in line for line in printed[:-1]] == [True] * 8
    assert printed[-1] == "[2] [1 2]"


def test_a_forked_child_does_not_wait_for_its_parents_work():
    printed = run("""
        x = clo.asarray([1, 2])
        gate = cl.UserEvent(x.context)
        x.add_event(gate)
        for work in (x.finish, x.map_to_host, x.get_async, x.tolist, lambda: x.add_event(gate)):
            in_child(work)
        gate.set_status(cl.command_execution_status.COMPLETE)
    """).splitlines()
    assert ["spawn" in line for line in printed] == [True] * 5


def test_a_fork_while_another_thread_holds_a_lock():
    printed = run("""
        from clarray_ops.runtime import streams, pending

        x = clo.asarray([1, 2])
        with streams._streams._lock, streams._opening, pending.launching:
            in_child(lambda: clo.sum(x))
    """)
    assert "spawn" in printed


def test_a_child_does_not_hang_if_only_pyopencl_had_opened_the_device():
    """Some drivers survive that, and others cannot."""
    printed = run(f"""
        from clarray_ops.runtime.devices import describe

        everything = [d for platform in cl.get_platforms() for d in platform.get_devices()]
        context = cl.Context([d for d in everything if describe(d) == {default_device()!r}][:1])
        x = cla.to_device(cl.CommandQueue(context), np.arange(5))
        in_child(lambda: clo.sum(x))
        in_child(lambda: clo.sum(clo.arange(5)))
    """).splitlines()
    assert [line == "10" or "spawn" in line for line in printed] == [True, True]


def test_a_child_that_is_forked_first_opens_its_own_device():
    assert run("in_child(lambda: clo.sum(clo.arange(5))); print(clo.sum(clo.arange(6)))").split() == [
        "10",
        "15",
    ]


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "sys.exit(0)",
        "for _ in range(40): clo.empty(1, device=cl.CommandQueue(queue.context))\ndel x",
    ],
    ids=["falls off the end", "exits", "has forgotten the queue"],
)
def test_exiting_with_cold_kernels_queued_is_clean(ending, tmp_path):
    source = """
        os.dup2(1, 2)
        queue = cl.CommandQueue(clo.get_queue().context)
        x = clo.resize(clo.asarray(np.ones((500, 500), "f4"), device=queue), (3000, 3000))
        print(x.shape, flush=True)
    """
    assert run(textwrap.dedent(source) + ending, **caches_in(tmp_path)).strip() == "(3000, 3000)"


def test_exiting_does_not_wait_for_a_user_event_that_no_work_needs():
    """It is completed after the exit handlers, because NVIDIA's driver itself waits for it later."""
    source = """
        import atexit

        signal.alarm(100)
        x = clo.asarray([1, 2])
        x.add_event(gate := cl.UserEvent(x.context))
        atexit._run_exitfuncs()
        gate.set_status(cl.command_execution_status.COMPLETE)
        print("done")
    """
    assert run(source).strip() == "done"


def default_device():
    return describe(clo.get_queue().device)
