"""How a CPU writes a line of results, in the terms of kernels/resample/writes.h and folded.h."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.core.schedule import Macros
from clarray_ops.primitives.resample.passes import OUT, Line, Pass

VECTOR = 16  # a line has whole vectors of this many elements, and one to spare
REGROUPED = 16  # pixels, or rows, that are put in another order at once; vectors must have as many lanes
WIDEST_PIXEL = 4  # for which that order is compiled


class Writing(NamedTuple):
    job: Pass  # whose batch lacks the planes
    order: str = "AS_READ"
    pixel: int | str = 1  # or FOLDED_CHANNELS
    planes: Line = Line()
    block: int = 0  # if rows are gathered, the most elements in each

    @property
    def macros(self) -> Macros:
        if self.folds:
            return {"WRITES": "resample/folded.h", "FOLDED_CHANNELS": self.pixel, "PLANES": "p.planes"}
        own: Macros = {
            "WRITE": self.order,
            "PIXEL": self.pixel,
            "PLANES": self.planes.size,
            "BLOCK": self.block,
        }
        return {"WRITES": "resample/writes.h", **own}

    @property
    def folds(self) -> bool:
        return self.order == "FOLDED"

    def room(self, usual_bytes: int) -> int:
        """The elements in the lines of all planes."""
        tuning = self.job.schedule.profile.tuning
        return (tuning.folded_bytes if self.folds else usual_bytes) // self.job.conversions.work.itemsize

    def most_sums(self, room: int) -> int:
        """In a line of one plane, if those of all must fit that many elements."""
        if self.folds:  # each line is padded with up to two vectors, and so many planes have no room to spare
            job, fitting = self.job, room // self.planes.size - 2 * VECTOR
            wanted = job.schedule.profile.tuning.folded_sums * max(job.channels.size, 4 // self.planes.size)
            return min(fitting, wanted) // VECTOR * VECTOR
        return max(VECTOR, min(room // self.planes.size, self.block or room) // VECTOR * VECTOR)


def writing_for(job: Pass) -> Writing:
    x, y, channels = job.x, job.y, job.channels
    packed = x.out_stride == channels.size and channels.out_stride == 1
    if packed or job.any_size or job.lanes != REGROUPED:
        return Writing(job)
    if channels.size > 1 and x.out_stride == 1:
        return Writing(job, "SPLIT", channels.size if channels.size <= WIDEST_PIXEL else "ANY")
    if channels.size > WIDEST_PIXEL:
        return Writing(job)
    if x.out_stride == channels.size and channels.out_stride == -1:
        return Writing(job, "REVERSED", channels.size)
    if y.out_stride == channels.size and channels.out_stride == 1:
        row_bytes = job.schedule.profile.tuning.turned_bytes // REGROUPED
        block = max(REGROUPED, row_bytes // job.target.layout.dtype.itemsize)
        return Writing(job, "TURNED", channels.size, block=block)
    if channels.size == 1 and x.out_stride <= WIDEST_PIXEL:
        for planes in job.batch.axes:
            if planes.size == x.out_stride and planes.strides[OUT] == 1:
                others = job.batch.without(planes)
                return Writing(job._replace(batch=others), "JOINED", planes.size, Line.along(planes))
    return Writing(job)
