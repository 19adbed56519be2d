"""OpenCL does not survive a fork: the child has the driver's state, but none of its threads."""

from __future__ import annotations

import ctypes
import functools
import time
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.runtime.pending import is_finished

IDLE_SECONDS = 2  # a CPU device whose process is idle for so long has no threads ...
IDLE_SHARE = 0.1  # ... where idle is using less than this much of a core
POLL_SECONDS = 0.001

is_spoilt = False


class ForkError(RuntimeError):
    """This process cannot use OpenCL."""


def check_process() -> None:
    if is_spoilt:
        raise ForkError(
            "OpenCL cannot be used in a process that was forked after its parent opened a device; start "
            "processes with multiprocessing.get_context('spawn')"
        )


def spoil(inherited: list[Any]) -> None:
    """The child must never release those objects, even as it exits: on NVIDIA that ruins its parent's."""
    global is_spoilt
    is_spoilt = True
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def check_platform(platform: cl.Platform) -> None:
    """A parent may have opened a GPU without the library. NVIDIA's driver then answers no query."""
    try:
        platform.get_info(cl.platform_info.NAME)
    except cl.Error:
        spoil([platform])
    check_process()


@functools.cache
def check_driver(device: cl.Device) -> None:
    """If a parent opened a CPU device without the library, only a command can tell, by never ending."""
    check_platform(device.platform)
    if device.type & cl.device_type.CPU:
        context = cl.Context([device])
        queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 1)
        event = cl.enqueue_fill_buffer(queue, buffer, np.zeros(1, np.uint8), 0, 1)
        queue.flush()
        if not _ends(event):
            spoil([context, queue, buffer, event])
    check_process()


def _ends(event: cl.Event) -> bool:
    deadline, used = time.monotonic() + IDLE_SECONDS, time.process_time()
    while not is_finished(event):
        if time.monotonic() > deadline:
            if time.process_time() - used < IDLE_SHARE * IDLE_SECONDS:
                return False
            deadline, used = time.monotonic() + IDLE_SECONDS, time.process_time()
        time.sleep(POLL_SECONDS)
    return True
