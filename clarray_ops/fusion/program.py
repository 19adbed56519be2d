"""Running the steps that are left, on any arrays of the traced layouts."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import unwritten
from clarray_ops.dispatch.calls import run
from clarray_ops.dispatch.explaining import Placeholder, explaining
from clarray_ops.dispatch.shortcuts import remembered
from clarray_ops.fusion.steps import Ref, Step, Value
from clarray_ops.runtime.arrays import empty, view_of, wrap
from clarray_ops.runtime.buffers import buffer_of


class Handle:
    """What `remembered` keeps in place of a function, so that the arrays which that holds can go with it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = weakref.ref(function)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        function = self._function()
        assert function is not None
        return function(*args, **keywords)


class Program:
    def __init__(self, steps: Sequence[Step], wanted: Collection[Value]) -> None:
        last_use = {value: k for k, step in enumerate(steps) for value in step.read}
        last_use.update(
            {step.out.value: k for k, step in enumerate(steps) if k > last_use.get(step.out.value, -1)}
        )
        self._calls = [_Call(step) for step in steps]
        for value, last in last_use.items():
            if value.is_made and value not in wanted:
                self._calls[last].finished.append(value)
        self.changed = {step.out.value for step in steps if step.changes}
        outside: list[Any] = [value.outside for value in last_use if value.outside is not None]
        self.outside_bytes: int = sum(buffer_of(x).size for x in outside if buffer_of(x) is not None)

    @property
    def lone_step(self) -> _Call | None:
        """If there is only one, which makes a new array from those that exist."""
        if len(self._calls) != 1 or self.changed or not self._calls[0].follows:
            return None
        return None if any(x.is_made for x in self._calls[0].read) else self._calls[0]

    def run(self, arrays: dict[Value, Any], again: bool = False) -> None:
        """`arrays` has the arguments, and gains the values that are wanted. Many programs run only once."""
        for call in self._calls:
            operands = [array_of(ref, arrays, whole) for ref, whole in call.operands]
            result = remembered(call.handle, (*operands,)) if again else call(*operands)
            arrays.setdefault(call.out, result)
            for value in call.finished:
                arrays.pop(value, None)


def array_of(ref: Ref, arrays: dict[Value, Any], whole: bool) -> Any:
    """A value that no step has made is one that `empty` gave."""
    value = ref.value
    array = arrays.get(value, value.outside)
    if array is None:
        array = arrays[value] = _new(value)
    if whole:
        return array
    if isinstance(array, Placeholder):
        return replace(array, layout=ref.placed)
    return view_of(array, ref.layout, ref.shift)


def _new(value: Value) -> Any:
    like = wrap(value.stream, Layout.contiguous((0,), value.layout.dtype), None, value.allocator)
    if explaining.get():
        return Placeholder(value.layout, like)
    return unwritten(empty("fuse", value.stream, value.layout, like))


class _Call:
    """A step as a function of its arrays, which `remembered` can repeat."""

    def __init__(self, step: Step) -> None:
        self.handle = Handle(self)
        self._operation, self._request = step.operation, step.request
        self._scalars = [None if isinstance(x, Ref) else x for x in step.inputs]
        self.read, self.out = step.read, step.out.value
        self.finished: list[Value] = []  # the values that nothing needs after it
        refs = [x for x in step.inputs if isinstance(x, Ref)]
        # A new result takes the queue and the allocator of the first array, which may no longer be there.
        self.follows = bool(refs) and (refs[0].value.stream, refs[0].value.allocator) == (
            self.out.stream,
            self.out.allocator,
        )
        self._layout = self.out.layout if self.follows and not step.changes else None
        refs += [step.out] if self._layout is None else []
        self.operands = [(ref, ref.is_whole) for ref in refs]

    def __call__(self, *arrays: Any) -> Any:
        rest = iter(arrays)
        inputs = [next(rest) if x is None else x for x in self._scalars]
        return run(
            self._operation, self._request, inputs, next(rest, None), order=self._layout or "C", scalar=False
        )
