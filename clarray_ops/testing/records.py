"""Drawn calls and arrays, and how a failure's report shows them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arrays import Array


class Call(NamedTuple):
    """`function(*args, **kwargs)`, which is how it prints."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def __repr__(self) -> str:
        given = [*map(_shown, self.args), *(f"{key}={_shown(x)}" for key, x in self.kwargs.items())]
        return f"clo.{self.function.__name__}({', '.join(given)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        _print(repr(self), printer)


class _Report(NamedTuple):
    """An array as it was drawn, whatever a test has written to it since."""

    values: NDArray[Any]
    strides: tuple[int, ...]
    offset: int

    def __str__(self) -> str:
        values = np.array2string(
            self.values, separator=", ", prefix="Array(", threshold=sys.maxsize, floatmode="unique"
        )
        return (
            f"Array({values}, dtype={self.values.dtype}, shape={self.values.shape}, strides={self.strides}, "
            f"offset={self.offset})"
        )

    def __call__(self, printer: Any, cycle: bool) -> None:
        _print(str(self), printer)


def reported(array: Array, values: NDArray[Any]) -> Array:
    """The array, which Hypothesis will print with all its values and its layout."""
    vars(array)["_repr_pretty_"] = _Report(values, tuple(array.strides), int(array.offset))
    return array


def _shown(x: Any) -> str:
    report = getattr(x, "_repr_pretty_", None)
    return str(report) if isinstance(report, _Report) else repr(x)


def _print(text: str, printer: Any) -> None:
    for number, line in enumerate(text.splitlines()):
        if number:
            printer.break_()
        printer.text(line)
