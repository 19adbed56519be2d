"""New buffers of a CPU device, with a large host array's values.

A driver's own copy takes one thread, and a fault for every small page, which costs several times the copy.
"""

from __future__ import annotations

from typing import Any

import pyopencl as cl
from numpy.typing import NDArray

from clarray_ops.core.elements import BYTE
from clarray_ops.runtime.compiler import Compiler
from clarray_ops.runtime.copiers import HostCopy, start_copiers
from clarray_ops.runtime.host_memory import ask_for_huge_pages
from clarray_ops.runtime.pinned import parts_of


def filled_buffer(compiler: Compiler, host: NDArray[Any]) -> cl.Buffer:
    """With the elements of any view, in C order. It is mapped on a queue that runs nothing else."""
    context, tuning, flags = compiler.context, compiler.profile.tuning, cl.mem_flags
    queue = cl.CommandQueue(context, compiler.device)
    buffer = cl.Buffer(context, flags.READ_WRITE | flags.ALLOC_HOST_PTR, host.nbytes)
    mapped: Any = cl.enqueue_map_buffer(queue, buffer, cl.map_flags.WRITE, 0, (host.nbytes,), BYTE)[0]
    ask_for_huge_pages(mapped.ctypes.data, host.nbytes)
    start_copiers(tuning.copy_threads)
    copies, start = [], 0
    try:
        for part in parts_of(host, tuning.pinned_block_bytes):
            target = mapped[start : start + part.nbytes].view(host.dtype).reshape(part.shape)
            copies.append(HostCopy(target, part))
            copies[-1].start()
            start += part.nbytes
        for copy in reversed(copies):  # the last is the one that no thread may have begun
            copy.finish()
    finally:
        for copy in copies:
            copy.cancel()
        mapped.base.release(queue).wait()
    return buffer
