"""An executable that takes twins of some inputs; see fusion/twins.py."""

from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import pyopencl as cl

from clarray_ops.core.layout import WORD
from clarray_ops.runtime.arrays import aval_of
from clarray_ops.runtime.buffers import buffer_of
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.streams import Stream


class Twinned(NamedTuple):
    executable: Executable
    groups: Sequence[Sequence[int]]  # of inputs, each within one plain buffer

    @property
    def weight(self) -> int:
        return self.executable.weight

    def twins(self, stream: Stream, inputs: Sequence[Any]) -> list[Any]:
        """With the attributes that an executable reads. The copies are enqueued."""
        found = []
        for group in self.groups:
            arrays = [inputs[k] for k in group]
            spans = [[x.offset + end for end in aval_of("fuse", x).extent] for x in arrays]
            first = min([start for start, _ in spans]) // WORD * WORD
            nbytes = max([end for _, end in spans]) - first
            source, memory = buffer_of(arrays[0]), stream.fresh("fuse", nbytes, stream.pool, earlier := [])
            earlier += [event for x in arrays for event in stream.events_before(x)]
            events = [
                stream.needing_memory("fuse", nbytes, _copied, stream, source, first, memory, nbytes, earlier)
            ]
            own = {"base_data": memory, "events": events, "allocator": stream.pool, "nbytes": nbytes}
            found += [SimpleNamespace(offset=x.offset - first, **own) for x in arrays]
        return found


def _copied(stream: Stream, source: Any, first: int, target: Any, nbytes: int, earlier: Any) -> cl.Event:
    return cl.enqueue_copy(
        stream.queue, target, source, byte_count=nbytes, src_offset=first, wait_for=earlier
    )
