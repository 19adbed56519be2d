"""The Array class: Python's and NumPy's protocols, on top of its operators and methods."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Iterator
from types import GenericAlias
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from clarray_ops.arrays import chunks, dlpack, downloads, iteration, printing, protocols, standard, storage
from clarray_ops.arrays.items import Items
from clarray_ops.arrays.methods import Methods
from clarray_ops.arrays.operators import Operators
from clarray_ops.arrays.queued import Queued
from clarray_ops.dispatch.allocation import handle_of, placed
from clarray_ops.dispatch.config import DeviceHandle, DeviceLike
from clarray_ops.errors import named, shown
from clarray_ops.ops import elementwise, logic, shapes
from clarray_ops.runtime import forks
from clarray_ops.runtime.arrays import use_result_class


def _with_shape(array: Array, shape: Any) -> Any:
    try:
        return shapes.reshape(array, shape, copy=False)
    except ValueError as error:
        shapes.reshape(np.broadcast_to(0, array.shape), shape)  # a wrong size stays a ValueError
        raise AttributeError(f"the shape cannot be set in place; use reshape() ({error})") from None


class Array(Operators, Items, Methods, Queued):
    """A `pyopencl.array.Array` that behaves as an ndarray does. Make one with `asarray`, `zeros` and so on.

    >>> x = clo.asarray([[1, 2, 3], [4, 5, 6]])
    >>> x[:, ::-2] + np.sum(x, axis=1, keepdims=True)
    Array([[ 9,  7],
           [21, 19]])
    """

    __module__ = "clarray_ops"
    __class_getitem__: Any = classmethod(GenericAlias)
    shape: Any
    dtype: Any

    def __setattr__(self, name: str, value: Any) -> None:
        """Setting the shape or the dtype again makes the array another view."""
        own = self.__dict__
        if name in ("shape", "dtype") and name in own:
            view = (_with_shape if name == "shape" else shapes.reinterpreted)(self, value)
            own.update(shape=view.shape, strides=view.strides, dtype=view.dtype, size=view.size)
            own.pop("_aval", None)
        else:
            super().__setattr__(name, value)

    @property
    def device(self) -> DeviceHandle:
        """An opaque, hashable handle, equal for arrays of the same context and device."""
        return handle_of(self)

    @named
    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Array:
        """The array on another device or queue. Within one context, that is a view of the same memory."""
        if stream is not None:
            raise ValueError(
                f"to_device: there are no streams, so pass a queue as the device, not {shown(stream)}"
            )
        return cast("Array", placed("to_device", self, device))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return downloads.implicit_download(self, dtype, copy)

    def to_numpy(self) -> NDArray[Any]:
        """`numpy.asarray(x)`, which is read-only. Without it, Matplotlib reads a matrix by rows."""
        return np.asarray(self)

    @property
    def __numpy_dtype__(self) -> Any:
        """NumPy would take the array for its dtype, so SciPy's `label(output=x)` would leave x unwritten."""
        if self._is_scalar:
            return self.dtype
        raise TypeError("an array is not a dtype; pass x.dtype, or x.get() where an ndarray is wanted")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        return protocols.call_ufunc(ufunc, method, inputs, keywords)

    def __array_function__(self, function: Any, types: Collection[type], args: Any, keywords: Any) -> Any:
        return protocols.call_function(self, function, types, args, keywords)

    __array_namespace__ = standard.Namespace()

    def __dlpack__(
        self, /, *, stream: Any = None, max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None, copy: bool | None = None,
    ) -> Any:  # fmt: skip
        return dlpack.exported(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self)

    def __dask_tokenize__(self) -> Any:
        """By the values, as for an ndarray. Dask's default would pickle and unpickle them several times."""
        from dask.tokenize import normalize_token

        chunks.register_with_dask()
        return "clarray_ops.Array", normalize_token(self.get())

    def __sizeof__(self) -> int:
        """The bytes of its elements, by which Dask plans. A broadcast view takes only what it repeats."""
        lengths = [n if stride else min(n, 1) for n, stride in zip(self.shape, self.strides, strict=True)]
        return int(math.prod(lengths) * self.dtype.itemsize)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a 0-d array has no length; where a NumPy scalar is wanted, pass x.get()[()]")
        return int(self.shape[0])

    def __iter__(self) -> Iterator[Array]:
        count = len(self)
        return iteration.elements(self) if self.ndim == 1 else map(self.__getitem__, range(count))

    def __contains__(self, value: Any) -> bool:
        found = self == value
        return bool(found if isinstance(found, bool) else logic.any(found))

    def __delitem__(self, index: Any) -> None:
        raise ValueError("the elements of an array cannot be deleted")

    def __hash__(self) -> int:
        """Only what NumPy gives a scalar for has a hash, so that `names[labels[0]]` finds its key."""
        if not self._is_scalar:
            raise TypeError("an array is not hashable")
        return hash(self.item())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"the truth value of an array of shape {self.shape} is ambiguous")
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"only an integer array can be an index, not one of dtype {self.dtype}")
        return operator.index(self._scalar())

    def __round__(self, ndigits: int | None = None) -> Any:
        if self.shape:
            raise TypeError(f"round() takes a 0-d array, not one of shape {self.shape}; use numpy.round")
        return round(self.item()) if ndigits is None else elementwise.round(self, ndigits)

    def __trunc__(self) -> int:
        return int(self)

    def __floor__(self) -> int:
        return cast("int", math.floor(self._scalar()))

    def __ceil__(self) -> int:
        return cast("int", math.ceil(self._scalar()))

    def __bytes__(self) -> bytes:
        return self.tobytes()

    def _scalar(self) -> Any:
        if self.shape:
            raise TypeError(
                f"only a 0-d array converts to a Python scalar, not one of shape {self.shape}; "
                "where an ndarray is wanted, pass x.get()"
            )
        return self.item()

    def __format__(self, spec: str) -> str:
        if spec and self.shape:
            raise TypeError(f"the format {spec!r} is for a 0-d array, not for one of shape {self.shape}")
        return str(self) if self.shape else format(self.get(), spec)

    def __str__(self) -> str:
        return printing.as_str(self)

    def __repr__(self) -> str:
        if forks.is_forked:  # a pool's worker shows the result that it cannot send, and would die of an error
            return f"<Array of shape {self.shape} and dtype {self.dtype}, which a forked child cannot read>"
        return printing.as_repr(self)

    def _repr_html_(self) -> str:
        from clarray_ops.arrays.display.card import card_of

        return card_of(self)

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, memo: dict[int, Any]) -> Array:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return Array._unpickle, (storage.state_of(self),)

    @classmethod
    def _unpickle(cls, state: dict[str, Any]) -> Any:
        """Pickles name this method, so it keeps its name."""
        return storage.restored(state)


use_result_class(Array)
