"""What the planners of random numbers share."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from clarray_ops.arguments.common import Shape
from clarray_ops.core.elements import value_type
from clarray_ops.core.layout import Space
from clarray_ops.core.schedule import Macros, Schedule, View


def parameters(shape: Shape, a: View, b: View) -> tuple[Space, Macros]:
    """The offsets of two parameters for each result in C order, and the macros of random.h."""
    steps = [x.layout.broadcast_to(shape).steps[::-1] for x in (a, b)]
    macros: dict[str, str | int] = {"FORMS": 2}
    for letter, view in ("A", a), ("B", b):
        macros |= {letter: value_type(view.layout.dtype), f"{letter}_VARIES": int(not view.layout.immediate)}
    return Space.over(shape[::-1], *steps).ordered(lambda _: 0), macros


@contextlib.contextmanager
def in_a_row(schedule: Schedule, result: View, alignment: int = 1) -> Iterator[View]:
    """What the launches within write: the result if it is in C order and so aligned, or else a temporary."""
    layout = result.layout
    if layout.c_contiguous and layout.misalignment % alignment == 0:
        yield result
        return
    from clarray_ops.primitives.copy.transfer import transfer

    yield (row := schedule.scratch(layout.shape, layout.dtype))
    transfer(schedule, row, result)
