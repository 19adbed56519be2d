"""OpenCL does not survive a fork: the child has the driver's state, but none of its threads."""

from __future__ import annotations

import ctypes
import functools
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.runtime.pending import is_finished

IDLE_SECONDS = 2  # a CPU device whose process is idle for so long has no threads ...
IDLE_SHARE = 0.1  # ... where idle is using less than this much of a core
POLL_SECONDS = 0.001

is_forked = False


class ForkError(RuntimeError):
    """This process cannot use OpenCL."""


def check_process() -> None:
    if is_forked:
        raise ForkError(
            "OpenCL cannot be used in a process that was forked after its parent opened a device; start "
            "processes with multiprocessing.get_context('spawn')"
        )


def mark_forked(inherited: list[Any]) -> None:
    """The child must never release those objects, even as it exits: on NVIDIA that ruins its parent's."""
    global is_forked
    is_forked = True
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def check_platform(platform: cl.Platform) -> None:
    """A parent may have opened a GPU without the library. NVIDIA's driver then answers no query."""
    try:
        platform.get_info(cl.platform_info.NAME)
    except cl.Error:
        mark_forked([platform])
    check_process()


@functools.cache
def check_driver(device: cl.Device) -> None:
    """If a parent opened a CPU device without the library, only a command can tell, by never ending."""
    check_platform(device.platform)
    if device.type & cl.device_type.CPU:
        context = cl.Context([device])
        queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 1)
        inherited: list[Any] = [context, queue, buffer]

        def read() -> None:
            inherited.append(
                event := cl.enqueue_copy(queue, np.zeros(1, np.uint8), buffer, is_blocking=False)
            )
            queue.flush()
            while not (is_forked or is_finished(event)):
                time.sleep(POLL_SECONDS)

        if not _ends(read):
            mark_forked(inherited)
    check_process()


def _ends(work: Callable[[], None]) -> bool:
    """In a thread, since even to enqueue blocks if the fork came while the driver held a lock."""
    thread = threading.Thread(target=work, name="clarray_ops probe", daemon=True)
    thread.start()
    while True:
        used = time.process_time()
        thread.join(IDLE_SECONDS)
        if not thread.is_alive() or time.process_time() - used < IDLE_SHARE * IDLE_SECONDS:
            return not thread.is_alive()
