"""A fused function's arguments: the arrays to trace, and the keys under which the rest is remembered."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.core.layout import WORD
from clarray_ops.dispatch.config import stream_for
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.explaining import Placeholder, explaining
from clarray_ops.dispatch.operands import leader, operand
from clarray_ops.errors import LONGEST_SEQUENCE, UnsupportedError
from clarray_ops.fusion.trees import describe, leaves, mapped
from clarray_ops.runtime.arrays import ArrayBase, stream_of
from clarray_ops.runtime.borrowing import can_borrow, fit_together, layout_in_place, with_borrowed
from clarray_ops.runtime.streams import Stream
from clarray_ops.runtime.transfers import as_uploaded, upload


class Arguments:
    """Beside a device array, a small host array is a static argument, as it may be a shape or a padding."""

    def __init__(self, args: tuple[Any, ...], keywords: dict[str, Any], settings: tuple[Any, ...]) -> None:
        self._given = (args, keywords)
        for most_by_value in (LONGEST_SEQUENCE, 0):
            static: list[Any] = [settings, len(args), *keywords]
            found: list[Any] = []
            is_known = describe((*args, *keywords.values()), static, found, most_by_value)
            self.on_host = True
            for x in found:
                if type(x) is not np.ndarray and not callable(x):
                    self.on_host = False
                    break
            if not self.on_host:
                break

        self.functions: list[Any] = []
        self.arrays: list[Any] = []  # each once
        numbers: dict[int, int] = {}
        sizes: list[Any] = []
        for x in found:
            if callable(x):
                self.functions.append(x)
                continue
            static.append(numbers.setdefault(id(x), len(numbers)))
            if len(numbers) > len(self.arrays):
                self.arrays.append(x)
            static += x.dtype, len(x.shape)
            if isinstance(x, cla.Array):
                static += (
                    x.queue or x.context,
                    x.allocator,
                    isinstance(x, ArrayBase) and (x._read_only, x._is_scalar),
                )
                sizes += x.shape, x.strides, x.offset % WORD
            elif type(x) is np.ndarray:
                static.append(x.flags.writeable)
                sizes += x.shape, as_uploaded(x).strides
        # Each gets a copy of its own on the device, where a write into one would not show in the other.
        has_copies = any(type(x) is np.ndarray for x in self.arrays)
        self.overlap_on_host = has_copies and _any_overlap(leaves(self._given))
        is_known = is_known and not self.overlap_on_host
        self.tape_key = tuple(static) if is_known else None
        self.key = (self.tape_key, *sizes) if is_known else None

    def has_device(self) -> bool:
        try:
            self.stream()
        except UnsupportedError:  # which each call that the function makes will say
            return False
        return True

    def stream(self) -> Stream:
        first = leader("fuse", [x for x in self.arrays if isinstance(x, cla.Array)])
        return stream_for(None) if first is None else stream_of(first)

    def on_device(self, borrowed: Mapping[int, cla.Array] = MappingProxyType({})) -> list[Any]:
        return [borrowed[k] if k in borrowed else self._moved(x) for k, x in enumerate(self.arrays)]

    def lending(self, work: Callable[[list[Any]], Any]) -> Any:
        """`work(on_device())`, for host arrays that it only reads and waits for. A CPU uses them in place."""
        stream = self.stream()
        hosts = {
            k: x for k, x in enumerate(self.arrays) if x.flags.forc and can_borrow(stream, layout_in_place(x))
        }
        if not fit_together(stream, list(hosts.values())):
            hosts = {}
        return with_borrowed(
            "fuse",
            stream,
            list(hosts.values()),
            lambda lent: work(self.on_device(dict(zip(hosts, lent, strict=True)))),
        )

    def _moved(self, x: Any) -> Any:
        if type(x) is not np.ndarray:
            return x if isinstance(x, cla.Array) else operand("fuse", x)
        stream, layout = self.stream(), as_uploaded(x)
        if explaining.get():
            return Placeholder(layout)
        array: Any = upload("fuse", stream, x)
        array._read_only = not x.flags.writeable
        return array

    def passed_to(self, function: Callable[..., Any], traced: Sequence[Any]) -> Any:
        """Call it with those in place of the arrays."""
        twins = {id(x): twin for x, twin in zip(self.arrays, traced, strict=True)}
        args, keywords = passed = mapped(self._given, lambda x: twins.get(id(x), x), sharing=True)
        copies = [
            new for new, old in zip(*map(_containers, (passed, self._given)), strict=True) if new is not old
        ]
        before = list(map(id, leaves(copies)))
        result = function(*args, **keywords)
        if before != list(map(id, leaves(copies))):
            raise TypeError(
                "fuse: the function changed a list or dict of arrays that it was given; return a new one"
            )
        return result

    def write_back(self, arrays: Sequence[Any], changed: Collection[int]) -> None:
        for k in changed:
            if type(host := self.arrays[k]) is np.ndarray and host.flags.writeable:
                download("fuse", arrays[k], out=host)


def _any_overlap(values: list[Any]) -> bool:
    """Whether the bounds of two different host arrays overlap, and one of them may be written."""
    arrays = {id(x): x for x in values if isinstance(x, np.ndarray) and x.size}.values()
    if len(arrays) < 2 or not any(x.flags.writeable for x in arrays):
        return False
    bounds = sorted(map(np.lib.array_utils.byte_bounds, arrays))
    return any(start < end for (_, end), (start, _) in itertools.pairwise(bounds))


def _containers(given: Any) -> list[Any]:
    return [*given[0], *given[1].values()]


def downloaded(result: Any) -> Any:
    def on_host(x: Any) -> Any:
        if not isinstance(x, ArrayBase):
            return x
        return download("fuse", x)[()] if x._is_scalar else download("fuse", x)

    return mapped(result, on_host, sharing=True)
