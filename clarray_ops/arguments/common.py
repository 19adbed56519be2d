"""Checks that several families of functions share. `name` is the function to blame in an error."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Collection, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.exceptions import AxisError, ComplexWarning
from numpy.typing import NDArray

from clarray_ops.errors import OutOfRangeError, shown, warn

DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[np.integer[Any]]

MOST_AXES = 64  # as in NumPy
MOST_LISTED = 2**20
DTYPES: dict[DType, DType] = {
    np.dtype(code): np.dtype(code)
    for code in ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
}


class Shaped(Protocol):
    """All that a check may know of an operand."""

    @property
    def shape(self) -> Shape: ...
    @property
    def dtype(self) -> DType: ...


class Request(Shaped, Protocol):
    """A checked call. Its shape and dtype are the result's."""

    @property
    def name(self) -> str: ...


def shape_of(a: Shaped) -> Shape:
    """The shape in Python integers; a pyopencl array may hold NumPy ones."""
    return tuple(map(int, a.shape))


def supported_dtype(name: str, dtype: Any) -> DType:
    """The native form of one of our dtypes."""
    try:
        given = np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError, RecursionError):
        raise TypeError(f"{name}: {shown(dtype)} is not a dtype") from None
    found = DTYPES.get(given if given.isnative else given.newbyteorder("="))
    if found is None:
        raise TypeError(f"{name}: dtype {given} is not supported; use one of {', '.join(map(str, DTYPES))}")
    return found


def real_dtype(dtype: DType) -> DType:
    """The dtype of the real part."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def drops_imaginary(source: DType, target: DType) -> bool:
    """Whether a cast keeps only the real part. A bool tells of both."""
    return source.kind == "c" and target.kind not in "cb"


def warn_of_discard(name: str) -> None:
    warn(f"{name}: casting complex values to real discards the imaginary part", ComplexWarning)


def integer(name: str, what: str, value: Any) -> int:
    if not isinstance(value, bool | np.bool_):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{name}: {what} must be an integer, not {shown(value)}")


def as_listed(name: str, what: str, values: Any) -> Any:
    """An ndarray in Python's types; anything else as it is. A range or a view may be too long to list."""
    if isinstance(values, range) and values[MOST_LISTED:]:
        raise ValueError(f"{name}: {what}={values} has far too many entries")
    if not isinstance(values, np.ndarray):
        return values
    if max(itertools.accumulate(values.shape, operator.mul), default=0) > MOST_LISTED:
        raise ValueError(f"{name}: {what} has far too many entries, with shape {values.shape}")
    return values.tolist()


def integers(name: str, what: str, values: Any) -> Shape:
    """One integer or a sequence of them."""
    if type(values) is int:
        return (values,)
    if type(values) is not tuple:
        values = as_listed(name, what, values)
    if not isinstance(values, tuple | list | range):
        return (integer(name, what, values),)
    if all(type(v) is int for v in values):
        return tuple(values)
    entry = f"each entry of {what}={shown(values)}"
    return tuple([integer(name, entry, v) for v in values])


def new_shape(name: str, shape: Any) -> Shape:
    lengths = integers(name, "shape", shape)
    if any(n < 0 for n in lengths):
        raise ValueError(f"{name}: shape {lengths} has a negative length")
    if len(lengths) > MOST_AXES:
        raise ValueError(f"{name}: an array has at most {MOST_AXES} axes, not {len(lengths)}")
    return lengths


def check_size(name: str, shape: Shape, dtype: DType) -> None:
    """NumPy's limit, which holds for empty arrays and broadcast views too."""
    if math.prod([n or 1 for n in shape]) * dtype.itemsize > sys.maxsize:
        raise ValueError(f"{name}: an array of shape {shape} and dtype {dtype} is too big")


@functools.lru_cache(maxsize=1024)
def broadcast_shape(name: str, shapes: tuple[Shape, ...]) -> Shape:
    rank = max(map(len, shapes), default=0)
    columns = zip(*[(1,) * (rank - len(shape)) + shape for shape in shapes], strict=True)
    lengths = [{int(n) for n in column if n != 1} for column in columns]
    if any(len(found) > 1 for found in lengths):
        listed = " ".join(str(tuple(map(int, shape))) for shape in shapes)
        raise ValueError(f"{name}: operands could not be broadcast together with shapes {listed}")
    return tuple([min(found, default=1) for found in lengths])


def broadcasts_to(own: Shape, shape: Shape) -> bool:
    return len(own) <= len(shape) and all(n in (1, m) for n, m in zip(own[::-1], shape[::-1], strict=False))


def check_broadcast(name: str, what: str, own: Shape, shape: Shape) -> None:
    if not broadcasts_to(own, shape):
        raise ValueError(f"{name}: {what} has shape {own}, which does not broadcast to {shape}")


def axis_of(name: str, axis: Any, ndim: int) -> int:
    return axes_of(name, "axis", integer(name, "axis", axis), ndim)[0]


def axes_of(name: str, what: str, axes: Any, ndim: int) -> Shape:
    """Distinct axes, counted from the front, in the order given."""
    given = integers(name, what, axes)
    for axis in given:
        if not -ndim <= axis < ndim:
            raise AxisError(axis, ndim, name)
    found = tuple([axis % ndim for axis in given])
    if len(set(found)) < len(found):
        raise ValueError(f"{name}: {what}={given} names an axis twice")
    return found


