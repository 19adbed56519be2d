"""Gives a transform the form that VkFFT takes: packed, in its own dtype, and real along the last axis."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from clarray_ops.arguments.common import DType, Shape, real_dtype
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.fourier import Transform
from clarray_ops.core.dft import Dft, is_smooth
from clarray_ops.core.layout import Layout
from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.map.formulas import compute

MOST_POINTS = 2**31 - 1  # pyvkfft counts them in a C int
MOST_AXES = 3  # of one plan; with the axes between them, VkFFT has room for no more


def plan(schedule: Schedule, request: Transform, source: View, target: View) -> None:
    full, last = request.full_shape, request.axes[-1]
    if math.prod(full) > MOST_POINTS:
        raise UnsupportedError(f"VkFFT takes at most {MOST_POINTS:,} elements in one call")
    order = [axis for axis in axes_by_stride(target.layout) if not (request.halved and axis == last)]
    order += [last] * request.halved
    source, target = _permuted(source, order), _permuted(target, order)
    shape, axes = tuple([full[axis] for axis in order]), sorted(map(order.index, request.axes))
    taken = request.spectrum_shape if request.inverse else full
    taken = tuple([taken[axis] for axis in order])
    source = schedule.part(source, tuple(map(min, source.layout.shape, taken)), source.layout.strides, 0)

    dfts = _dfts(request, shape, axes)
    if not dfts or not source.layout.size:
        _fill(schedule, source, target)
        return
    dtype = (dfts[0].spectrum if request.inverse else dfts[0].signal).dtype
    is_consumed = dfts[0].real and request.inverse
    if is_consumed or not _is_ready(source.layout, taken, dtype):
        given, source = source, schedule.scratch(taken, dtype)
        _fill(schedule, given, source)

    for dft in dfts:
        own, _, dtype, *_ = dft.signal if dft.inverse else dft.spectrum
        is_last = dft is dfts[-1]
        is_direct = is_last and _is_ready(target.layout, target.layout.shape, dtype)
        result = target if is_direct else schedule.scratch(target.layout.shape if is_last else own, dtype)
        if dft.real and dft.inverse:
            _make_hermitian(schedule, source, dft)
        variant = "complex" if not dft.real else "complex to real" if dft.inverse else "real to complex"
        schedule.launches.append(Launch("vkfft", variant, 1, 1, False, {}, {}, (), (source, result), dft=dft))
        source = result
    if source is not target:
        transfer(schedule, source, target)


def _permuted(view: View, order: Sequence[int]) -> View:
    shape, strides = (tuple([x[axis] for axis in order]) for x in view.layout[:2])
    return View(view.slot, view.layout._replace(shape=shape, strides=strides))


def _is_ready(layout: Layout, shape: Shape, dtype: DType) -> bool:
    """A misaligned view has an offset, for which it would be copied anyway."""
    return (layout.shape, layout.dtype) == (shape, dtype) and layout.c_contiguous and not layout.misalignment


def _dfts(request: Transform, shape: Shape, axes: Sequence[int]) -> list[Dft]:
    """In their order. The real one of an inverse is apart, since VkFFT would overwrite its input."""
    dtype = np.result_type(request.dtype, 1j)
    kept = [axis for axis, n in enumerate(shape) if n > 1]
    real = request.halved and shape[-1] > 1
    shape, axes = tuple([shape[axis] for axis in kept]), [kept.index(k) for k in axes if k in kept]
    plain = Dft(shape, (), dtype, request.inverse, request.divides or not request.inverse)
    is_apart = real and request.inverse
    groups = _grouped(shape, axes[:-1]) if is_apart else _grouped(shape, axes)
    if not real:
        return [plain._replace(axes=group) for group in groups]
    # Paired rows share their NaNs and their rounding errors, so they must be parts of one transform.
    first, others = ((axes[-1],), groups) if is_apart else (groups[0], groups[1:])
    has_rows = len(shape) - 2 in axes and (len(shape) - 2 in first or shape[-2] % 2 == 0)
    halved = plain._replace(axes=first, real=True, paired=has_rows or len(axes) == len(shape))
    rest = [plain._replace(shape=halved.spectrum.shape, axes=group) for group in others]
    return [*rest, halved] if request.inverse else [halved, *rest]


def _grouped(shape: Shape, axes: Sequence[int]) -> list[Shape]:
    """The axes of each plan, from the last on. A length that is not smooth can spoil a plan; none has two."""
    groups: list[Shape] = []
    for axis in reversed(axes):
        joined = (axis, *groups[-1]) if groups else ()
        if 0 < len(joined) <= MOST_AXES and sum([not is_smooth(shape[k]) for k in joined]) < 2:
            groups[-1] = joined
        else:
            groups.append((axis,))
    return groups


def _fill(schedule: Schedule, source: View, target: View) -> None:
    """With the source in its first corner, and zeros around."""
    strides, corner = target.layout.strides, list(target.layout.shape)
    for axis, n in enumerate(source.layout.shape):
        margin, corner[axis] = (*corner[:axis], corner[axis] - n, *corner[axis + 1 :]), n
        if 0 not in margin:
            _clear(schedule, schedule.part(target, margin, strides, n * strides[axis]))
    if source.layout.size:
        transfer(schedule, source, schedule.part(target, source.layout.shape, strides, 0))


def _clear(schedule: Schedule, view: View) -> None:
    compute(schedule, constant(0, view.layout.dtype), view)


def _make_hermitian(schedule: Schedule, spectrum: View, dft: Dft) -> None:
    """NumPy ignores the imaginary parts of the zero and the Nyquist frequency, and VkFFT does not."""
    n, size = dft.shape[-1], dft.dtype.itemsize
    parts = View(spectrum.slot, spectrum.layout._replace(dtype=real_dtype(dft.dtype)))
    shape, strides = (dft.signal.size // n, 2 - n % 2), ((n // 2 + 1) * size, n // 2 * size)
    _clear(schedule, schedule.part(parts, shape, strides, size // 2))
