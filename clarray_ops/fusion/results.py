"""A function's result without its arrays, to be filled with those of each run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.explaining import Placeholder
from clarray_ops.fusion.program import array_of
from clarray_ops.fusion.steps import Ref, Value
from clarray_ops.fusion.traced import Traced, memory_of
from clarray_ops.fusion.trees import is_plain_value, leaves, mapped


@dataclass(frozen=True)
class _Argument:
    number: int


@dataclass(frozen=True, eq=False)
class _Output:
    ref: Ref  # with the strides that the function gave it
    is_value: bool  # whether it is the very array that a step makes
    queue: cl.CommandQueue | None
    read_only: bool
    is_scalar: bool


class Result:
    def __init__(self, result: Any, arguments: Sequence[Any]) -> None:
        self.values: set[Value] = set()
        self._parts: dict[int, Any] = {id(x): _Argument(k) for k, x in enumerate(arguments)}
        self._tree = mapped(result, self._part)
        others = [x for x in leaves(self._tree) if not isinstance(x, _Argument | _Output)]
        # Anything else that could change would be shared by the results of all calls.
        self.is_repeatable = is_plain_value(others) and not any(isinstance(x, np.ndarray) for x in others)

    def is_just(self, value: Value) -> bool:
        """Whether it is one array, the very one that a step makes."""
        whole = self._tree
        return type(whole) is _Output and whole.ref.value is value and whole.is_value and not whole.read_only

    def _part(self, x: Any) -> Any:
        if isinstance(x, Traced) and id(x) not in self._parts:
            own, ref = vars(x), memory_of(x).ref(x)
            exact = ref._replace(layout=Layout(own["shape"], own["strides"], x.dtype))
            is_value = (
                ref.value.is_made and ref.value not in self.values and exact[1:] == (ref.value.layout, 0)
            )
            self._parts[id(x)] = _Output(exact, is_value, x.queue, x._read_only, x._is_scalar)
            self.values.add(ref.value)
        return self._parts[id(x)] if isinstance(x, Traced) else x

    def filled(self, arguments: Sequence[Any], arrays: dict[Value, Any]) -> Any:
        made: dict[_Output, Any] = {}

        def fill(x: Any) -> Any:
            if type(x) is _Output:
                if x not in made:
                    made[x] = _array(x, arrays)
                return made[x]
            return arguments[x.number] if type(x) is _Argument else x

        return mapped(self._tree, fill)


def _array(output: _Output, arrays: dict[Value, Any]) -> Any:
    array = array_of(output.ref, arrays, output.is_value and not output.read_only)
    if not isinstance(array, Placeholder):
        vars(array).update(queue=output.queue, _read_only=output.read_only, _is_scalar=output.is_scalar)
    return array
