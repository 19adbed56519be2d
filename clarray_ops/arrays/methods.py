"""ndarray's methods and attributes. Most are a function of the same name."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from clarray_ops.arguments.common import integers
from clarray_ops.arrays.flags import Flags
from clarray_ops.arrays.flat import Flat
from clarray_ops.dispatch.device import download, read_item
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.operands import writable
from clarray_ops.dispatch.views import viewed
from clarray_ops.errors import named
from clarray_ops.hints import Array
from clarray_ops.ops import (
    elementwise,
    masking,
    products,
    reductions,
    scans,
    selection,
    shapes,
    sorting,
    statistics,
    tiling,
    ufuncs,
)
from clarray_ops.ops.assignment import assign
from clarray_ops.runtime.arrays import ArrayBase, view_with


def _by_numpy(name: str) -> Callable[..., Any]:
    def on_host(a: Any, /, *args: Any, **keywords: Any) -> Any:
        return getattr(np.asarray(a), name)(*args, **keywords)

    def method(self: ArrayBase, *args: Any, **keywords: Any) -> Any:
        return by_numpy(f"ndarray.{name}", on_host, (self, *args), keywords)

    method.__doc__ = f"`ndarray.{name}`, by the fallback."
    return method


def _spread(given: tuple[Any, ...]) -> Any:
    """Lengths or axes that come one by one, or in a sequence."""
    return given[0] if len(given) == 1 else given


class Methods(ArrayBase):
    argmax, argmin = reductions.argmax, reductions.argmin
    sum, prod, mean = reductions.reduce_sum, reductions.reduce_prod, reductions.reduce_mean
    min, max, var, std = reductions.reduce_min, reductions.reduce_max, reductions.var, reductions.std
    cumsum, cumprod, trace = scans.cumsum, scans.cumprod, statistics.trace
    take, nonzero, repeat, round = selection.take, selection.nonzero, tiling.repeat, elementwise.round
    ravel, squeeze, swapaxes = shapes.ravel, shapes.squeeze, shapes.swapaxes
    argsort, argpartition, searchsorted = sorting.argsort, sorting.argpartition, sorting.searchsorted
    dot = products.dot
    choose = masking.choose

    byteswap, getfield, setfield = map(_by_numpy, ("byteswap", "getfield", "setfield"))

    @property
    def base(self) -> Array | None:
        """The array that this is a view of, or None."""
        return self._base  # type: ignore[return-value]

    @property
    def flags(self) -> Flags:
        return Flags(self)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def T(self) -> Array:
        return (
            view_with(self, aval.transposed, 0)
            if (aval := self._aval) and aval.transposed
            else shapes.transpose(self)
        )

    @property
    def mT(self) -> Array:
        return shapes.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return shapes.real(self)

    @real.setter
    @named
    def real(self, value: Any) -> None:
        assign("real", writable("real", self.real), value)

    @property
    def imag(self) -> Array:
        return shapes.imag(self)

    @imag.setter
    @named
    def imag(self, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"imag: an array of dtype {self.dtype} has no imaginary part to set")
        assign("imag", writable("imag", self.imag), value)

    @property
    def flat(self) -> Flat:
        return Flat(self)

    @flat.setter
    def flat(self, value: Any) -> None:
        self.flat[:] = value

    def reshape(self, *shape: Any, order: str | None = "C", copy: bool | None = None) -> Array:
        if not shape:
            raise TypeError("reshape: it needs a shape")
        if copy is None and type(order) is str and order == "C":
            return shapes.reshape(self, shape[0] if len(shape) == 1 else shape)
        return shapes.reshape(self, _spread(shape), order, copy=copy)

    def transpose(self, *order: Any, axes: Any = None) -> Array:
        if order and axes is not None:
            raise TypeError("transpose: give the axes by position or as axes=, but not both")
        return shapes.transpose(self, _spread(order) if order else axes)

    @named
    def flatten(self, order: str | None = "C") -> Array:
        return shapes.raveled("flatten", self, order, copy=True)

    def diagonal(self, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
        return shapes.view_by(np.diagonal, self, offset, axis1, axis2)

    @named
    def view(self, dtype: Any = None) -> Array:
        return shapes.reinterpreted(self, self.dtype if dtype is None else dtype)

    def clip(self, min: Any = None, max: Any = None, out: Any = None, **keywords: Any) -> Array:
        return elementwise.clip(self, min, max, out, **keywords)

    def compress(self, condition: Any, axis: int | None = None, out: Any = None) -> Array:
        return selection.compress(condition, self, axis, out)

    def put(self, indices: Any, values: Any, mode: str = "raise") -> None:
        selection.put(self, indices, values, mode)

    @named
    def sort(
        self, axis: int = -1, kind: str | None = None, order: None = None, *, stable: bool | None = None,
        descending: bool = False,
    ) -> None:  # fmt: skip
        sorting.sort_in_place(self, axis, kind, order, stable, descending)

    @named
    def partition(self, kth: Any, axis: int = -1, kind: str = "introselect", order: None = None) -> None:
        sorting.partition_in_place(self, kth, axis, kind, order)

    def conjugate(self: Any, out: Any = None, /) -> Array:
        return self if out is None and self.dtype.kind != "c" else ufuncs.conjugate(self, out=out)

    conj = conjugate

    @named
    def setflags(self, write: bool | None = None) -> None:
        if write is not None:
            self.flags.writeable = write

    @named
    def resize(self, *new_shape: Any, refcheck: bool = True) -> None:
        """A device array's memory cannot grow or shrink, so this takes only a shape of the same size."""
        shape = integers("resize", "the shape", _spread(new_shape))
        if not self.flags.forc or math.prod(shape) != self.size:
            raise ValueError(
                f"resize: an array of shape {self.shape} cannot become {shape} in place; "
                "numpy.resize and clarray_ops.resize give new arrays"
            )
        changed = self.reshape(shape, order="A")
        vars(self)["shape"], self.strides = changed.shape, changed.strides

    @named
    def item(self, *index: Any) -> Any:
        """One element as a Python scalar: the only one, or that at a flat or a full index."""
        if not index:
            if self.size != 1:
                raise ValueError(
                    f"item: only an array of one element is a scalar, not one of shape {self.shape}"
                )
            return read_item("item", self)
        places = integers("item", "the index", _spread(index))
        if len(places) == 1:
            if not -self.size <= places[0] < self.size:
                raise IndexError(f"item: index {places[0]} is out of bounds for size {self.size}")
            places = tuple(map(int, np.unravel_index(places[0] % self.size, self.shape))) if self.ndim else ()
        if len(places) != self.ndim:
            raise ValueError(
                f"item: an array of shape {self.shape} needs 1 or {self.ndim} indices, not {index}"
            )
        element: Any = (*places, ...)
        return download("item", viewed("item", self, lambda x: x[element])).item()

    @named
    def tolist(self) -> Any:
        return download("tolist", self).tolist()

    @named
    def tobytes(self, order: Any = "C") -> bytes:
        return download("tobytes", self).tobytes(order)

    @named
    def tofile(self, fid: Any, sep: str = "", format: str = "%s") -> None:
        download("tofile", self).tofile(fid, sep, format)

    @named
    def dumps(self) -> bytes:
        return pickle.dumps(self)

    @named
    def dump(self, file: Any) -> None:
        if hasattr(file, "write"):
            pickle.dump(self, file)
        else:
            Path(file).write_bytes(self.dumps())
