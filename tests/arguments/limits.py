"""Bounds on one call, so that a fault fails its test instead of stopping the machine."""

import contextlib
import re
import signal
import sys
from pathlib import Path
from unittest import mock

from clarray_ops.dispatch.config import stream_for

LARGEST_BUFFER = 2**24  # moderate values can multiply to more; the reference is then not asked
MOST_GROWTH = 2**30  # plenty for a compiler
HEADROOM = 3 * MOST_GROWTH  # the stacks of a driver's threads count too
MOST_SECONDS = 300


class Hang(BaseException):
    """No handler of refusals catches it."""


@contextlib.contextmanager
def limited():
    with (
        mock.patch.object(stream_for(None), "largest_buffer", LARGEST_BUFFER),
        contextlib.ExitStack() as stack,
    ):
        if sys.platform == "linux":
            stack.enter_context(_limited_heap())
            stack.enter_context(_limited_time())
        yield


@contextlib.contextmanager
def _limited_heap():
    """To fill the memory bit by bit is a fault, even though it ends in a MemoryError here."""
    import resource

    before, sizes = resource.getrlimit(resource.RLIMIT_DATA), _sizes()
    limits = [sizes["VmData"] + HEADROOM, *(limit for limit in before if limit != resource.RLIM_INFINITY)]
    resource.setrlimit(resource.RLIMIT_DATA, (min(limits), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
    assert _sizes().get("VmHWM", 0) - sizes.get("VmHWM", 0) < MOST_GROWTH


def _sizes():
    found = re.findall(r"(VmData|VmHWM):\s*(\d+) kB", Path("/proc/self/status").read_text())
    return {name: int(size) * 1024 for name, size in found}


@contextlib.contextmanager
def _limited_time():
    def expire(*_):
        raise Hang

    before = signal.signal(signal.SIGALRM, expire)
    signal.alarm(MOST_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, before)
