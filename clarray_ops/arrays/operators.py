"""Array's operators: each is a ufunc."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import pyopencl.array as cla

from clarray_ops.dispatch.bind import as_scalar
from clarray_ops.dispatch.calls import call
from clarray_ops.errors import REFUSALS, with_name
from clarray_ops.hints import Array
from clarray_ops.ops import products
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.creation import full_like
from clarray_ops.ops.universal import Ufunc
from clarray_ops.runtime.arrays import ArrayBase

_Method = Callable[[Any, Any], Array]
_Pair = Callable[[Any, Any], tuple[Array, Array]]
# A number of another kind, such as a Fraction, is refused by the ufunc, since Python would call it unequal.
_PLAIN = (cla.Array, int, float, complex, list, tuple, range, memoryview, np.generic, numbers.Number)
USUAL = (ArrayBase, float, int)
_BY_IDENTITY: tuple[Any, ...] = (object.__eq__, type(None).__eq__)


def has_own_ufuncs(x: Any) -> bool:
    """Whether it is a container, such as xarray's, that wants to handle NumPy's ufuncs itself."""
    own = getattr(type(x), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return own is not np.ndarray.__array_ufunc__ and not isinstance(x, cla.Array)


def _apply(ufunc: Any, other: Any, *args: Any) -> Any:
    """`other` is the one of `args` that may be anything."""
    if isinstance(other, _PLAIN):
        return ufunc(*args)
    if has_own_ufuncs(other):
        return NotImplemented if other.__array_ufunc__ is None else getattr(np, ufunc.__name__)(*args)
    return ufunc(*args) if _is_array(other) else NotImplemented


def _is_array(x: Any) -> bool:
    return any(hasattr(x, name) for name in ("__array__", "__array_interface__", "__array_ufunc__"))


def _unary(ufunc: Ufunc) -> Callable[[Any], Array]:
    return lambda self: ufunc._applied((self,))


def _forward(ufunc: Ufunc, general: Any = None, *, reflected: bool = False) -> _Method:
    """`general` takes the ufunc's place for operands other than our arrays and Python's real numbers."""
    operation, general = ufunc._plain, general or ufunc

    def operator(self: ArrayBase, other: Any) -> Any:
        args = (other, self) if reflected else (self, other)
        if not isinstance(other, USUAL):
            return _apply(general, other, *args)
        try:
            return call(operation, args)
        except REFUSALS as error:
            raise with_name(ufunc.__name__, error) from None

    return operator


def _equality(ufunc: Ufunc, unlike: bool) -> _Method:
    """`unlike` is each element's answer for a string, or an object such as None that equals only itself."""

    forward = _forward(ufunc)

    def compare(self: ArrayBase, other: Any) -> Any:
        if isinstance(other, USUAL):
            return forward(self, other)
        if isinstance(other, str | bytes) or (type(other).__eq__ in _BY_IDENTITY and not _is_array(other)):
            return as_scalar(full_like(self, unlike, bool))
        return _apply(ufunc, other, self, other)

    return compare


def _in_place(function: Any) -> _Method:
    return lambda self, other: _apply(function, other, self, other, *([] if self._is_scalar else [self]))


def _binary(ufunc: Ufunc, general: Any = None) -> tuple[_Method, _Method, _Method]:
    """Forward, reflected and in place."""
    others = _in_place(general or ufunc)

    def in_place(self: ArrayBase, other: Any) -> Any:
        if self._is_scalar or not isinstance(other, USUAL):
            return others(self, other)
        return ufunc._applied((self, other, self))

    return _forward(ufunc, general), _forward(ufunc, general, reflected=True), in_place


def _binary_function(function: Any) -> tuple[_Method, _Method, _Method]:
    """The same for an operator that is more than its ufunc."""
    return (
        lambda self, other: _apply(function, other, self, other),
        lambda self, other: _apply(function, other, other, self),
        _in_place(function),
    )


def power(base: Any, exponent: Any, *out: Any) -> Any:
    """ndarray's `**` squares, which for bools gives another dtype than `numpy.power` does."""
    if type(exponent) is int and exponent == 2 and not base._is_scalar:
        return u.square(base, *out)
    if type(exponent) is float and exponent == 0.5 and base.dtype.kind in "fc":
        return u.sqrt(base, *out)
    if type(exponent) is int and exponent == -1 and base.dtype.kind in "fc":
        return u.reciprocal(base, *out)
    return u.power(base, exponent, *out)


def multiply(a: Any, b: Any, *out: Any) -> Any:
    """A list or tuple times a scalar is Python's repetition, as with NumPy's scalars."""
    for items, count in ((a, b), (b, a)):
        if isinstance(items, list | tuple) and count._is_scalar:
            return NotImplemented
    return u.multiply(a, b, *out)


def matmul(a: Any, b: Any, *out: Any) -> Any:
    """In place, the result must not be broadcast to the shape of `a`."""
    if out and np.ndim(b) < 2:
        raise ValueError(f"matmul: @= needs a matrix on its right, not an array of shape {np.shape(b)}")
    return products.matmul(a, b, *out)


class Operators(ArrayBase):
    __add__, __radd__, __iadd__ = _binary(u.add)
    __sub__, __rsub__, __isub__ = _binary(u.subtract)
    __mul__, __rmul__, __imul__ = _binary(u.multiply, multiply)
    __truediv__, __rtruediv__, __itruediv__ = _binary(u.divide)  # type: ignore[assignment]
    __floordiv__, __rfloordiv__, __ifloordiv__ = _binary(u.floor_divide)
    __mod__, __rmod__, __imod__ = _binary(u.remainder)
    __divmod__, __rdivmod__ = cast("tuple[_Pair, _Pair]", _binary(u.divmod)[:2])
    __pow__, __rpow__, __ipow__ = _binary_function(power)
    __lshift__, __rlshift__, __ilshift__ = _binary(u.left_shift)
    __rshift__, __rrshift__, __irshift__ = _binary(u.right_shift)
    __and__, __rand__, __iand__ = _binary(u.bitwise_and)
    __or__, __ror__, __ior__ = _binary(u.bitwise_or)
    __xor__, __rxor__, __ixor__ = _binary(u.bitwise_xor)
    __matmul__, __rmatmul__, __imatmul__ = _binary_function(matmul)
    __eq__, __ne__ = _equality(u.equal, False), _equality(u.not_equal, True)  # type: ignore[assignment]
    __lt__, __le__ = _forward(u.less), _forward(u.less_equal)
    __gt__, __ge__ = _forward(u.greater), _forward(u.greater_equal)
    __neg__, __pos__ = _unary(u.negative), _unary(u.positive)
    __abs__, __invert__ = _unary(u.absolute), _unary(u.invert)
