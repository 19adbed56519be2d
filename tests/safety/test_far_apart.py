"""Every variant on a few elements that lie gigabytes apart, so that a CPU can check a GPU's offsets too."""

import numpy as np
import pyopencl.array as cla
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import images
from tests.kernels.machines import forced

pytestmark = pytest.mark.large

SPAN = 2**32 + 2**28  # elements from the first to the last
COLOUR, WIDE, GREY = (3, 24, 48, 3), (3, 24, 10, 32), (3, 32, 80, 1)


def resizing(*size, **keywords):
    """The weights are quarters or integers, so the result is exact."""
    return lambda xp, a, **out: xp.resize(a, size, axes=(1, 2), **keywords, **out)


def reducing(name, axis):
    return lambda xp, a, **out: getattr(xp, name)(a, axis=axis, **out)


def to_batch(xp, a, **out):
    return xp.space_to_batch_nd(a, (2, 2), [(1, 1), (0, 2)], **out)


def turning(xp, a, out=None):
    if out is None:
        return a.swapaxes(1, 2)
    out[...] = a.swapaxes(1, 2)
    return out


def subtracting(xp, a, **out):
    return xp.subtract(a, a[::-1], **out)


def taking(xp, a, **out):
    return xp.take(a, [2, 0, 1, 2], axis=0, **out)


def assigning(xp, a, out=None):
    out = np.empty_like(a) if out is None else out
    out[[2, 0, 1]] = a
    return out


def scanning(axis):
    return lambda xp, a, **out: xp.cumsum(a, axis, np.uint8, **out)


def sorting(axis):
    def work(xp, a, out=None):
        if out is None:
            return xp.sort(a, axis)
        out[...] = a
        out.sort(axis)
        return out

    return work


def selecting(xp, a, out=None):
    values = xp.top_k(a, 2, axis=1).values
    return values if out is None else np.copyto(out, values)


def multiplying(xp, a, **out):
    return xp.matmul(a[..., 0], a[..., 0].swapaxes(1, 2), **out)


def imaging(name, *args, **keywords):
    return lambda xp, a, out=None: getattr(xp.ndimage, name)(a, *args, output=out, **keywords)


BOTH = [
    ("weighted", GREY, imaging("correlate", np.ones((2, 3, 3, 1)))),
    ("chords", COLOUR, imaging("minimum_filter", (2, 2, 2, 1))), ("bits", GREY, imaging("binary_erosion")),
    ("slide", WIDE, imaging("uniform_filter1d", 9, 1)), ("sweep", GREY, imaging("maximum_filter1d", 9, 2)),
    ("walk", GREY, imaging("median_filter", (2, 3, 3, 1))),
    (None, COLOUR, imaging("shift", (1, 2, -3, 0), order=0)),
    ("vectors", COLOUR, subtracting), ("general", COLOUR, subtracting), (None, COLOUR, taking),
    (None, COLOUR, assigning), ("lines", COLOUR, scanning(0)), ("lines", COLOUR, scanning(1)),
    ("direct", WIDE, resizing(48, 5)), ("general", COLOUR, resizing(48, 24)),
    ("bands", COLOUR, resizing(24, 31, compat="pillow")),
    ("row", GREY, reducing("max", 2)), ("row", GREY, reducing("argmax", None)),
    ("column", WIDE, reducing("max", 0)), ("column", WIDE, reducing("argmax", 1)),
    ("narrow column", COLOUR, reducing("sum", (1, 2))), ("short row", COLOUR, reducing("max", 3)),
    ("general", COLOUR, reducing("sum", (0, 2))), (None, GREY, sorting(0)), (None, GREY, sorting(1)),
]  # fmt: skip
OWN = {
    "gpu": [
        ("words", COLOUR, to_batch), ("packs", COLOUR, to_batch), ("tiles", GREY, turning),
        ("packs", COLOUR, resizing(31, 77, method="nearest")), ("tiles", COLOUR, resizing(12, 96)),
        ("columns", COLOUR, resizing(48, 96)), ("tiles", GREY, scanning(2)), ("sieve", GREY, selecting),
        ("tiles", GREY, multiplying), ("dots", GREY, multiplying),
    ],
    "cpu": [
        ("runs", COLOUR, to_batch), ("lines", COLOUR, to_batch), ("turns", GREY, turning),
        ("lines", COLOUR, resizing(31, 77, method="nearest")), ("lines", COLOUR, resizing(12, 96)),
        ("rings", COLOUR, resizing(48, 96)), ("heap", GREY, selecting), ("panels", GREY, multiplying),
        ("strips", GREY, multiplying),
    ],
}  # fmt: skip


def spread(memory, values, axis):
    """The values, with that axis stretched over the whole buffer. Only their own pages are used."""
    order = [k for k in range(values.ndim) if k != axis]
    strides = list(np.empty([values.shape[k] for k in order], values.dtype).strides)
    step = 0 if values.ndim == 0 else SPAN // max(values.shape[axis] - 1, 1) // 256 * 256
    strides = tuple([*strides[:axis], step, *strides[axis:]][: values.ndim])
    view = cla.Array(
        memory.queue, values.shape, values.dtype, data=memory.base_data, strides=strides, events=memory.events
    )
    for k, part in enumerate(np.moveaxis(values, axis, 0) if values.ndim else [values]):
        start = memory[k * step :][: part.nbytes]
        start.set(np.ascontiguousarray(part).reshape(-1).view(np.uint8))
    return view


@pytest.mark.parametrize("axis", [0, 1], ids=["images", "rows"])
@pytest.mark.parametrize("kind", OWN)
def test_offsets_beyond_32_bits(kind, axis):
    clo.free_memory()
    inputs, results = (clo.empty(SPAN + 2**20, np.uint8) for _ in range(2))
    for seed, (variant, shape, work) in enumerate([*BOTH, *OWN[kind]]):
        host = images(shape, np.uint8, seed)
        expected = np.asarray(work(reference, host))
        a = clo.asarray(spread(inputs, host, axis))
        out = clo.asarray(spread(results, ~expected, min(axis, max(expected.ndim - 1, 0))))
        with forced(kind, variant):
            work(clo, a, out=out)
        assert_array_equal(out.get(), expected, f"case {seed}: {variant}", strict=True)
    del inputs, results, a, out
    clo.free_memory()
