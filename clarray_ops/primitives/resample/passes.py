"""One resampling launch, in the terms of kernels/resample/resample.h."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import real_dtype
from clarray_ops.core.elements import vector_access
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.primitives.resample.conversions import Conversions, assembly_macros, subnormal_macros
from clarray_ops.primitives.resample.fills import Placed, fill
from clarray_ops.primitives.resample.filters import Indices
from clarray_ops.primitives.resample.taps import Taps

IN, OUT = 0, 1

# Plain float32 sums of this many taps are off by at most 3e-5 of their size, and by 0.06 of a byte's step.
MOST_PLAIN_TAPS = 512
MOST_PLAIN_TAPS_FOR_BYTES = 4096
LONG_ROUNDINGS = (
    28  # of a block in kernels/resample/long_sums.h, of the compensated sum, and of a team's total
)

COMPILED_WIDTHS = (2, 4)
COMPILED_PIXELS = (1, 2, 3, 4)


class Line(NamedTuple):
    """An axis of the output. Without taps, each output comes from the input at the same place."""

    size: int = 1
    in_stride: int = 0
    out_stride: int = 0
    taps: Taps | None = None

    @classmethod
    def along(cls, axis: Axis) -> Line:
        return cls(axis.size, axis.strides[IN], axis.strides[OUT])

    @property
    def width(self) -> int:
        return self.taps.width if self.taps else 1

    @property
    def outside(self) -> str | None:
        return self.taps.outside if self.taps else None

    @property
    def period(self) -> int:
        """After which the input's border repeats; otherwise the input's length."""
        return self.taps.period if self.taps else self.size

    @property
    def blurs(self) -> bool:
        entries = self.taps and self.taps.entries
        return bool(entries and entries.footprints.sampling.method == "blur")

    @property
    def is_long(self) -> bool:
        """Whether its border is left to the loop for very many taps."""
        return self.outside not in (None, "wrap")


class Pass(NamedTuple):
    schedule: Schedule
    conversions: Conversions
    source: View
    target: View
    y: Line
    x: Line  # the faster in memory; if only one axis is resampled, it is this one
    channels: Line  # the axis that is not resampled and has input stride 1
    batch: Space  # all other axes
    long: bool  # whether the sums have to be compensated
    roundings: int  # a bound on the error of a result, this pass included, in half epsilons of its size
    any_size: bool  # whether to forgo the builds that only some sizes get
    variant: str | None = None  # that is wanted for its arithmetic, even where it is slow

    @classmethod
    def of(
        cls, schedule: Schedule, conversions: Conversions, source: View, origin: int, target: View,
        tables: Mapping[int, Taps], earlier_roundings: int, any_size: bool,
    ) -> Pass:  # fmt: skip
        """With every input stride turned positive. The part of the source that is read begins at `origin`."""
        lines, others = [], []
        steps = zip(target.layout.shape, source.layout.steps, target.layout.steps, strict=True)
        for axis, (m, in_stride, out_stride) in enumerate(steps):
            if axis not in tables:
                others.append(Axis(m, (in_stride, out_stride)))
                continue
            taps = tables[axis].mirrored() if in_stride < 0 else tables[axis]
            origin += min(0, (taps.n - 1) * in_stride)
            lines.append(Line(m, abs(in_stride) * (taps.n > 1), out_stride * (m > 1), taps))
        x, y, *_ = *sorted(lines, key=lambda line: line.in_stride or np.inf), Line(), Line()
        batch, channels = Space.of(others, (origin, 0)).in_memory_order(), Line(1, 1, 1)
        if batch.fastest.strides[IN] == 1:
            batch, channels = batch.outer, Line.along(batch.fastest)
        if x.taps and x.taps.n == 1:  # any stride is right for one pixel, and this one suits every kernel
            x = x._replace(in_stride=channels.size)

        most_plain = MOST_PLAIN_TAPS_FOR_BYTES if target.layout.dtype.itemsize == 1 else MOST_PLAIN_TAPS
        most_in_x = min(most_plain, max(MOST_PLAIN_TAPS, most_plain // 2 // channels.size))  # that fit a tile
        if schedule.profile.gpu and x.in_stride < schedule.profile.tuning.wide_pixel and not x.blurs:
            most_in_x = min(most_in_x, schedule.profile.tuning.most_tiled_taps)
        long = y.width > most_plain or x.width > most_in_x or y.is_long or x.is_long
        long = long and conversions.work.kind != "i"
        roundings = earlier_roundings + sum(
            LONG_ROUNDINGS if long else line.width + 1 for line in (y, x) if line.width > 1
        )
        return cls(schedule, conversions, source, target, y, x, channels, batch, long, roundings, any_size)

    @property
    def lanes(self) -> int:
        """In a vector of the input."""
        profile = self.schedule.profile
        return WORD // self.source.layout.dtype.itemsize if profile.gpu else profile.tuning.cpu_lanes

    @property
    def has_dense_x(self) -> bool:
        """Whether the x taps can be applied to stretches of rows that are read whole."""
        x, sparse = self.x, self.schedule.profile.tuning.sparse_pixels
        dense = x.in_stride > 0 and (x.in_stride <= sparse * self.channels.size or bool(self.variant))
        return x.taps is not None and dense and not self.long and not x.is_long

    @property
    def has_shares(self) -> bool:
        """Whether a table gives the border constant a share."""
        return any(line.taps and line.taps.shares is not None for line in (self.y, self.x))

    @property
    def subnormal_loads(self) -> Macros:
        """`subnormal_macros`, where they change no bit."""
        if not all(taps and taps.shares is None for taps in (self.y.taps, self.x.taps)):
            return {}
        return subnormal_macros(self.schedule.profile, self.source.layout.dtype, self.conversions.work)

    def access(self, lanes: int, *strides: int) -> str:
        """For vectors that start in any row, at sums of multiples of `strides`."""
        steps = [*self.batch.steps_in(IN), self.y.in_stride, *strides, int(self.any_size)]
        return vector_access(self.schedule.profile.gpu and lanes > 1, self.source.layout, lanes, steps)

    def with_rows(self) -> Pass:
        """If only x is resampled, the next axis in memory serves as y."""
        if self.y.taps:
            return self
        return self._replace(y=Line.along(self.batch.fastest), batch=self.batch.outer)

    def launch(
        self, kernel: str, variant: str, groups: int, group_size: int, space: Space, macros: Macros,
        params: Params, *, tile_starts: Indices | None = None, taps_apart: bool = False,
        own_table: tuple[Table, Sequence[Placed]] | None = None,
    ) -> None:  # fmt: skip
        """`taps_apart` stores the x weights tap by tap: neighbouring outputs then read side by side.

        The kernel's `own_table` comes with the weights that the device is to put in it.
        """
        y, x = self.y, self.x
        y_weights, x_weights = (_weights(line.taps) for line in (y, x))
        weights = [part for part in (y_weights, x_weights.T if taps_apart else x_weights) if part.size]
        starts, offsets = _joined({**_indices("y", y), **_indices("x", x), "tile_starts": tile_starts})
        placed = [*_placed(y, 0, False), *_placed(x, y_weights.size, taps_apart)]
        given = [
            ((space,), ()),
            (starts, ()),
            (np.concatenate(weights, axis=None) if weights else None, placed),
        ]
        tables, parts = zip(*given, *[own_table] if own_table else [], strict=True)
        real = real_dtype(self.conversions.work)
        fills = {k: fill(self.schedule, tables[k], real, one) for k, one in enumerate(parts) if one}
        all_params = {
            "last": self.source.layout.last,
            **_line_params("y", y),
            **_line_params("x", x),
            **offsets,
            "row_period": x.period * x.in_stride,
            "x_weights": y_weights.size,
            "x_output_pitch": 1 if taps_apart else x_weights.shape[1],
            "x_tap_pitch": len(x_weights) if taps_apart else 1,
            "channels": self.channels.size,
            "channel_out_stride": self.channels.out_stride,
            "roundings": self.roundings,
            **self.conversions.params,
            **params,
        }
        all_macros = {
            **self.conversions.macros,
            # The tiles wait for their loads, and are slower with it.
            **({} if kernel == "tiles" else assembly_macros(self.schedule.profile)),
            "FORMS": len(space.origin),
            "BORDER": int(self.has_shares),
            **self._line_macros("Y", y),
            **self._line_macros("X", x),
            **macros,
        }
        layouts = (self.source.layout, self.target.layout)
        spans = [(layout.extent[1] - layout.extent[0]) // layout.dtype.itemsize for layout in layouts]
        laps = 4 if y.outside or x.outside else 1  # how far the taps run before they are settled
        wide = self.schedule.is_wide(
            *(laps * span for span in (*spans, *self.source.layout.shape)),
            *(line.width * line.in_stride for line in (y, x)),
            y_weights.size + x_weights.size,
            starts.size,
        )
        kernel, operands = f"resample/{kernel}", [self.source, self.target]
        self.schedule.launches.append(
            Launch(
                kernel,
                variant,
                groups,
                group_size,
                wide,
                all_macros,
                all_params,
                tables,
                operands,
                fills=fills,
            )
        )

    def _line_macros(self, name: str, line: Line) -> Macros:
        compiled = line.width in COMPILED_WIDTHS and not self.any_size
        return {
            f"{name}_TAPS": "NONE" if line.taps is None else line.width if compiled else "ANY",
            f"{name}_SHARED": int(line.taps is not None and line.taps.rows is not None),
            f"{name}_OUTSIDE": (line.outside or "none").upper(),
        }


def _weights(taps: Taps | None) -> NDArray[Any]:
    if taps is None:
        return np.zeros((0, 0))
    return taps.weights if taps.shares is None else np.column_stack([taps.weights, taps.shares])


def _placed(line: Line, first: int, taps_apart: bool) -> list[Placed]:
    """Of the weights that the device works out, in a table that begins at `first`."""
    taps = line.taps
    if taps is None or taps.entries is None:
        return []
    count, pitch = len(taps.weights), 1 if taps_apart else taps.width + (taps.shares is not None)
    places, width, step = (
        np.arange(first, first + count * pitch, pitch),
        taps.width,
        count if taps_apart else 1,
    )
    if taps.leads is not None:
        places, width = places + taps.leads * step, width - int(taps.leads.max())
    return [Placed(taps.entries, places, width, step)]


def _indices(name: str, line: Line) -> dict[str, Indices | None]:
    return {f"{name}_starts": line.taps.starts, f"{name}_rows": line.taps.rows} if line.taps else {}


def _joined(parts: Mapping[str, Indices | None]) -> tuple[Indices, Params]:
    """One table, and where each part begins in it."""
    present = {name: part for name, part in parts.items() if part is not None}
    offsets = np.cumsum([0, *map(len, present.values())]).tolist()
    offsets = {name: offset for name, offset in zip(present, offsets, strict=False) if offset}
    return np.concatenate([np.zeros(0, np.int64), *present.values()]), offsets


def _line_params(name: str, line: Line) -> Params:
    values = {
        "size": line.size,
        "period": line.period,
        "taps": line.width,
        "in_stride": line.in_stride,
        "out_stride": line.out_stride,
    }
    return {f"{name}_{key}": value for key, value in values.items()}
