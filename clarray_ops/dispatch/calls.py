"""A call of an operation: from its signature to a staged graph, which is run or added to a trace."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Mapping, Sequence
from types import EllipsisType, MappingProxyType
from typing import Any

import numpy as np
import pyopencl.array as cla
from pyopencl.tools import PooledBuffer

from clarray_ops.arguments.common import DTYPES
from clarray_ops.arguments.reductions import Missing
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.config import overrides
from clarray_ops.dispatch.executables import weight_of
from clarray_ops.dispatch.labelled import all_unlabelled, unlabelled
from clarray_ops.dispatch.sizes import Sizes
from clarray_ops.dispatch.staging import WEAK, Staged, stage
from clarray_ops.errors import LONGEST_SEQUENCE, REFUSALS, UnsupportedError, public_name, with_name
from clarray_ops.hints import Function, P, R, narrowed
from clarray_ops.modes import current
from clarray_ops.runtime import forks
from clarray_ops.runtime.arrays import ArrayBase, allocated, aval_of, from_fields, place_of, view_with
from clarray_ops.runtime.buffers import flush_for_all, open_traces
from clarray_ops.runtime.streams import Stream

_NUMPY_SCALARS = frozenset(dtype.type for dtype in DTYPES)
_NUMBERS = frozenset(WEAK) | _NUMPY_SCALARS
_EXACT = frozenset(
    [int, bool, str, type, type(None), EllipsisType, Missing, *map(type, DTYPES), type(np.sum)]
)
_THEMSELVES = frozenset([int, str, type(None)])  # which equal nothing else in a signature
_NO_KEYWORDS: Mapping[str, Any] = MappingProxyType({})
_DIRECT = "direct"  # in the cache, for a signature that cannot be staged
_bits = struct.Struct("d").pack  # which tell zeros and NaNs apart


class Operation:
    """A function that looks only at its arguments, and at a device array's values only through `bind`.

    With `binds_numbers`, it only converts the numbers among them to operands, so they are not part of its
    signature; but for those that `is_special` picks. A host array of up to `constant_size` elements is part
    of it, and stays on the device.
    """

    __slots__ = ("constant_size", "direct", "function", "is_special", "name", "numbers", "sizes")

    def __init__(
        self, name: str, function: Callable[..., Any], *, direct: Callable[..., Any] | None = None,
        binds_numbers: bool = False, is_special: Callable[[Any], bool] | None = None,
        constant_size: int = LONGEST_SEQUENCE, sizes: Sizes | None = None,
    ) -> None:  # fmt: skip
        self.constant_size, self.sizes = constant_size, sizes
        self.name, self.function, self.direct = name, function, direct or function
        self.numbers, self.is_special = _NUMBERS if binds_numbers else frozenset(), is_special


def operation(function: Callable[P, R], **options: Any) -> Function[P, R]:
    """For a public function that is an Operation. As under `errors.named`, its errors name it."""
    name = public_name(function)
    staged = Operation(name, function, direct=lazy.taking_dask(name, function), **options)

    @functools.wraps(function)
    def public(*args: Any, **keywords: Any) -> Any:
        try:
            return call(staged, args, keywords)
        except REFUSALS as error:
            raise with_name(name, error) from None

    return narrowed(public)


def operation_of_numbers(function: Callable[P, R]) -> Function[P, R]:
    return operation(function, binds_numbers=True)


def operation_of_floats(function: Callable[P, R]) -> Function[P, R]:
    """A float, such as a spacing, is only an operand. An integer may be an axis, and 0 may be an error."""
    return operation(function, binds_numbers=True, is_special=lambda x: type(x) is not float or not x)


def operation_of_windows(function: Callable[P, R]) -> Function[P, R]:
    """Weights and footprints seldom change, and on a GPU an upload can wait for the queue."""
    return operation(function, constant_size=32 * 32)


def operation_of_sizes(checks: Callable[..., Any], *names: str) -> Callable[[Callable[P, R]], Function[P, R]]:
    """For a function of one array, whose lengths and arguments of those names may be new in every call."""
    plain = Operation("", checks)

    def describe(x: Any, key: list[Any]) -> bool:
        return _describe(x, key, [], plain)

    return lambda function: operation(function, sizes=Sizes(function, checks, names, describe))


def call(operation: Operation, args: Sequence[Any], keywords: Mapping[str, Any] = _NO_KEYWORDS) -> Any:
    """Every small call's time is spent here, so the usual cases are written out."""
    mode: Any = current.get()
    if mode is not None and not mode.defers:
        return operation.direct(*args, **keywords)
    signature: list[Any] = [operation, overrides()]
    arrays: list[Any] = []
    numbers: list[Any] = []
    values = args
    if keywords:
        signature.append(tuple(keywords))
        values = (*args, *keywords.values())
    for x in values:
        kind = type(x)
        if isinstance(x, ArrayBase) and (aval := x._aval) is not None:
            signature.append(aval)
            arrays.append(x)
        elif kind in operation.numbers and not (operation.is_special and operation.is_special(x)):
            signature.append(kind)
            numbers.append(x)
        elif kind in _THEMSELVES:
            signature.append(x)
        elif kind in _EXACT:
            signature += kind, x
        elif not _describe(x, signature, arrays, operation):
            if unlabelled(x) is not x:
                return call(operation, *all_unlabelled(args, keywords))
            return operation.direct(*args, **keywords)
    if not arrays:
        return operation.direct(*args, **keywords)

    cache = (arrays[0].__dict__.get("_aval") or aval_of(operation.name, arrays[0])).stream.cache
    key = tuple(signature)
    staged = cache.get(key)
    scalars = None
    if type(staged) is Staged:
        if staged.written and len(arrays) > 1 and (aliases := _aliases(arrays, staged.written)):
            staged = cache.get((key, aliases))
        if type(staged) is Staged:
            scalars = _bound(staged, numbers) if numbers else staged.scalars
    if scalars is None:
        if operation.sizes and staged is None and mode is None:
            result = operation.sizes.call(args, keywords, arrays)
            if result is not None:
                return result
        staged, scalars = _found(operation, args, keywords, cache, key, arrays, numbers)
        if scalars is None:
            return operation.direct(*args, **keywords)

    if staged.constants:
        arrays += staged.constants
    if staged.sole_output is not None:
        if mode is None:
            executable = staged.executable
            if executable is not None and executable is not _DIRECT and not (open_traces or forks.is_forked):
                arrays.append(result := allocated(staged.name, staged.stream, staged.sole_output))
                executable.run(staged.stream, arrays, scalars, False)
                return result
        elif not staged.urgency:
            return mode.record_one(staged, arrays, scalars)
    if staged.graph is not None:
        stream = staged.stream
        outputs = _with_allocators(staged.outputs, arrays) if staged.careful else staged.outputs
        if mode is not None:
            arrays += mode.record(
                stream, staged.graph, arrays, scalars, outputs, staged.written, staged.urgency
            )
        else:
            if open_traces or forks.is_forked:
                forks.check_process()
                flush_for_all(arrays, staged.written)
            for fields in outputs:  # first, so that no table is made for a result that cannot be
                arrays.append((_with_allocator if staged.careful else allocated)(staged.name, stream, fields))
            executable = staged.executable or _linked(staged)
            if executable is _DIRECT:
                del arrays
                return operation.direct(*args, **keywords)
            executable.run(stream, arrays, scalars, staged.careful)

    if staged.sequence is not None:
        return staged.sequence(
            [view_with(arrays[k], *view) if view[0] else arrays[k] for k, *view in staged.results]
        )
    for source, fields, shift in staged.results:
        return arrays[source] if fields is None else view_with(arrays[source], fields, shift)
    return None


