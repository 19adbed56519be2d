"""The elements of an array that is never made, in any order that its kernel may like."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from clarray_ops.core.layout import Axis, Layout, Space, packed_strides
from clarray_ops.core.ordering import axes_by_stride
from clarray_ops.errors import UnsupportedError


class Numbering(NamedTuple):
    layout: Layout
    space: Space  # whose first form is the flat index
    pieces: dict[int, list[Axis]] | None  # for each axis longer than 1, those of the space that make it up

    @classmethod
    def of(cls, layout: Layout, space: Space) -> tuple[Numbering, list[range]]:
        """For the crop of `layout` that the first form of `space` takes, and that crop along each axis."""
        kept = _crop(layout, space)
        order = axes_by_stride(layout)
        strides = dict(
            zip(order, packed_strides([len(kept[k]) for k in order], layout.dtype.itemsize), strict=True)
        )
        layout = Layout(tuple(map(len, kept)), tuple([strides[k] for k in range(len(kept))]), layout.dtype)
        steps = packed_strides([axis.size for axis in reversed(space.axes)])[::-1]
        axes = [Axis(size, (step, *forms[1:])) for (size, forms), step in zip(space.axes, steps, strict=True)]
        space = Space.of(axes, (0, *space.origin[1:])).in_memory_order()
        return cls(layout, space, _pieces(layout, list(space.axes))), kept

    def stride(self, axis: int, form: int) -> int:
        assert self.pieces is not None
        return self.pieces[axis][0].strides[form]

    def ordered(self, key: Callable[[int], float]) -> Numbering | None:
        """With the axes sorted, fastest first. None if the space cuts across them."""
        if self.pieces is None:
            return None
        shape, strides, stride = self.layout.shape, list(self.layout.strides), self.layout.dtype.itemsize
        pieces = {axis: self.pieces[axis] for axis in sorted(self.pieces, key=key)}
        for axis in pieces:
            strides[axis], stride = stride, stride * shape[axis]
        turned = Numbering(self.layout._replace(strides=tuple(strides)), self.space, pieces)
        return turned._replace(space=turned.without(()))

    def without(self, axes: Collection[int]) -> Space:
        assert self.pieces is not None
        kept = [piece for axis, pieces in self.pieces.items() if axis not in axes for piece in pieces]
        return Space(tuple(kept), self.space.origin)


def _crop(layout: Layout, space: Space) -> list[range]:
    rest, kept = [(size, strides[0]) for size, strides in space.axes], [range(1)] * len(layout.shape)
    for axis in reversed(axes_by_stride(layout)):
        n, unit = layout.shape[axis], layout.steps[axis]
        if n == 1:
            continue
        start, count = space.origin[0] // unit % n, 1
        step = max(1, rest[0][1] // unit) if rest else 1
        # A reshape may have cut the axis into several, or joined it to the next.
        while rest and rest[0][1] == count * step * unit < n * unit:
            size, stride = rest[0]
            taken = min(size, len(range(start, n, step)) // count)
            if taken == 1 or size % taken:
                break
            rest[:1] = [(size // taken, stride * taken)] * (size > taken)
            count *= taken
        kept[axis] = range(start, start + (count - 1) * step + 1, step if count > 1 else 1)
    if rest:
        raise UnsupportedError("the formula does not take a crop of the resampled array")
    return kept


def _pieces(layout: Layout, rest: list[Axis]) -> dict[int, list[Axis]] | None:
    found: dict[int, list[Axis]] = {}
    for axis in sorted(range(len(layout.shape)), key=layout.strides.__getitem__):
        left = layout.shape[axis]
        while left > 1:
            piece = rest.pop(0)
            if max(left, piece.size) % min(left, piece.size):
                return None
            if piece.size > left:
                rest.insert(0, piece.every(left, piece.size // left))
                piece = piece.every(1, left)
            found.setdefault(axis, []).append(piece)
            left //= piece.size
    return found
