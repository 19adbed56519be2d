"""What several peers do alike, since they lack a call for it or take only 2-D images."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from benchmarks.peers.base import NoSuchCallError, Way
from benchmarks.rows import Case
from benchmarks.work import Resize, Shape, SpaceToBatch, spatial_axes


def as_images(case: Case, work: Resize) -> tuple[Shape, Shape]:
    """The shapes of the input and the result as stacks of images: NHW, or NHWC with channels.

    Planes count as images, and a volume that changes only in depth is one image with a row for each slice.
    """

    def stack(shape: Shape) -> Shape:
        if work.layout == "NCHW":
            return (shape[0] * shape[1], *shape[2:])
        if work.layout == "DHW":
            assert shape[1:] == case.shape[1:]
            return (1, shape[0], shape[1] * shape[2])
        return shape

    return stack(case.shape), stack(case.result_shape)


def whole_factors(case: Case) -> Shape | None:
    """By how much the height and the width of NCHW planes shrink, if both are whole numbers."""
    pairs = list(zip(case.shape[2:], case.result_shape[2:], strict=True))
    return None if any(n % m for n, m in pairs) else tuple(n // m for n, m in pairs)


def block_means(case: Case) -> Way:
    """An area resize of NCHW planes, for arrays like NumPy's."""
    factors = whole_factors(case)
    if factors is None:
        raise NoSuchCallError("it averages only whole blocks of pixels")
    n, c, h, w = case.result_shape
    return lambda a: a.reshape(n, c, h, factors[0], w, factors[1]).mean(axis=(3, 5))


def with_keys_cubic(work: Resize) -> Resize:
    """For a library whose cubic has a=-0.5 and drops the taps outside the image."""
    return replace(work, cubic_a=-0.5, mode="renormalize") if work.method == "cubic" else work


def split_blocks(case: Case, work: SpaceToBatch) -> tuple[Shape, Shape]:
    """A shape that gives the padded input two block axes, and the order of axes that puts them first."""
    if work.layout == "NHWC":
        n, h, w, c = case.shape
        return (n, (h + 1) // 2, 2, (w + 1) // 2, 2, c), (2, 4, 0, 1, 3, 5)
    n, c, h, w = case.shape
    return (n, c, (h + 1) // 2, 2, (w + 1) // 2, 2), (3, 5, 0, 1, 2, 4)


def pad_and_transpose(xp: Any, case: Case, work: SpaceToBatch) -> Way:
    """Space to batch in two passes, for a namespace like NumPy's."""
    widths = [(0, int(letter in "HW")) for letter in work.layout]
    (split, order), shape = split_blocks(case, work), case.result_shape
    return lambda a: xp.pad(a, widths).reshape(split).transpose(order).reshape(shape)


def copy_slices(zeros: Callable[[Shape], Any], case: Case, work: SpaceToBatch) -> Way:
    """Space to batch as one strided copy into zeros for each offset in a block."""
    batch, shape = case.shape[0], case.result_shape
    copies = []
    for k, offsets in enumerate(itertools.product(range(2), repeat=2)):
        source, target = [slice(None)] * 4, [slice(k * batch, (k + 1) * batch), *[slice(None)] * 3]
        for axis, offset in zip(spatial_axes(work.layout), offsets, strict=True):
            source[axis] = slice(offset, None, 2)
            target[axis] = slice((case.shape[axis] - offset + 1) // 2)
        copies.append((tuple(source), tuple(target)))

    def way(a: Any) -> Any:
        result = zeros(shape)
        for source, target in copies:
            result[target] = a[source]
        return result

    return way
