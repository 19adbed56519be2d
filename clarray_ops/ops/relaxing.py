"""Work that is repeated until a flag on the device says that it is done. Ctrl-C stops it between batches."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.common import DType
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import backend, stream_for
from clarray_ops.dispatch.device import checked_value, download, values_of
from clarray_ops.dispatch.explaining import Placeholder, explanation
from clarray_ops.dispatch.fallback import allow_fallback
from clarray_ops.dispatch.operands import Operand, following, is_on_host, leader
from clarray_ops.dispatch.views import sliced
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.flood import Begin, Finish, Relax, Stage
from clarray_ops.primitives.flood.workspace import Flood, workspace_of
from clarray_ops.runtime.arrays import stream_of
from clarray_ops.runtime.counters import count
from clarray_ops.runtime.transfers import upload

WORDS = np.dtype(np.int32)
LAST_BATCH = 5  # later ones are planned as this one is


def in_stages(
    name: str, on_device: Callable[..., Any], on_host: Callable[..., Any], operands: Sequence[Operand | None],
    result: Layout | None = None,
) -> Any:  # fmt: skip
    """What `bind` does for one primitive, for stages that have no form in NumPy and keep their data.

    Both functions take the operands. `result` is for `explain`, unless it depends on their values.
    """
    first, given = leader(name, operands), [x for x in operands if x is not None]
    is_hosted, reason = all(map(is_on_host, given)), "the back end is set to it"
    if backend() != "numpy":
        try:
            stream = stream_for(None) if first is None else stream_of(first)
            if stream.compiler.unusable:
                raise UnsupportedError(stream.compiler.unusable)
        except UnsupportedError as error:
            allow_fallback(name, reason := str(error))
            count("fallbacks", not explanation())
        else:
            found = on_device(*[_uploaded(name, stream, x, first) for x in operands])
            return (
                download(name, found)
                if is_hosted and isinstance(found, cla.Array)
                else following(given, found)
            )
    if (explaining := explanation()) and result is not None:
        explaining.note("numpy", reason)
        return Placeholder(result, first, is_hosted)
    found = on_host(*[None if x is None else values_of(name, x) for x in operands])
    return found if first is None else following(given, upload(name, stream_of(first), found))


def _uploaded(name: str, stream: Any, x: Any, first: cla.Array | None) -> Any:
    if x is None or not is_on_host(x):
        return x
    return (
        Placeholder(Layout.contiguous(x.shape, x.dtype), first) if explanation() else upload(name, stream, x)
    )


def is_set(name: str, words: Operand) -> bool:
    """It waits for the first of them. An explanation shows one batch."""
    return bool(checked_value(name, sliced(name, words, 0, 0)))


def flooded(name: str, flood: Flood, dtype: DType, *inputs: Operand, markers: Sequence[Operand] = ()) -> Any:
    """The result of all the flood's rules, given the inputs of `Begin` and the markers of `Finish`."""
    stage = Stage(name, (workspace_of(flood).nbytes // WORDS.itemsize,), WORDS, flood)
    state = bind(Begin(stage), *inputs)
    for rule in flood.rules:
        for batch in itertools.count():
            rounds = Relax(stage._replace(rule=rule, batch=min(batch, LAST_BATCH)))
            bind(rounds, state, *(markers if rule == "lines" else ()), out=state)
            if not is_set(name, state):
                break
    return bind(Finish(Stage(name, flood.terrain.shape, dtype, flood)), state, *markers, scalar=False)
