"""One resampling launch, in the terms of kernels/resample/resample.h."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.engines.resample.hooks import Hooks
from clarray_ops.plan.layout import Axis, Space
from clarray_ops.plan.schedule import Launch, Macros, Params, Schedule, Table, View
from clarray_ops.plan.taps import Indices, Taps

IN, OUT = 0, 1

# Plain float32 sums of this many taps are off by at most 3e-5 of their size, and by 0.06 of a byte's step.
MOST_PLAIN_TAPS = 512
MOST_PLAIN_TAPS_FOR_BYTES = 4096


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


class Pass(NamedTuple):
    schedule: Schedule
    hooks: Hooks
    source: View
    target: View
    y: Line
    x: Line  # the faster in memory; if only one axis is resampled, it is this one
    channels: Line  # the axis that is not resampled and has input stride 1
    batch: Space  # all other axes
    long: bool  # whether the sums have to be compensated
    roundings: int  # a bound on the error of a result, this pass included, in half epsilons of its size

    @classmethod
    def of(
        cls, schedule: Schedule, hooks: Hooks, source: View, target: View, tables: Mapping[int, Taps],
        earlier_roundings: int,
    ) -> Pass:  # fmt: skip
        """With every input stride turned positive."""
        origin, lines, others = 0, [], []
        steps = zip(source.layout.shape, source.layout.steps, target.layout.steps, strict=True)
        for axis, (n, in_stride, out_stride) in enumerate(steps):
            if axis not in tables:
                others.append(Axis(n, (in_stride, out_stride)))
                continue
            taps = tables[axis].mirrored(n) if in_stride < 0 else tables[axis]
            origin += min(0, (n - 1) * in_stride)
            m = len(taps.starts)
            lines.append(Line(m, abs(in_stride) * (n > 1), out_stride * (m > 1), taps))
        x, y, *_ = *sorted(lines, key=lambda line: line.in_stride or np.inf), Line(), Line()
        batch, channels = Space.of(others, (origin, 0)).in_memory_order(), Line(1, 1, 1)
        if batch.fastest.strides[IN] == 1:
            batch, channels = batch.outer, Line.along(batch.fastest)

        most_plain = MOST_PLAIN_TAPS_FOR_BYTES if target.layout.dtype.itemsize == 1 else MOST_PLAIN_TAPS
        long = max(y.width, x.width) > most_plain
        roundings = sum(4 if long else line.width + 1 for line in (y, x) if line.width > 1)
        return cls(
            schedule, hooks, source, target, y, x, channels, batch, long, earlier_roundings + roundings
        )

    def launch(
        self, kernel: str, variant: str, groups: int, group_size: int, space: Space, macros: Macros,
        params: Params, *, tile_starts: Indices | None = None, taps_apart: bool = False,
    ) -> None:  # fmt: skip
        """`taps_apart` stores the x weights tap by tap: neighbouring outputs then read side by side."""
        y, x = self.y, self.x
        border = any(line.taps and line.taps.shares.any() for line in (y, x))
        y_weights, x_weights = (_weights(line.taps, border) for line in (y, x))
        starts = [line.taps.starts if line.taps else np.zeros(0, np.int64) for line in (y, x)]
        weights = [
            part.ravel() for part in (y_weights, x_weights.T if taps_apart else x_weights) if part.size
        ]
        tables: list[Table] = [
            (space,),
            np.concatenate(starts if tile_starts is None else [*starts, tile_starts]),
            np.concatenate(weights) if weights else None,
        ]
        all_params = {
            "last": self.source.layout.last,
            **_line_params("y", y),
            **_line_params("x", x),
            "x_starts": len(starts[0]),
            "x_weights": y_weights.size,
            "x_output_pitch": 1 if taps_apart else x_weights.shape[1],
            "x_tap_pitch": x.size if taps_apart else 1,
            "tile_starts": len(starts[0]) + len(starts[1]),
            "channels": self.channels.size,
            "channel_out_stride": self.channels.out_stride,
            "roundings": self.roundings,
            "value": self.hooks.border,
            **params,
        }
        all_macros = {
            **self.hooks.macros,
            "FORMS": len(space.origin),
            "BORDER": int(border),
            "Y_TAPS": _taps_macro(y),
            "X_TAPS": _taps_macro(x),
            **macros,
        }
        layouts = (self.source.layout, self.target.layout)
        spans = [(layout.extent[1] - layout.extent[0]) // layout.dtype.itemsize for layout in layouts]
        wide = self.schedule.is_wide(*spans, *self.source.layout.shape, y_weights.size + x_weights.size)
        operands = [self.source, self.target]
        self.schedule.launches.append(
            Launch(
                f"resample/{kernel}",
                variant,
                groups,
                group_size,
                wide,
                all_macros,
                all_params,
                tables,
                operands,
            )
        )


def _weights(taps: Taps | None, border: bool) -> NDArray[Any]:
    if taps is None:
        return np.zeros((0, 0))
    return np.column_stack([taps.weights, taps.shares]) if border else taps.weights


def _line_params(name: str, line: Line) -> Params:
    values = {
        "size": line.size,
        "taps": line.width,
        "in_stride": line.in_stride,
        "out_stride": line.out_stride,
    }
    return {f"{name}_{key}": value for key, value in values.items()}


def _taps_macro(line: Line) -> str:
    return "NONE" if line.taps is None else "2" if line.width == 2 else "ANY"
