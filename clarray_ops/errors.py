"""The library's exceptions and warnings, and the wrapper that names a public function in its errors."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

from numpy.exceptions import AxisError

from clarray_ops.modes import leave_staging

F = TypeVar("F", bound=Callable[..., Any])

LONGEST_SEQUENCE = 64  # among the arguments of a call; a longer one is data

_filters_lock = threading.RLock()  # warning filters belong to the whole process


class UnsupportedError(RuntimeError):
    """The work cannot be done with OpenCL, and falling back to NumPy is not allowed."""

    __module__ = "clarray_ops"


class FallbackWarning(UserWarning):
    """A call was computed with NumPy because OpenCL could not do it. Given once for each cause."""

    __module__ = "clarray_ops"


class OutOfRangeError(ValueError, OverflowError):
    """A scalar does not fit a dtype. NumPy raises OverflowError for this."""


class ZeroStepError(ValueError, ZeroDivisionError):
    """A step or a number of sections is zero. NumPy raises ZeroDivisionError for this."""


class ImageArgumentError(ValueError, RuntimeError):
    """A bad argument of a function in `ndimage`, for which SciPy raises RuntimeError."""


class AsymmetryError(ValueError, AssertionError):
    """A structure that connects elements is not its own mirror image. SciPy raises AssertionError."""


class NestingError(ValueError, RecursionError):
    """A sequence holds itself, or is nested more deeply than Python can follow."""


# What Python and NumPy raise for a bad argument, and the class that we raise for each.
_CLASSES: dict[type[Exception], type[Exception]] = {
    OverflowError: OutOfRangeError,
    ZeroDivisionError: ZeroStepError,
    RecursionError: NestingError,
    **{kind: kind for kind in (ValueError, TypeError, IndexError, MemoryError)},
}
REFUSALS = tuple(_CLASSES)
_REWORDED: dict[type[Exception], str] = {
    RecursionError: "an argument is nested too deeply",
    MemoryError: "the host has too little memory for these arguments",
}
_LABEL = re.compile(r"([\w.]+): ")
_names = {"ndimage"}  # of the public functions, some of which are steps of others


def with_name(name: str, error: Exception) -> Exception:
    """One of `REFUSALS` as the function `name` raises it: in one of the documented classes, and named."""
    kind = type(error)
    text = (
        _REWORDED[kind] if kind is RecursionError or (kind is MemoryError and not error.args) else str(error)
    )
    if kind.__module__.partition(".")[0] not in ("builtins", "numpy", "clarray_ops"):
        return error  # from the caller's own code
    if isinstance(error, AxisError) and error.axis is not None and error.ndim is not None:
        return AxisError(error.axis, error.ndim, name).with_traceback(error.__traceback__)
    if not text.startswith((f"{name}: ", f"{name}() ", "explain: ")):
        label = _LABEL.match(text)
        text = text[label.end() :] if label and label[1] in _names else text
        text = f"{name}: {text}"
    if isinstance(error, AxisError):
        return AxisError(text).with_traceback(error.__traceback__)
    # Some classes make their message from other attributes than `args`.
    if _CLASSES.get(kind, kind) is kind and kind.__str__ is BaseException.__str__:
        error.args = (text,)
        return error
    ours = next(ours for theirs, ours in _CLASSES.items() if isinstance(error, theirs))
    return ours(text).with_traceback(error.__traceback__)


class naming_errors:
    """Names the function in the errors that NumPy raises on its behalf."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: object) -> None:
        if isinstance(error, REFUSALS) and (ours := with_name(self._name, error)) is not error:
            raise ours from None


def shown(value: object) -> str:
    """An argument, for a message. pyopencl cannot print every array, nor Python every integer."""
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__} that cannot be printed>"


def lazy_among(values: Iterable[Any], depth: int = 2) -> Iterator[Any]:
    """The Dask collections. It looks into lists and dicts that are too short to be data."""
    for x in values:
        if isinstance(x, (tuple, list, dict)):
            if depth and len(x) <= LONGEST_SEQUENCE:
                yield from lazy_among(x.values() if isinstance(x, dict) else x, depth - 1)
        elif hasattr(type(x), "__dask_graph__") and x.__dask_graph__() is not None:
            yield x


def refuse_lazy(name: str, values: Iterable[Any]) -> None:
    """Any conversion of a Dask array would compute it."""
    for _ in lazy_among(values):
        raise lazy_refusal(name)


def lazy_refusal(name: str) -> TypeError:
    return TypeError(
        f"{name}: a Dask array cannot be used here without computing it; call .compute() first, "
        "or apply the function to each chunk with .map_blocks()"
    )


def public_name(function: Callable[..., Any]) -> str:
    modules = getattr(function, "__module__", "").split(".")
    homes = [f"{x}." for x in ("quantized", "ndimage", "segmentation", "vision") if x in modules]
    name = "".join(homes) + function.__name__
    _names.add(name)
    return name


def named(function: F) -> F:
    """For a public function: whichever step refuses a call, the error names the function that was called.

    It refuses Dask arrays.
    """
    name = public_name(function)

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        try:
            if "dask.array" in sys.modules:
                refuse_lazy(name, (*args, *keywords.values()))
            return function(*args, **keywords)
        except REFUSALS as error:
            raise with_name(name, error) from None

    return cast("F", call)


def warn(message: str, category: type[Warning], stacklevel: int = 1) -> None:
    """Warn at the line that called into the library. Python 3.11 cannot find that, and takes `stacklevel`."""
    leave_staging()
    if sys.version_info >= (3, 12):
        ours = (os.path.dirname(__file__) + os.sep, contextlib.__file__.removesuffix(".py"))
        warnings.warn(message, category, stacklevel=2, skip_file_prefixes=ours)
    else:
        warnings.warn(message, category, stacklevel=stacklevel + 1)


@contextlib.contextmanager
def ignoring(category: type[Warning], message: str = "") -> Iterator[None]:
    """It swaps the filters of all threads, so it is for tests and commands, and not for operations."""
    with _filters_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message, category)
        yield
