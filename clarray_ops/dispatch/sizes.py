"""The short way of a call that differs from earlier ones only in its sizes."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import overrides
from clarray_ops.dispatch.passing import kind_of, run_for
from clarray_ops.errors import REFUSALS
from clarray_ops.runtime import forks
from clarray_ops.runtime.arrays import aval_of, empty, from_fields, overlap
from clarray_ops.runtime.avals import HOST_DATA, ON_HOST, READ_ONLY, UNUSUAL, fields_of
from clarray_ops.runtime.buffers import flush_for_all, open_traces
from clarray_ops.runtime.pool import COARSE_BITS
from clarray_ops.runtime.streams import Stream

LARGEST_ROUNDED = 2**26  # the bytes of a result that gets a block for many sizes, as changing ones come to


class Sizes:
    """The short way through a function of one array and `out`, past its usual checks and its staging.

    `checks` takes all the arguments of a call. It gives None; or the call's request, a function, and whether
    that makes whole requests. From the array's shape and the arguments of those `names`, the function
    makes the shape of a like call's result, and its samplings or its request.
    """

    def __init__(
        self, function: Callable[..., Any], checks: Callable[..., Any], names: Sequence[str],
        describe: Callable[[Any, list[Any]], Any],
    ) -> None:  # fmt: skip
        """`describe` adds what tells a value from all others to a key."""
        self._function, self._checks, self._names, self._describe = function, checks, names, describe

    def call(self, args: Sequence[Any], keywords: Mapping[str, Any], arrays: list[Any]) -> Any:
        """None if the call must go the usual way, as a refused one does. `arrays` are all that it has."""
        a, out = arrays[0], cast("Any", keywords.get("out"))
        has_no_others = arrays[-1] is out if len(arrays) == 2 else out is None and len(arrays) == 1
        if not (0 < len(args) < 3 and args[0] is a and has_no_others) or forks.is_forked:
            return None
        given = a.__dict__.get("_aval") or aval_of("", a)
        stream, traits, (shape, strides, dtype, misalignment, _) = given.stream, given.traits, given.layout
        sizes, key = {}, [self, overrides(), dtype, len(shape), None if out is None else out.dtype]
        for name, x in keywords.items():
            if name in self._names:
                sizes[name] = x
            elif type(x) is str:
                key += name, x
            elif name != "out":
                key.append(name)
                self._describe(x, key)
        try:
            known = stream.cache.get(tuple(key))
            if known is None:
                known = self._learned(stream, tuple(key), args, keywords)
            if not known:
                return None
            name, find, check, fields = known
            result_shape, samplings = check(shape, *args[1:], **sizes)
            written = None if out is None else aval_of(name, out)
        except REFUSALS:
            return None

        if written is None:
            packed, nbytes = [], fields["nbytes"]
            for n in result_shape[::-1]:
                packed.append(nbytes)
                nbytes *= n
            out_strides = tuple(packed[::-1])
        else:
            traits, out_strides = traits | written.traits, written.layout.strides
            is_writable = written.is_distinct and written.layout.aligned and not written.traits & READ_ONLY
            fits = (written.stream, written.shape, out.dtype) == (stream, result_shape, fields["dtype"])
            if not (is_writable and fits) or overlap(name, a, out):
                return None
        if traits & (ON_HOST | HOST_DATA) or math.gcd(misalignment, *strides) % dtype.itemsize:
            return None
        found = find(samplings, shape, strides, out_strides)
        if found is None:
            return None

        if open_traces:
            flush_for_all(arrays, range(1, len(arrays)))
        if out is None and (traits & UNUSUAL or nbytes > LARGEST_ROUNDED or key[1]):
            out = empty(name, stream, Layout(result_shape, out_strides, fields["dtype"]), a)
        elif out is None:
            coarse = 1 << max(nbytes.bit_length() - 1 - COARSE_BITS, 0)
            out = from_fields(fields, stream.allocate(name, nbytes + coarse - 1 & -coarse, stream.pool), [])
            out.__dict__.update(
                shape=result_shape, strides=out_strides, nbytes=nbytes, size=nbytes // fields["nbytes"]
            )
        found[0](stream, (a, out), (), traits & UNUSUAL != 0, found[1])
        return out

    def _learned(self, stream: Stream, key: Any, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        """What all like calls share, or False."""
        bound = inspect.signature(self._function).bind(*args, **keywords)
        bound.apply_defaults()
        found = self._checks(**bound.arguments)
        if found is None or overrides() == "numpy":
            return stream.cache.add(key, False)
        (request, check, is_whole), data = found, args[0].dtype
        find: Callable[..., Any]
        if is_whole:
            find = functools.partial(run_for, stream, data)
        elif not request.samplings:  # which tells nothing of the others
            return False
        elif kind := kind_of(stream, request, data):
            find = kind.run_for
        else:
            return stream.cache.add(key, False)
        fields = fields_of(stream.context, stream.queue, Layout((), (), request.dtype), (), stream.pool)
        return stream.cache.add(key, (request.name, find, check, fields))
