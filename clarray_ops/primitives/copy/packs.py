"""A GPU's copy of small pieces, which gathers them into aligned words of the target."""

from __future__ import annotations

import math
from typing import NamedTuple

from clarray_ops.core.arithmetic import ceil_div, even_share, round_up
from clarray_ops.core.layout import WORD, Axis
from clarray_ops.core.schedule import Macros, Schedule
from clarray_ops.primitives.copy.walks import (
    IN,
    OUT,
    SCALAR_TYPES,
    SECTOR,
    Move,
    Walk,
    launch_walk,
    marked,
    points,
)


class Packing(NamedTuple):
    schedule: Schedule
    job: Move  # whose offsets count pieces
    piece: int  # in bytes
    row: list[Axis]  # which together are contiguous in the target
    walk: Axis
    others: list[Axis]

    @classmethod
    def of(cls, schedule: Schedule, job: Move, piece: int) -> Packing | None:
        tuning, others = schedule.profile.tuning, list(job.space.axes)
        row: list[Axis] = []
        while len(others) > 1 and others[0].strides[OUT] == points(row) < tuning.packed_row:
            row.append(others.pop(0))
        # A work-item works out once, for all its pieces, what changes from one row to the next.
        walks = [axis for axis in others if not any(_share_a_form(axis, other) for other in row)]
        if piece == WORD or not row or not walks or (job.limits and job.lookup is not None):
            return None
        walk = max(walks, key=lambda axis: min(axis.size, tuning.shortest_packed_walk))
        others.remove(walk)
        return cls(schedule, job, piece, row, walk, others)

    @property
    def pays(self) -> bool:
        tuning = self.schedule.profile.tuning
        is_large = points(self.row) >= tuning.packed_row and self.walk.size >= tuning.shortest_packed_walk
        return is_large and (self._is_near(self.walk) or not self._is_scattered)

    @property
    def _is_scattered(self) -> bool:
        """Whether a row takes a little from each of many lines of memory."""
        if abs(self.row[0].strides[IN]) == 1 and self.row[0].size * self.piece >= WORD:
            return False
        lines = points(axis for axis in self.row if not self._is_near(axis))
        return lines > 2 * self.schedule.profile.tuning.copy_pack

    def _is_near(self, axis: Axis) -> bool:
        """Whether a step along it mostly stays within a sector of the source."""
        lookup, step = self.job.lookup, abs(axis.strides[IN])
        for first, stride in zip(self.job.space.origin[2:], axis.strides[2:], strict=True):
            if lookup is not None and stride:
                step += abs(lookup[first + (axis.size - 1) * stride] - lookup[first]) // axis.size
        return step * self.piece < SECTOR

    def launch(self) -> None:
        profile, job, walk = self.schedule.profile, self.job, self.walk
        tuning, group = profile.tuning, profile.group_size
        pack = min(tuning.copy_pack, WORD // self.piece)
        word = pack * self.piece
        # Whole sectors are worth a longer ragged start only where two words fill one.
        align = SECTOR // self.piece if word == WORD else pack
        most_steps = min(tuning.packed_bytes_per_item // word, job.space.size // (pack * profile.workers))
        steps = even_share(ceil_div(walk.size, align), max(most_steps, tuning.packs_in_flight))
        rows = marked(walk.every(1, min(align, walk.size)), 1)
        blocks = marked(walk.every(align * steps, ceil_div(walk.size, align * steps)), align * steps)
        # Neighbours then take a short run from each of several rows, so that they share lines of the source.
        across = self._is_scattered and self._is_near(walk)
        visits = sorted(
            [rows, blocks, *(marked(axis, 0) for axis in self.others)],
            key=lambda axis: (
                0 if across and axis is rows else abs(axis.strides[IN]) or abs(axis.strides[OUT])
            ),
        )

        starts = [job.target.layout.misalignment // self.piece, job.space.origin[OUT]]
        starts += [axis.strides[OUT] for axis in (walk, *self.others)]
        lead, size = align - 1 if math.gcd(*starts) % pack else 0, points(self.row)
        words = round_up(size + lead, align) // pack
        run_words = ceil_div(tuning.coalesced_items, align) if across else words
        tasks = round_up(words, run_words) * points(visits)
        params = {
            "tasks": tasks,
            "run_words": run_words,
            "runs": ceil_div(words, run_words),
            "near_rows": rows.size if across else 1,
            "row_size": size,
            "lead": lead,
            "walk_steps": steps,
        }
        macros: Macros = {
            "IN": SCALAR_TYPES[self.piece],
            "PACK": pack,
            "ALIGN": align,
            "STEPS": tuning.packs_in_flight,
        }
        row = [marked(axis, 0) for axis in self.row]
        launch = Walk(visits, walk.every(align, walk.size), params, macros, row)
        launch_walk(self.schedule, job, "copy/packs", "packs", launch, ceil_div(tasks, group), group)


def _share_a_form(a: Axis, b: Axis) -> bool:
    """Whether both change one window, or one lookup."""
    return any(p and q for p, q in zip(a.strides[2:], b.strides[2:], strict=True))