def layout_letters(name: str, layout: Any, shape: Shape) -> str:
    """The layout in upper case, checked against the array."""
    if not isinstance(layout, str):
        raise TypeError(f"{name}: layout must be a string such as 'NHWC', not {shown(layout)}")
    letters = layout.upper()
    if not set(letters) <= set("NCDHW") or len(set(letters)) < len(letters):
        raise ValueError(f"{name}: layout {layout!r} must be made of N, C, D, H and W, each at most once")
    if len(letters) != len(shape):
        raise ValueError(
            f"{name}: layout {layout!r} has {len(letters)} axes, but the array has shape {shape}"
        )
    if not spatial_axes(letters):
        raise ValueError(f"{name}: layout {layout!r} has no spatial axis (D, H or W)")
    return letters


def spatial_axes(letters: str) -> Shape:
    return tuple([axis for axis, letter in enumerate(letters) if letter in "DHW"])


def chosen_axes(name: str, shape: Shape, axes: Any, layout: Any) -> Shape | None:
    """The axes that `axes` or `layout` names, or None if neither is given."""
    if layout is None:
        return None if axes is None else axes_of(name, "axes", axes, len(shape))
    if axes is not None:
        given = f"axes={shown(axes)}, layout={shown(layout)}"
        raise ValueError(f"{name}: give axes or layout, not both (got {given})")
    return spatial_axes(layout_letters(name, layout, shape))


def choice(name: str, what: str, value: Any, choices: Collection[str]) -> str:
    """One of the lower-case `choices`, typed in any case."""
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name}: {what} must be one of {', '.join(map(repr, choices))}, not {shown(value)}")


def is_one_of(value: Any, *texts: str) -> bool:
    """Without comparing an array with a string, for which pyopencl would try to build a kernel."""
    return isinstance(value, str) and value in texts


def memory_order(name: str, order: Any, choices: str = "CFAK", default: str = "K") -> str:
    return default if order is None else choice(name, "order", order, list(choices.lower())).upper()


def check_casting(name: str, casting: Any) -> None:
    """Only its type. NumPy checks the name."""
    if not isinstance(casting, str | bytes):
        raise TypeError(f"{name}: casting must be a string such as 'same_kind', not {shown(casting)}")


def check_cast(name: str, source: DType, target: DType, casting: Any) -> None:
    if not np.can_cast(source, target, casting):
        raise TypeError(f"{name}: cannot cast {source} to {target} according to the rule {casting!r}")


def flag(name: str, what: str, value: Any) -> bool:
    if isinstance(value, int | np.integer | np.bool_):
        return bool(value)
    raise TypeError(f"{name}: {what} must be True or False, not {shown(value)}")


def number(name: str, what: str, value: Any) -> complex:
    """A Python bool, int, float or complex."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, int | float | complex):
        raise TypeError(f"{name}: {what} must be one number, not {shown(value)}")
    return value


def real_number(name: str, what: str, value: Any) -> float:
    if isinstance(value, float) or (type(value) is int and -sys.maxsize < value < sys.maxsize):
        return float(value)
    found = number(name, what, value)
    if isinstance(found, complex):
        raise TypeError(f"{name}: {what} must be real, not {shown(value)}")
    try:
        return float(found)
    except OverflowError:
        raise OutOfRangeError(f"{name}: {what}={shown(value)} does not fit a float") from None


def element(name: str, what: str, value: Any, dtype: DType) -> bytes:
    """`value` as one element of `dtype`. An integer dtype must hold it exactly; a float may round it."""
    found = number(name, what, value)
    if type(found) is int and found == 0:
        return bytes(dtype.itemsize)
    if isinstance(found, complex) and dtype.kind != "c":
        raise TypeError(f"{name}: {what}={shown(value)} is complex, but the data is {dtype}")
    try:
        with np.errstate(all="raise", under="ignore"):
            stored = np.array(found, dtype)
        if dtype.kind in "fc" or stored.item() == found:
            return stored.tobytes()
    except (ArithmeticError, ValueError):
        pass
    raise OutOfRangeError(f"{name}: {what}={shown(value)} does not fit {dtype}")


def check_real(name: str, what: str, x: Shaped) -> None:
    if x.dtype.kind == "c":
        raise TypeError(f"{name}: {what} must be real, not {x.dtype}")


def check_fillable(name: str, shape: Shape, result: Shape) -> None:
    if 0 in shape and 0 not in result:
        raise ValueError(f"{name}: the empty shape {shape} has no values from which to fill {result}")


def check_out(name: str, out: Shaped | None, shape: Shape, dtype: DType | None) -> None:
    """`out` must have the result's shape, and take a result of `dtype` as a ufunc's `out` would."""
    if out is None:
        return
    if out.shape != shape:
        raise ValueError(f"{name}: out has shape {shape_of(out)}, but the result has shape {shape}")
    if dtype is not None and not np.can_cast(dtype, out.dtype, "same_kind"):
        raise TypeError(f"{name}: a {dtype} result cannot be stored in out of dtype {out.dtype}")
