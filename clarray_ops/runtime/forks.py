"""OpenCL does not survive a fork: the child has the driver's state, but none of its threads."""

from __future__ import annotations

import ctypes
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.runtime.pending import is_finished

FORKED_WITHOUT_EXEC = 0x40  # among the flags of a Linux process
IDLE_SECONDS = 2  # a CPU device whose process is idle for so long has no threads ...
IDLE_SHARE = 0.1  # ... where idle is using less than this much of a core
POLL_SECONDS = 0.005

is_spoilt = False


def check_process() -> None:
    if is_spoilt:
        raise RuntimeError(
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
    if _is_forked():
        try:
            platform.get_info(cl.platform_info.NAME)
        except cl.Error:
            spoil([platform])
    check_process()


def check_driver(context: cl.Context, device: cl.Device) -> None:
    """If the parent opened a CPU device, only a command can tell, by never ending."""
    if not _is_forked():
        return
    try:
        check_platform(device.platform)
        if device.type & cl.device_type.CPU:
            queue, buffer = cl.CommandQueue(context, device), cl.Buffer(context, cl.mem_flags.READ_WRITE, 1)
            event = cl.enqueue_fill_buffer(queue, buffer, np.zeros(1, np.uint8), 0, 1)
            queue.flush()
            if not _ends(event):
                spoil([queue, buffer, event])
    except cl.Error:
        spoil([context])
    check_process()


def _is_forked() -> bool:
    try:
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    except (OSError, IndexError):
        return False
    return bool(int(flags) & FORKED_WITHOUT_EXEC)


def _ends(event: cl.Event) -> bool:
    while True:
        deadline, used = time.monotonic() + IDLE_SECONDS, time.process_time()
        while time.monotonic() < deadline:
            if is_finished(event):
                return True
            time.sleep(POLL_SECONDS)
        if time.process_time() - used < IDLE_SHARE * IDLE_SECONDS:
            return is_finished(event)
