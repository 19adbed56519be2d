"""Calls on Dask arrays. The function runs as usual, on operands that `bind` hands to interop/dask."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.core.layout import Layout
from clarray_ops.errors import lazy_among, lazy_refusal, refuse_lazy
from clarray_ops.primitives.base import Primitive


class NotLazy(BaseException):
    """The call needs a Dask array's values or memory, or would write to `out`. Argument checks let it by."""

    def __init__(self, out: Any = None) -> None:
        self.out = out


class Lazy:
    """A Dask array as an operand. All that `bind` does not need of it raises NotLazy."""

    array: Any
    shape: Shape
    dtype: DType
    ndim: int
    size: int

    @property
    def layout(self) -> Layout:
        """It has no memory, and so no strides."""
        return Layout(self.shape, (0,) * self.ndim, self.dtype)

    def bind(self, primitive: Primitive[Any], inputs: Sequence[Any], out: Any) -> Lazy:
        """For operands of which some are lazy."""
        raise NotImplementedError

    def derived(self, function: Callable[[Any], Any]) -> Any:
        """For what the function makes of the Dask array."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.array)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise NotLazy

    __getattr__ = __array__ = __bool__ = __index__ = __iter__ = __len__ = __getitem__ = _refuse


def require_concrete(values: Iterable[Any]) -> None:
    """Before work that needs their values, or memory beside theirs."""
    if any(isinstance(x, Lazy) for x in values):
        raise NotLazy


def is_among(values: Iterable[Any]) -> bool:
    """Whether one of them is a Dask array, or a short list or dict that holds one."""
    kind = getattr(sys.modules.get("dask.array"), "Array", None)
    return kind is not None and any(isinstance(x, kind) for x in lazy_among(values))


def interop(module: str) -> Any:
    """Only a call with a Dask array imports it."""
    return importlib.import_module(f"clarray_ops.interop.dask.{module}")


def taking_dask(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, which gives Dask arrays for Dask arrays, or refuses them."""

    def direct(*args: Any, **keywords: Any) -> Any:
        if "dask.array" in sys.modules and any(True for _ in lazy_among((*args, *keywords.values()))):
            return _lazily(name, function, args, keywords)
        return function(*args, **keywords)

    return direct


def _lazily(name: str, function: Callable[..., Any], args: Sequence[Any], keywords: dict[str, Any]) -> Any:
    wrapped = interop("binding").wrapped
    args, keywords = [wrapped(name, x) for x in args], {key: wrapped(name, x) for key, x in keywords.items()}
    given = [*args, *keywords.values()]
    refuse_lazy(name, given)
    try:
        return _unwrapped(function(*args, **keywords))
    except NotLazy as error:
        given += [item for x in given if isinstance(x, tuple) for item in x]
        if error.out is None or not any(x is error.out for x in given):
            raise lazy_refusal(name) from None
    raise TypeError(
        f"{name}: a call on a Dask array is lazy, so it cannot fill out= or change an argument; use the "
        "array that it returns, or write that with dask.array.store"
    )


def _unwrapped(result: Any) -> Any:
    if isinstance(result, Lazy):
        return result.array
    if not isinstance(result, list | tuple):
        raise NotLazy
    return getattr(type(result), "_make", type(result))(map(_unwrapped, result))
