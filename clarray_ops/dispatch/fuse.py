"""`fuse`, and what a fused function's arguments are while it runs."""

from __future__ import annotations

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import DTYPES
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.config import backend, stream_for
from clarray_ops.dispatch.deferring import Deferring
from clarray_ops.dispatch.describing import Describing
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.explaining import ArraySpec, Explanation
from clarray_ops.dispatch.host_arguments import HostMemory
from clarray_ops.dispatch.operands import leader
from clarray_ops.errors import LONGEST_SEQUENCE, F, UnsupportedError, shown
from clarray_ops.modes import current
from clarray_ops.runtime.arrays import ArrayBase, stream_of, view_of
from clarray_ops.runtime.buffers import events_of
from clarray_ops.runtime.transfers import as_uploaded

_AS_THEY_ARE = (ArrayBase, int, float, str, type(None))
_PLAIN = (*_AS_THEY_ARE[1:], np.generic, np.dtype, type)


def fuse(function: F, /) -> F:
    """Run a function of arrays in as few launches as possible, with the same result.

    The function runs on every call, but its array work is deferred until it returns or needs a value. Then
    elementwise chains, with views, pads, rolls and table lookups, join each other and the resizes, reductions
    and products beside them. `explain` shows which launches are left.

    >>> @clo.fuse
    ... def distance(a, b):
    ...     return ((a - b) ** 2).sum(axis=-1)
    >>> a = clo.asarray([[0.0, 3.0], [1.0, 1.0]])
    >>> distance(a, a[::-1])
    Array([5., 5.])
    >>> len(clo.explain(distance, a, a).launches)
    1
    """
    if not callable(function):
        raise TypeError(f"fuse: expected a function, not {shown(function)}")

    @functools.wraps(function)
    def fused(*args: Any, **keywords: Any) -> Any:
        return _call(function, args, keywords)

    vars(fused)["_is_fused"] = True
    return cast("F", fused)


