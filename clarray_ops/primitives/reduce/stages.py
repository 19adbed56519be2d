"""The launches of a reduction: a first stage, and one that merges partial totals if it was split."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from clarray_ops.core.layout import Axis, Space, packed_strides
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.reduce.reducers import Reducer
from clarray_ops.primitives.reduce.sharing import Sharing, Work, share

IN, OUT, POSITION = 0, 1, 1  # the second form is an offset among the outputs, a position among the elements


class ReduceProblem(NamedTuple):
    schedule: Schedule
    reducer: Reducer
    wide: bool
    source: View
    mask: View | None
    center: View | None
    target: View
    kept: Space
    reduced: Space
    partial: bool = False  # whether the target takes totals instead of results

    @property
    def itemsize(self) -> int:
        return self.source.layout.dtype.itemsize

    @property
    def most_partials(self) -> int:
        """How many partial totals there is room for, for each output."""
        tuning = self.schedule.profile.tuning
        room = max(tuning.partials_bytes, self.source.layout.nbytes // tuning.partials_share)
        return room // (self.kept.size * self.reducer.total_bytes)

    def launch(
        self, kernel: str, variant: str, kept: Space, sharing: Sharing, macros: Macros, params: Params
    ) -> None:
        """A first stage. `kept` holds the outputs, less an axis that the kernel handles itself."""
        inner = self.reduced.fastest
        strides = zip(
            ("in_stride", "position_stride", "mask_stride", "center_stride"), inner.strides, strict=False
        )
        others = [self.mask, self.center] if kernel == "rows" else []
        self._append(
            kernel,
            variant,
            sharing,
            {"FORMS": len(inner.strides), "IN_ORDER": int(inner.strides[POSITION] >= 0), **macros},
            {"last": self.source.layout.last, "partial": int(self.partial), **dict(strides), **params},
            (kept, self.reduced.outer),
            [self.source, *others, self.target],
        )

    def with_partials(self, parts: int, columns: int = 1) -> ReduceProblem:
        """The problem that writes `parts` totals for each output, laid out as [line][part][column].

        `columns` is 1 or the size of the fastest kept axis.
        """
        lines = self.kept.axes[columns > 1 :]
        line_strides = packed_strides([axis.size for axis in reversed(lines)], parts * columns)[::-1]
        strides = (1,) * (columns > 1) + line_strides
        axes = [
            Axis(n, (old[IN], new, *old[2:])) for (n, old), new in zip(self.kept.axes, strides, strict=True)
        ]
        kept = Space(tuple(axes), (self.kept.origin[IN], 0, *self.kept.origin[2:]))
        room = (self.kept.size * parts * self.reducer.total_bytes,)
        return self._replace(target=self.schedule.scratch(room, np.dtype(np.uint8)), kept=kept, partial=True)

    def merge(self, partials: ReduceProblem, parts: int, columns: int = 1) -> None:
        """Finish this problem from what `partials` wrote."""
        axes = zip(partials.kept.axes, self.kept.axes, strict=True)
        kept = Space(
            tuple([Axis(own.size, (written.strides[OUT], own.strides[OUT])) for written, own in axes]),
            (0, self.kept.origin[OUT]),
        )
        profile = self.schedule.profile
        work = Work(kept.size, 1, parts, self.reducer.total_bytes, 1, 1, total_bytes=self.reducer.total_bytes)
        # Neighbours in memory leave a team few members, and each of those many totals to merge in turn.
        is_deep = parts > profile.tuning.most_totals_across
        sharing = share(profile, work, team_is_minor=columns < profile.tuning.coalesced_items or is_deep)
        macros: Macros = {"FORMS": 2, "IN_ORDER": 1, "LANES": 1, "ACCESS": "PLAIN"}
        params = {"units": parts, "in_stride": columns}
        self._append("merge", "merge", sharing, macros, params, (kept,), [partials.target, self.target])

    def _append(
        self, kernel: str, variant: str, sharing: Sharing, macros: Macros, params: Params,
        spaces: tuple[Space, ...], operands: list[View | None],
    ) -> None:  # fmt: skip
        self.schedule.launches.append(
            Launch(
                f"reduce/{kernel}",
                variant,
                sharing.groups,
                sharing.group_size,
                self.wide,
                {**self.reducer.macros, **macros},
                {**self.reducer.params, **sharing.params, **params},
                [spaces],
                operands,
            )
        )
