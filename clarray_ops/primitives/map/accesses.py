"""How a formula's kernel reads and writes the lanes of a step, in the terms of kernels/map/lanes.h."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from clarray_ops.core.elements import vector_access
from clarray_ops.core.layout import Layout, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Table
from clarray_ops.primitives.map.rows import Rows, is_long
from clarray_ops.primitives.map.weaves import Weave

OUT, POSITIONS, FIRST_INPUT = 0, 1, 2  # forms
RUNS = frozenset(["RUN", "ALIGNED", "SHIFTED"])

Access: TypeAlias = str | Weave


def shared_accesses(accesses: Sequence[Sequence[Access]]) -> list[Access]:
    """For each operand the first piece's access, or a plain run if that serves the others too."""
    return [
        "RUN" if each[0] in RUNS and len(RUNS.intersection(each)) > 1 else each[0]
        for each in zip(*accesses, strict=True)
    ]


def serves(access: Access, needed: Access) -> bool:
    return access in (needed, "SPACED") or (access == "RUN" and needed in RUNS)


def vector_rows(profile: DeviceProfile, space: Space, lanes: int, target: Layout, in_pieces: bool) -> Rows:
    """With a period, if that is worth a build. Realigned, if a GPU would otherwise write lane by lane."""
    rows, tuning = Rows.of(profile, space, lanes), profile.tuning
    periodic = Rows.periodic(space, tuning.longest_map_period)
    if periodic and not in_pieces and space.size >= tuning.periodic_map_elements:
        wraps = any(periodic.lane_stride(form, lanes) is None for form in range(len(space.origin)))
        if (wraps or periodic.middle) and (periodic.is_run(OUT, lanes) or not rows.is_run(OUT, lanes)):
            rows = periodic
    if profile.gpu and access_of(profile, rows, lanes, OUT, target, target) in ("RUN", "SHIFTED"):
        for realigned in (rows._replace(realigned=True), Rows.single(space)._replace(realigned=True)):
            if realigned.is_run(OUT, lanes) and is_long(profile, realigned.length, lanes):
                return realigned
    return rows


def access_of(
    profile: DeviceProfile, rows: Rows, lanes: int, form: int, layout: Layout, target: Layout
) -> Access:
    if lanes == 1:
        return "SPACED"
    stride = rows.lane_stride(form, lanes)
    if stride == 0:
        return "SAME"
    if stride == 1:
        steps = rows.run_steps(form)
        if rows.realigned:  # what counts is how far it is out of step with the result
            steps = [own - out for own, out in zip(steps, rows.run_steps(OUT), strict=True)]
            steps[0] -= target.misalignment // target.dtype.itemsize
        access = vector_access(profile.gpu, layout, lanes, steps)
        # A shifted read touches what follows its lanes, and the kernel guards only a row's last ones.
        ends_highest = rows.is_linear(form) or (
            not rows.middle and rows.outer.strides[form] >= rows.inner.size
        )
        return access if access == "ALIGNED" or (access == "SHIFTED" and ends_highest) else "RUN"
    weave = None
    if stride is not None and (rows.is_linear(form) or not profile.gpu):
        weave = Weave(1, 1, 0, 0, stride)
    elif rows.period:
        near, far, apart = (
            axis.strides[form] if axis else 0 for axis in (rows.inner, rows.middle, rows.outer)
        )
        weave = Weave(rows.period, rows.inner.size, near, far, apart)
    pays = form >= FIRST_INPUT and target.size >= profile.tuning.periodic_map_elements
    if pays and weave and (weave := weave.fitted(profile, lanes, layout.dtype.itemsize)):
        return weave
    short = not rows.middle and rows.inner.size < profile.tuning.short_map_row <= rows.outer.size
    return "CYCLE" if not profile.gpu and short and rows.outer.strides[form] == 0 else "SPACED"


def margins(inputs: Sequence[Layout], accesses: Sequence[Access], lanes: int) -> tuple[int, int]:
    """The elements that a row must have before and after a GPU's step, for its reads to stay within it."""
    each = [
        access.margins(lanes, x.dtype.itemsize)
        if isinstance(access, Weave)
        else (0, lanes * (access == "SHIFTED"))
        for x, access in zip(inputs, accesses, strict=True)
    ]
    return max([before for before, _ in each], default=0), max([after for _, after in each], default=0)


def spilling_bounds(
    rows: Rows, inputs: Mapping[int, Layout], accesses: Sequence[Access], lanes: int
) -> Table:
    """For each input, the offsets between which a GPU's step reads only that array's memory.

    None unless that lets most rows read past their ends.
    """
    if rows.outer.size > 1 and not rows.period:
        return None
    bounds = np.zeros((len(accesses), 2), np.int64)
    for k, layout in inputs.items():
        access, itemsize = accesses[k], layout.dtype.itemsize
        if access == "SPACED":
            return None
        first, last = layout.extent[0] // itemsize, layout.last
        if isinstance(access, Weave):
            below, above = access.reach(lanes, itemsize)
        else:
            below, above = 0, {"SAME": 0, "SHIFTED": 2 * lanes - 1}.get(access, lanes - 1)
        span = sum(abs(axis.strides[FIRST_INPUT + k]) * (axis.size - 1) for axis in rows.axes)
        if below + above and last - first < 2 * span:
            return None
        bounds[k] = first + below, last - above
    return bounds