def _call(function: Callable[..., Any], args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    mode = current.get()
    if isinstance(mode, Explanation):
        return _explained(function, args, keywords, mode)
    if mode is not None and not mode.defers:
        return function(*args, **keywords)
    run = Deferring().run if mode is None else _within_another
    values = (*args, *keywords.values()) if keywords else args
    for x in values:
        if not isinstance(x, _AS_THEY_ARE):
            break
    else:
        return run(function, args, keywords)
    if _stay_as_they_are(values):
        return function(*args, **keywords) if backend() == "numpy" else run(function, args, keywords)
    if lazy.is_among(values):
        return lazy.interop("fusing").call(function, args, keywords)
    if backend() == "numpy":
        return function(*args, **keywords)
    try:
        arguments = _Arguments((args, keywords))
    except UnsupportedError:  # there is no device, which each call that the function makes will say
        return function(*args, **keywords)
    try:
        return arguments.restored(run(function, *arguments.passed))
    finally:
        arguments.close()


def _stay_as_they_are(values: Sequence[Any]) -> bool:
    """A quick answer for the usual company of our arrays: small host arrays, and flat lists and tuples."""
    has_ours = False
    for x in values:
        kind = type(x)
        if kind is np.ndarray:
            if x.size > LONGEST_SEQUENCE:
                return False
            continue
        for item in x if kind is tuple or kind is list else (x,):
            if isinstance(item, ArrayBase):
                has_ours = True
            elif not isinstance(item, _PLAIN):
                return False
    return has_ours


def _within_another(function: Callable[..., Any], args: Any, keywords: Any) -> Any:
    return function(*args, **keywords)


def _explained(function: Callable[..., Any], args: Any, keywords: Any, explanation: Explanation) -> Any:
    """What `explain` takes the shape and the dtype from."""
    if backend() == "numpy":
        raise TypeError("explain: this call of a fused function runs step by step, so it has no plan")
    trace = Describing(explanation)
    given = _Arguments((args, keywords), trace).passed
    found = [
        ArraySpec(x.shape, x.dtype) if isinstance(x, cla.Array) else x
        for x in _leaves((trace.run(function, *given), given))
        if isinstance(x, cla.Array | np.ndarray | np.generic)
    ]
    del given
    trace.make_stored()
    if not found:
        raise TypeError("explain: the fused function neither takes nor gives an array")
    return found[0]


class _Arguments:
    """NumPy's and pyopencl's arrays become Arrays, also within lists, tuples and dicts.

    Beside a device array a small host array stays as it is, since it may be a shape or a padding.
    """

    def __init__(self, given: Any, describing: Describing | None = None) -> None:
        found: Any = {
            id(x): x for x in _leaves(given) if isinstance(x, cla.Array | np.ndarray | ArraySpec)
        }.values()
        self._on_host = all(isinstance(x, np.ndarray) for x in found)
        self._twins: dict[int, tuple[Any, Any]] = {}  # by its identity, an argument and what is passed for it
        self._hosts: dict[int, HostMemory] = {}  # by the identity of their arrays' events
        least = 0 if self._on_host else LONGEST_SEQUENCE
        stream = None
        for x in found:
            if isinstance(x, cla.Array):
                if not isinstance(x, ArrayBase) and x.dtype in DTYPES:
                    self._twins[id(x)] = x, view_of(x, Layout(x.shape, x.strides, x.dtype))
                continue
            is_data = type(x) is np.ndarray and x.ndim and x.size > least and x.dtype in DTYPES
            if not (is_data or (describing and isinstance(x, ArraySpec))):
                continue
            if stream is None:
                first = leader("fuse", [y for y in found if isinstance(y, cla.Array)])
                stream = stream_for(None) if first is None else stream_of(first)
            if describing:
                layout = as_uploaded(x) if is_data else Layout.contiguous(x.shape, x.dtype)
                self._twins[id(x)] = x, describing.stand_in(stream, layout, x)
            else:
                memory = HostMemory(stream, x)
                self._hosts[id(memory.events)], self._twins[id(x)] = memory, (x, memory.array)
        self._originals = {id(twin): x for x, twin in self._twins.values()}
        self._layouts = [(twin.shape, twin.dtype, twin._read_only) for _, twin in self._twins.values()]
        self._copies: dict[int, tuple[Any, Any]] = {}
        self.passed = _mapped(given, lambda x: self._twins.get(id(x), (x, x))[1], self._copies)
        # Each list and dict that is passed as a copy, and what both held.
        self._contents = [
            (old, new, old.copy(), new.copy())
            for old, new in self._copies.values()
            if new is not old and not isinstance(old, tuple)
        ]
        self._originals |= {id(new): old for old, new in self._copies.values() if new is not old}
        self._downloads: dict[int, tuple[Any, Any]] = {}
        self._sharers: defaultdict[int, set[int]] = defaultdict(set)  # the results, by their events

    def restored(self, result: Any) -> Any:
        """With the arguments themselves, views of host arguments, and NumPy's arrays for NumPy's."""
        for x in _leaves(result) if self._on_host else ():
            if isinstance(x, ArrayBase):
                self._sharers[id(events_of(x))].add(id(x))
        copies = {key: (x, x) for key, x in self._originals.items() if _is_container(x)}
        return _mapped(result, self._restored, copies) if self._twins else result

    def _restored(self, x: Any) -> Any:
        if not isinstance(x, ArrayBase) or id(x) in self._originals:
            return self._originals.get(id(x), x)
        if host := self._hosts.get(id(events_of(x))):
            return host.view(x)
        if not (self._on_host and x._is_host_data):
            return x
        if id(x) not in self._downloads:
            self._downloads[id(x)] = x, self._downloaded(x)
        return self._downloads[id(x)][1]

    def _downloaded(self, x: Any) -> Any:
        """Results that share memory still do."""
        if x._is_scalar:
            return download("fuse", x)[()]
        if x._base is not None and x.size and len(self._sharers[id(events_of(x))]) > 1:
            whole = self._restored(x._base)
            if isinstance(whole, np.ndarray) and whole.strides == x._base.strides:
                return np.ndarray(x.shape, x.dtype, whole.ravel("K"), x.offset - x._base.offset, x.strides)
        return download("fuse", x)

    def close(self) -> None:
        """Do to the arguments what the function did to those that it was passed."""
        for (x, twin), (shape, dtype, read_only) in zip(self._twins.values(), self._layouts, strict=True):
            if (twin.shape, twin.dtype) != (shape, dtype):
                if isinstance(x, np.ndarray):
                    if x.dtype != twin.dtype:
                        x.dtype = twin.dtype  # type: ignore[misc]
                    x.shape = twin.shape
                else:
                    vars(x).update(
                        {key: vars(twin)[key] for key in ("shape", "strides", "dtype", "size", "_flags")}
                    )
            if twin._read_only != read_only and isinstance(x, np.ndarray):
                x.flags.writeable = read_only
        try:
            for old, new, had, given in self._contents:
                (self._merge_dict if isinstance(old, dict) else self._merge_list)(old, new, had, given)
        finally:
            for host in self._hosts.values():
                host.close()

    def _merge_dict(self, old: Any, new: Any, had: Any, given: Any) -> None:
        """Only the function's changes, since the original may have been changed by another name."""
        for key in had.keys() - new.keys():
            old.pop(key, None)
        old.update(self.restored({k: x for k, x in new.items() if k not in given or given[k] is not x}))

    def _merge_list(self, old: Any, new: Any, had: Any, given: Any) -> None:
        if _is_same(new, given):
            return
        items = self.restored(list(new))
        if _is_same(old[: len(had)], had):
            old[: len(had)] = items
        elif min(len(old), len(new)) >= len(had):
            for k, x in enumerate(given):
                old[k] = old[k] if new[k] is x else items[k]
            old += items[len(had) :]
        else:
            raise RuntimeError("fuse: a list of host arrays was changed as an argument and by another name")


def _is_container(x: Any) -> bool:
    return type(x) in (tuple, list, dict) or (isinstance(x, tuple) and hasattr(x, "_make"))


def _is_same(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(map(operator.is_, a, b))


def _mapped(x: Any, function: Callable[[Any], Any], seen: dict[int, tuple[Any, Any]]) -> Any:
    """With the function applied to each leaf. Only containers that change are copied, each once."""
    if not _is_container(x):
        return function(x)
    if id(x) not in seen:
        seen[id(x)] = x, x  # for one that holds itself
        kind, old = type(x), x.values() if type(x) is dict else x
        new = [_mapped(item, function, seen) for item in old]
        if not all(map(operator.is_, old, new)):
            seen[id(x)] = (
                x,
                dict(zip(x, new, strict=True)) if kind is dict else getattr(kind, "_make", kind)(new),
            )
    return seen[id(x)][1]


def _leaves(x: Any) -> list[Any]:
    found: list[Any] = []

    def note(leaf: Any) -> Any:
        found.append(leaf)
        return leaf

    _mapped(x, note, {})
    return found