def _describe(x: Any, signature: list[Any], arrays: list[Any], operation: Operation) -> bool:
    """Add what tells the value from all others, and collect the device arrays in it. False if nothing can."""
    kind = type(x)
    if kind is float:
        signature += kind, _bits(x)
    elif kind in _EXACT:
        signature += kind, x
    elif kind is tuple or kind is list:
        signature += kind, len(x)
        if len(x) > LONGEST_SEQUENCE or len(signature) > LONGEST_SEQUENCE**2:
            return False
        for item in x:
            if type(item) is int:
                signature.append(item)
            elif not _describe(item, signature, arrays, operation):
                return False
    elif isinstance(x, cla.Array):
        if x.dtype not in DTYPES:
            return False
        signature.append(x.__dict__.get("_aval") or aval_of(operation.name, x))
        arrays.append(x)
    elif kind is complex:
        signature += kind, _bits(x.real), _bits(x.imag)
    elif kind in _NUMPY_SCALARS or (
        kind is np.ndarray and x.size <= operation.constant_size and x.dtype in DTYPES
    ):
        signature += kind, x.dtype, x.shape, x.strides, x.tobytes()
    elif kind is slice:
        signature.append(kind)
        return all(type(n) is int or n is None for n in (x.start, x.stop, x.step)) and _describe(
            (x.start, x.stop, x.step), signature, arrays, operation
        )
    else:
        return False
    return True


