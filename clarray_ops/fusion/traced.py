"""The arrays that a function sees while it is traced. They have layouts, and no memory yet."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any, NoReturn

from clarray_ops.arrays import Array
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.fusion.steps import Ref, Value
from clarray_ops.runtime.arrays import layout_of, wrap
from clarray_ops.runtime.buffers import Unmade, buffer_of

if TYPE_CHECKING:
    from clarray_ops.fusion.trace import Trace

_SIZES = frozenset(["shape", "strides", "size", "nbytes", "base", "_base"])
_MEMORY = frozenset(["base_data", "events", "offset"])


def refuse_values(how: str) -> NoReturn:
    raise TypeError(
        f"fuse: {how} needs the values of an array, which it does not have while the function is traced. "
        "To branch on values, use clarray_ops.where, or return the array and branch outside the function"
    )


class Traced(Array):
    """Anything that needs its memory first runs the steps so far, which makes it an ordinary Array."""

    def __getattribute__(self, name: str) -> Any:
        if name in _SIZES or name in _MEMORY:
            trace = memory_of(self).trace
            if name in _MEMORY:
                trace.settle()
            elif trace.in_body:
                trace.tape.discard()
        return object.__getattribute__(self, name)

    @property
    def ndim(self) -> int:
        return len(vars(self)["shape"])

    def __bool__(self) -> bool:
        if memory_of(self).trace.in_body:
            refuse_values("a condition such as `if x` or `while x`")
        return Array.__bool__(self)

    def __array__(self, *args: Any, **keywords: Any) -> Any:
        if memory_of(self).trace.in_body:
            refuse_values("a conversion to an ndarray")
        return Array.__array__(self, *args, **keywords)

    def __repr__(self) -> str:
        return f"<traced array of shape {vars(self)['shape']} and dtype {self.dtype}>"

    __str__ = _repr_html_ = __repr__

    def __format__(self, spec: str) -> str:
        return repr(self)


class Memory(Unmade):
    """What a traced array and its views have in place of a buffer."""

    def __init__(self, trace: Trace, value: Value) -> None:
        self.trace = trace
        self.value = value  # a write of all its elements replaces it
        self._origin = round_up(-value.layout.extent[0], WORD) + value.layout.misalignment
        self._arrays: list[weakref.ref[Any]] = []

    def array(self, layout: Layout) -> Any:
        """The first one."""
        return self.adopt(wrap(self.value.stream, layout, self, self.value.allocator, self._origin))

    def make(self) -> None:
        self.trace.settle()

    def adopt(self, array: Any) -> Any:
        array.__class__ = Traced
        self._arrays.append(weakref.ref(array))
        return array

    def arrays(self) -> list[Traced]:
        """Those that are still in use."""
        return [array for ref in self._arrays if (array := ref()) is not None]

    def ref(self, array: Traced) -> Ref:
        return Ref.of(self.value, layout_of("fuse", array), vars(array)["offset"] - self._origin)

    def realise(self, whole: Any) -> None:
        """Turn its arrays into ordinary views of this one."""
        for array in self.arrays():
            own, array.__class__ = vars(array), Array  # type: ignore[assignment]
            own.pop("_slot", None)
            own.update(base_data=buffer_of(whole), events=whole.events)
            own["offset"] += int(whole.offset) - self._origin


def memory_of(array: Any) -> Memory:
    memory: Memory = vars(array)["base_data"]
    return memory
