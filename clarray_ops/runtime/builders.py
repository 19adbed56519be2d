"""Building several programs side by side."""

from __future__ import annotations

import contextlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable

import pyopencl as cl

from clarray_ops.runtime.devices import compute_capability

MOST_BUILDERS = 4


def builders_for(device: cl.Device) -> int:
    """How many threads may build at once.

    NVIDIA's driver overlaps the second halves of builds. Intel's CPU runtime overlaps only the parsing, and
    first spends as long as a build on each new thread. No other driver has been tried.
    """
    return min(MOST_BUILDERS, os.cpu_count() or 1) if compute_capability(device) else 1


def side_by_side(builds: Iterable[Callable[[], object]], builders: int) -> None:
    """The caller is one of the builders. It hears only of its own errors, and meets the others' when it asks.

    After an error or Ctrl-C each thread ends with the build that it has begun. No thread is a daemon, so the
    interpreter waits for that before it ends.
    """
    waiting = deque(builds)

    def serve() -> None:
        while True:
            try:
                build = waiting.popleft()
            except IndexError:
                return
            build()

    def assist() -> None:
        with contextlib.suppress(Exception):
            serve()

    try:
        with contextlib.suppress(RuntimeError):  # there are no threads to be had, as at exit
            for _ in range(min(builders, len(waiting)) - 1):
                threading.Thread(target=assist, name="clarray_ops builder", daemon=False).start()
        serve()
    finally:
        waiting.clear()
