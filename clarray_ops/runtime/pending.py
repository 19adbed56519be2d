"""Work that has been enqueued: the events that arrays carry, and the memory that it still needs."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Sequence
from typing import Any

import pyopencl as cl
import pyopencl.array as cla

from clarray_ops.runtime.buffers import buffer_of, events_of

# A kernel's arguments are shared state, and so are the event lists of arrays that threads share.
launching = threading.Lock()

held: deque[tuple[cl.Event, list[Any]]] = deque()
_holding = threading.Lock()


def is_finished(event: cl.Event) -> bool:
    return event.command_execution_status <= cl.command_execution_status.COMPLETE


def record(event: cl.Event, events: list[cl.Event]) -> None:
    """The new event stands for all of an array's others. The caller holds `launching`.

    Dropping a pending NannyEvent would block.
    """
    events[:] = [*[x for x in events if isinstance(x, cl.NannyEvent) and not is_finished(x)], event]


def add_event(array: cla.Array, event: cl.Event) -> None:
    """Beside its others. The work may be on any queue, so the memory is held until it is done."""
    with launching:
        events_of(array).append(event)
    hold(event, [buffer_of(array)])


def wait_for(array: cla.Array, events: list[cl.Event]) -> None:
    """For some of the array's own. Those that another thread adds meanwhile are kept."""
    if events:
        cl.wait_for_events(events)
        with launching:
            events_of(array)[:] = [x for x in events_of(array) if x not in events]
    release_finished()


def cover(queue: cl.CommandQueue, arrays: Sequence[cla.Array], memory: list[Any]) -> None:
    """For a call that was cut short, as by Ctrl-C, and may have enqueued work that no array knows of."""
    with contextlib.suppress(cl.Error):
        marker = cl.enqueue_marker(queue)
        hold(marker, memory)
        queue.flush()
        for array in arrays:
            add_event(array, marker)


def hold(event: cl.Event, memory: list[Any]) -> None:
    """Keep `memory` from being freed or reused until the event completes."""
    held.append((event, memory))


def release_finished() -> None:
    """Up to the first that is pending. That goes to the back, so that one busy queue holds up no other."""
    if not held:
        return
    with _holding:
        while held and is_finished(held[0][0]):
            held.popleft()
        held.rotate(-1)


def release_all_finished() -> None:
    """Also what `release_finished` keeps because work that was held earlier is still pending."""
    for event, memory in list(held):
        if memory and is_finished(event):
            memory.clear()


def finish_held() -> None:
    """Wait for the work that memory is held for, and release that."""
    for event, _ in list(held):
        with contextlib.suppress(cl.Error):  # whoever reads the result is told of a failure
            if event.command_type != cl.command_type.USER:  # that is no work, and may never complete
                event.wait()
    release_all_finished()