def _bound(staged: Staged, numbers: Sequence[Any]) -> list[bytes] | None:
    """Its scalars, with those numbers. None if one needs the checks of the function itself."""
    if staged.packers is None:
        return staged.scalars
    scalars = staged.scalars.copy()
    try:
        for k, number, pack in staged.packers:
            scalars[k] = pack(numbers[number])
    except (struct.error, OverflowError):
        return None
    return scalars


def _found(
    operation: Operation, args: Sequence[Any], keywords: Mapping[str, Any], cache: Any, key: Any,
    arrays: list[Any], numbers: list[Any], aliases: tuple[tuple[int, int, bool], ...] = (),
) -> tuple[Any, list[bytes] | None]:  # fmt: skip
    """The staged call and its scalars, or no scalars if the call must be made directly.

    One that depends on the values of its numbers is kept under those too, as is one whose arrays overlap.
    """
    staged = cache.get(key)
    scalars = _bound(staged, numbers) if type(staged) is Staged else None
    if scalars is None:
        exact = [key]
        for x in numbers:
            _describe(x, exact, [], operation)
        staged = cache.get(tuple(exact)) if numbers else staged
        if staged is None:
            staged = stage(operation.name, operation.function, args, keywords, arrays, numbers, aliases)
            is_general = (
                staged is not None and staged.packers is not None and _bound(staged, numbers) is not None
            )
            if staged is not None and not is_general:
                staged.packers = None
            cache.add(
                key if is_general or not numbers else tuple(exact),
                staged or _DIRECT,
                staged.weight if staged else 0,
            )
        if type(staged) is not Staged:
            return staged, None
        scalars = staged.scalars
    if staged.written and not aliases and (aliases := _aliases(arrays, staged.written)):
        return _found(operation, args, keywords, cache, (key, aliases), arrays, numbers, aliases)
    return staged, scalars


def _aliases(arrays: Sequence[Any], written: Sequence[int]) -> tuple[tuple[int, int, bool], ...]:
    """Each array that overlaps a written one, that one, and whether they start at one address."""
    found = []
    for w in written:
        target = arrays[w]
        block = target.__dict__["base_data"]
        for k, x in enumerate(arrays):
            if k == w:
                continue
            if x is target:
                found.append((k, w, True))
                continue
            own_block = x.__dict__["base_data"]
            if own_block is not block and type(own_block) is type(block) is PooledBuffer:
                continue
            (home, at), (own_home, own_at) = place_of(target), place_of(x)
            if own_home == home:
                (first, end), (own_first, own_end) = aval_of("", target).extent, aval_of("", x).extent
                if at + first < own_at + own_end and own_at + own_first < at + end:
                    found.append((k, w, own_at == at))
    return tuple(found)


def _linked(staged: Staged) -> Any:
    """A staged call keeps its executable, but for one with large tables, which the cache may drop."""
    assert staged.graph is not None
    found = staged.stream.cache.get(staged.graph)
    if found is None:
        try:
            found = staged.graph.linked(staged.stream)
        except UnsupportedError:  # `bind` has the fallback
            found = _DIRECT
        staged.stream.cache.add(staged.graph, found, weight_of(getattr(found, "weight", 0)))
    if not weight_of(getattr(found, "weight", 0)):
        staged.executable = found
    return found


def _with_allocators(outputs: Sequence[dict[str, Any]], arrays: Sequence[Any]) -> list[Any]:
    return [
        {**fields, "allocator": arrays[k].allocator} if type(k := fields["allocator"]) is int else fields
        for fields in outputs
    ]


def _with_allocator(name: str, stream: Stream, fields: dict[str, Any]) -> Any:
    events: list[Any] = []
    return from_fields(fields, stream.fresh(name, fields["nbytes"], fields["allocator"], events), events)
