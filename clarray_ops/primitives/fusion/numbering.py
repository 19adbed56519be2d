"""The elements of an array that is never made, in any order that its kernel may like."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from clarray_ops.core.layout import Axis, Layout, Space, packed_strides
from clarray_ops.errors import UnsupportedError


class Numbering(NamedTuple):
    layout: Layout
    space: Space  # whose first form is the flat index
    pieces: dict[int, list[Axis]] | None  # for each axis longer than 1, those of the space that make it up

    @classmethod
    def of(cls, layout: Layout, space: Space) -> Numbering:
        """The first form of `space` is the flat index, and must take each once."""
        sizes = [axis.size for axis in reversed(space.axes)]
        steps = tuple([axis.strides[0] for axis in reversed(space.axes)])
        if space.size != layout.size or space.origin[0] or steps != packed_strides(sizes):
            raise UnsupportedError("the formula does not take each resampled element once")
        return cls(layout, space, _pieces(layout, list(space.axes)))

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
