"""A copy as rows without holes in the target, which all have the same sources but for an offset."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.layout import Axis, Space
from clarray_ops.core.tuning import Tuning
from clarray_ops.primitives.copy.walks import IN, OUT, Move
from clarray_ops.primitives.resample.filters import Indices


class Crossing(NamedTuple):
    """How a row passes through a window, as in kernels/copy/gaps.h."""

    stride: int
    steps: int
    step_bytes: int


class Rows(NamedTuple):
    run: int  # bytes that are neighbours in the source too
    sources: Indices  # of each run of a row
    space: Space  # of the rows' starts
    crossings: dict[int, Crossing]  # by form, for the windows that change along a row
    missing: int = 0  # bytes that the last row along the fastest axis lacks

    @classmethod
    def of(cls, job: Move, tuning: Tuning) -> Rows | None:
        """A row takes the target's fastest axes until it is long enough. The offsets count bytes."""
        first = rows = cls(job.space.fastest.size, np.zeros(1, np.int64), job.space.outer, {})
        while rows.space.fastest.strides[OUT] == rows.size:
            if rows is not first and (rows.missing or 2 * rows.size > tuning.copy_row_bytes):
                break
            most = tuning.copy_row_runs * rows.run if rows is first else tuning.copy_plane_bytes
            longer = _extended(job, rows, tuning.copy_row_bytes, most)
            if longer is None:
                break
            rows = longer
        return None if rows is first else rows

    @property
    def size(self) -> int:
        return len(self.sources) * self.run

    @property
    def stretch(self) -> int:
        """The bytes that follow each other in the target, along one more axis at the most."""
        down = self.space.fastest
        return self.size * (down.size if down.strides[OUT] == self.size else 1)


def lookup_forms(job: Move, axis: Axis) -> list[int]:
    return [form for form in range(2 + len(job.limits), len(job.space.origin)) if axis.strides[form]]


def advance(job: Move, axis: Axis) -> int:
    """How far a step moves in the source, on average."""
    distance = axis.strides[IN]
    for form in lookup_forms(job, axis):
        assert job.lookup is not None
        (size,) = [whole.size for whole in job.space.axes if whole.strides[form]]
        entries = job.lookup[job.space.origin[form] :]
        distance += int(entries[size - 1] - entries[0]) * axis.strides[form] // (size - 1)
    return distance


def _extended(job: Move, rows: Rows, enough: int, most: int) -> Rows | None:
    """With the next axis: cut to `enough` bytes, or if it cannot be cut, whole within `most`."""
    axis, crossings = rows.space.fastest, rows.crossings
    windows = [form for form in range(2, 2 + len(job.limits)) if axis.strides[form]]
    if windows and not job.fill:
        return _cropped(job, rows, windows[0], most)
    steps = axis.size if lookup_forms(job, axis) else even_share(axis.size, max(enough // rows.size, 2))
    if steps * rows.size > max(most, enough) or crossings.keys() & windows:
        return None
    crossings = crossings | {form: Crossing(axis.strides[form], steps, rows.size) for form in windows}
    space = Space.of(
        [axis.every(steps, ceil_div(axis.size, steps)), *rows.space.outer.axes], rows.space.origin
    )
    sources = repeated(job, rows.sources, axis.every(1, steps))
    return Rows(rows.run, sources, space, crossings, -axis.size % steps * rows.size)


def _cropped(job: Move, rows: Rows, form: int, most: int) -> Rows | None:
    """With all the axes along which a window changes, less the points that lie outside it."""
    step, sources, space, count = rows.space.fastest, rows.sources, rows.space, 1
    while any(axis.strides[form] for axis in space.axes):
        axis = space.fastest
        continues = axis.strides[OUT:] == step.every(count, 1).strides[OUT:]
        if not continues or (count := count * axis.size) * rows.size > most:
            return None
        sources, space = repeated(job, sources, axis), space.outer
    places = space.origin[form] + np.arange(count) * step.strides[form]
    (inside,) = np.nonzero((places >= 0) & (places < job.limits[form - 2]))
    if not len(inside):
        return None
    space = space.moved(Axis(count, (0, *step.strides[OUT:])), int(inside[0]))
    return rows._replace(sources=sources.reshape(count, -1)[inside].ravel(), space=space)


def repeated(job: Move, sources: Indices, axis: Axis) -> Indices:
    """The kernel still adds the first entry of a lookup along the axis."""
    along = np.arange(axis.size)
    offsets = along * axis.strides[IN]
    for form in lookup_forms(job, axis):
        assert job.lookup is not None
        entries = job.lookup[job.space.origin[form] + along * axis.strides[form]]
        offsets = offsets + (entries - entries[0])
    return (offsets[:, None] + sources).ravel()
