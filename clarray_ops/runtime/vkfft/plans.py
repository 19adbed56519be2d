"""Making VkFFT's plans, and telling those whose tables are wrong."""

from __future__ import annotations

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from clarray_ops.core.dft import Dft, is_smooth
from clarray_ops.core.layout import Layout
from clarray_ops.errors import UnsupportedError
from clarray_ops.progress import compiling
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.devices import describe, is_nvidia

MOST_INDEXED = 2**32  # elements of the buffer that a plan keeps, which its kernels count in 32 bits
TABLE_ELEMENTS = 8  # at most, for each point along an axis: the twiddles, and Bluestein's three sequences
NVIDIA_GROUP_SIZE = 512  # measured on an H100; other devices get VkFFT's own choice
MOST_ATTEMPTS = 32  # on a busy CPU, every third may fail
MOST_ERROR = 64  # epsilons, in the root mean square; a sound plan has a few


def plan_class() -> Any:
    try:
        return importlib.import_module("pyvkfft.opencl").VkFFTApp
    except (ImportError, OSError) as error:
        raise UnsupportedError(
            "FFTs on a device need pyvkfft: install clarray-ops[fft], which compiles it with g++ and the "
            f"OpenCL headers, or conda-forge's pyvkfft ({error})"
        ) from None


class Plan:
    """It serves both directions. It has a buffer of its own, so its launches must follow each other."""

    def __init__(self, context: cl.Context, queue: cl.CommandQueue, dft: Dft) -> None:
        device, make, self._sides = queue.device, plan_class(), (dft.signal, dft.spectrum)
        # pyvkfft builds for the first device of the queue's context.
        own = SimpleNamespace(devices=[device], int_ptr=context.int_ptr, kept=context)
        self._queue = SimpleNamespace(context=own, device=device, int_ptr=queue.int_ptr)
        count("builds")
        try:
            # Without tables it takes the device's rough sines. Only the "callback" version pairs no rows.
            self._app = make(
                dft.shape, dft.signal.dtype, self._queue, inplace=False, norm=int(dft.divides), r2c=dft.real,
                axes=dft.axes, useLUT=1, forceCallbackVersionRealTransforms=int(not dft.paired),
                aimThreads=NVIDIA_GROUP_SIZE if is_nvidia(device) else -1,
            )  # fmt: skip
        except RuntimeError as error:
            if "ALLOC" in str(error):
                raise MemoryError(str(error)) from None
            raise UnsupportedError(f"VkFFT has no plan for it on {describe(device)} ({error})") from None
        kept = int(self._app.tmp_buffer_nbytes)
        if kept >= MOST_INDEXED * dft.dtype.itemsize:
            raise UnsupportedError(f"VkFFT cannot address the {kept:,} bytes that these lengths need")
        self.nbytes = kept + TABLE_ELEMENTS * dft.dtype.itemsize * sum([dft.shape[k] for k in dft.axes])

    def enqueue(self, queue: cl.CommandQueue, source: Any, target: Any, inverse: bool) -> None:
        """Between the starts of two buffers."""
        self._queue.int_ptr = queue.int_ptr
        sides = zip((source, target), self._sides[:: -1 if inverse else 1], strict=True)
        arrays = [
            SimpleNamespace(data=x, shape=own.shape, dtype=own.dtype, size=own.size) for x, own in sides
        ]
        (self._app.ifft if inverse else self._app.fft)(*arrays, self._queue)


def checked_plan(stream: Any, dft: Dft) -> Plan:
    """For a length that is not smooth, VkFFT uploads a table on one queue and transforms it on another.

    It does not wait in between, so the plan may be wrong for good. Such a plan is therefore tried on known
    data until one is right: on a queue of its own, since the stream's may be waiting for the caller.
    """
    rough = [axis for axis in dft.axes if not is_smooth(dft.shape[axis])]
    queue = cl.CommandQueue(stream.context, stream.device) if rough else stream.queue
    for _ in range(MOST_ATTEMPTS):
        with compiling.waiting():
            plan = Plan(stream.context, queue, dft)
        if all(_is_right(stream, queue, plan, dft, axis) for axis in rough):
            return plan
    raise UnsupportedError(f"VkFFT transforms shape {dft.shape} wrongly on {describe(stream.device)}")


def _is_right(stream: Any, queue: cl.CommandQueue, plan: Plan, dft: Dft, axis: int) -> bool:
    """On one line of noise among zeros, there and back."""
    signal, spectrum = stream.pool(dft.signal.nbytes), stream.pool(dft.spectrum.nbytes)
    noise = np.random.default_rng(0).standard_normal(dft.shape[axis])
    line, bins = noise.astype(dft.signal.dtype), np.empty(dft.spectrum.shape[axis], dft.dtype)
    cl.enqueue_fill_buffer(queue, signal, np.zeros(1, np.float32), 0, dft.signal.nbytes)
    cl.enqueue_copy(queue, signal, line, **_along(dft.signal, axis))
    plan.enqueue(queue, signal, spectrum, inverse=False)
    cl.enqueue_copy(queue, bins, spectrum, **_along(dft.spectrum, axis))
    plan.enqueue(queue, spectrum, signal, inverse=True)
    cl.enqueue_copy(queue, line, signal, **_along(dft.signal, axis))
    gain = 1.0 if dft.divides else np.prod([dft.shape[k] for k in dft.axes], dtype=float)
    return _is_close(bins, np.fft.fft(noise)[: bins.size]) and _is_close(line, gain * noise)


def _along(layout: Layout, axis: int) -> dict[str, Any]:
    """The keywords of a copy of the first line along that axis."""
    size, n, stride = layout.dtype.itemsize, layout.shape[axis], layout.strides[axis]
    if stride == size:
        return {}
    corners = dict.fromkeys(("buffer_origin", "host_origin"), (0, 0))
    return {**corners, "region": (size, n), "buffer_pitches": (stride,), "host_pitches": (size,)}


def _is_close(found: NDArray[Any], exact: NDArray[Any]) -> bool:
    with np.errstate(all="ignore"):
        bound = MOST_ERROR * float(np.finfo(found.dtype).eps) * np.linalg.norm(exact)
        return bool(np.linalg.norm(found - exact) <= bound)
