"""The calls that a function made, which stand for it at any other size."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clarray_ops.fusion.trees import mapped


@dataclass(frozen=True)
class _Slot:
    number: int  # the arguments come first, and then each call's result


class Tape:
    """It is discarded if the function looks at a size, or does anything that is not such a call."""

    def __init__(self, traced: type) -> None:
        self.is_whole = True
        self._traced, self._slots = traced, 0
        self._calls: list[tuple[Callable[..., Any], Any, Any, bool]] = []
        self._result: Any = None

    def discard(self) -> None:
        self.is_whole, self._calls = False, []

    def add_array(self, array: Any) -> None:
        vars(array)["_slot"] = _Slot(self._slots)
        self._slots += 1

    def add_call(
        self, function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any], result: Any
    ) -> None:
        """`result` is None, one of the arguments, or a new array."""
        if self.is_whole:
            is_new = result is not None and "_slot" not in vars(result)
            self._calls.append((function, self._stored(tuple(args)), self._stored(dict(keywords)), is_new))
            if is_new:
                self.add_array(result)

    def end(self, result: Any) -> None:
        self._result = self._stored(result)

    def play(self, arrays: Sequence[Any]) -> Any:
        slots = list(arrays)

        def filled(x: Any) -> Any:
            return slots[x.number] if type(x) is _Slot else x

        for function, args, keywords, is_new in self._calls:
            result = function(*mapped(args, filled), **mapped(keywords, filled))
            slots += [result] * is_new
        return mapped(self._result, filled)

    def _stored(self, values: Any) -> Any:
        def stored(x: Any) -> Any:
            if not isinstance(x, self._traced):
                return x.copy("K") if isinstance(x, np.ndarray) else x
            if "_slot" not in vars(x):
                self.is_whole = False
            return vars(x).get("_slot")

        return mapped(values, stored)
