"""The passes of a measurement: each adds to a table of totals, which is then finished."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType, broadcast_shape
from clarray_ops.arguments.formulas import constant
from clarray_ops.arguments.measurements import REAL, WORD, Measurement, dtype_of
from clarray_ops.core.arithmetic import ceil_div, power_of_two_above, power_of_two_within, round_up
from clarray_ops.core.elements import BYTE, FLOAT32, bits_of, cast, held_as, load, memory_type, value_type
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, Params, Schedule, View
from clarray_ops.primitives.map.formulas import compute
from clarray_ops.primitives.measure.rows import Rows, elements, rows_of
from clarray_ops.primitives.measure.totals import Total, Totals, from_bits

CELL = np.dtype(np.uint32)


class _Sharing(NamedTuple):
    """Of a pass among work-groups."""

    groups: int
    copies: int  # of its table
    params: Params


def plan(schedule: Schedule, request: Measurement, labels: View, *operands: View) -> None:
    profile, slots, result = schedule.profile, request.shape[-1], operands[-1]
    values = operands[0] if request.reads_values else None
    index = None if request.lookup == "range" else operands[-2]
    layouts = labels.layout, values.layout if values else Layout.contiguous((), BYTE)
    shape, dtype = broadcast_shape(request.name, (layouts[0].shape, layouts[1].shape)), layouts[1].dtype

    is_large = schedule.is_wide(math.prod(request.whole or shape) // 4, max(request.origin, default=0))
    totals = Totals(dtype, profile, wide=is_large, nan_is_least=request.nan_is_least)
    results = [(_stored_as(one, dtype), totals.spelled(one)) for one in request.statistics]
    passes = totals.passes()
    space = elements(request, shape, layouts, totals.axes)
    rows = rows_of(profile, space) if space.size else None
    widths = [_width(_summed(one)) for one in passes]
    sharings = [_shared_out(profile, rows, layouts[0], slots * words * CELL.itemsize) for words in widths]

    cells = power_of_two_above(2 * slots) * (request.lookup == "listed")
    sizes = [cells, *[x.copies * slots * words for x, words in zip(sharings, widths, strict=True)]]
    hashed, *tables = _zeroed(schedule, sizes)
    uses = [totals.needs(*[f"{x.term} {x.base}" for x in one.values()]) for one in passes]
    uses[-1] = list(dict.fromkeys(uses[-1] + totals.needs(*[text for _, text in results])))
    recalled = [[name for name in used if name not in own] for used, own in zip(uses, passes, strict=True)]
    lines = {name: k for k, name in enumerate(dict.fromkeys(itertools.chain(*recalled)))}
    known = schedule.scratch((len(lines), slots), WORD) if lines else None

    wide = schedule.is_wide(space.reach, *sizes, result.layout.reach, index.layout.reach if index else 0)
    lookup = {"FORMS": 1, **_lookup(request, labels.layout.dtype, index)}
    params = {"slots": slots, "first": request.first.to_bytes(8, "little"), "hash_mask": max(cells - 1, 0)}
    params["ones"] = -1
    params |= {"index_stride": index.layout.steps[0] if index else 0, "result_step": result.layout.steps[-1]}

    def for_each_slot(kernel: str, macros: Macros, own: Params, *used: View | None) -> None:
        groups, group, tasks = _tasks(profile, slots, 64)
        fields: dict[str, Any] = {**params, **own, **tasks}
        launch = kernel, request.lookup, groups, group, wide, {**lookup, **macros}, fields
        schedule.launches.append(Launch(*launch, [], [index, hashed, *used]))

    def listed(names: Iterable[str]) -> str:
        return _listed((totals.found[name].type, name, lines[name]) for name in names)

    if cells:
        for_each_slot("measure/insert", {}, {})
    for own, words, sharing, table, earlier in zip(passes, widths, sharings, tables, recalled, strict=True):
        common: Macros = {"WORDS": words, "ORDER": totals.order, "TOTALS(DO)": _totals(_summed(own))}
        common = {**common, "PAIRS": int(profile.gpu and profile.tuning.paired_atomics)}
        if rows:
            needed = totals.needs(*[f"{x.term} {x.base}" for x in _summed(own).values()])
            macros = {**lookup, **common, "KNOWN(DO)": listed(needed), **_walk(profile, rows, layouts, words)}
            reads = any("raw" in x.term for x in own.values())
            is_box = not reads and all(x.kind == "TOP" or x.term == "SPAN" for x in own.values())
            macros |= {"HAS_VALUES": int(reads), "ENDS_SUFFICE": int(is_box and not profile.gpu)}
            macros |= {"SELDOM_RISES": int(profile.racy_words and list(own) == ["t_exponent"])}
            kernel, group = ("strips", profile.group_size) if profile.gpu else ("runs", 1)
            fields: dict[str, Any] = {**params, **sharing.params}
            launch = f"measure/{kernel}", request.lookup, sharing.groups, group, wide, macros, fields
            used = [labels, values, index, hashed, known, table]
            schedule.launches.append(Launch(*launch, [rows.spaces], used))
        written = results if own is passes[-1] else []
        finish = {
            **common,
            "SHARED": int(profile.gpu),
            "KNOWN(DO)": listed(earlier),
            "DERIVED(DO)": _listed((x.type, name, x.term) for name, x in own.items() if x.kind == "DERIVED"),
            "KEPT(DO)": listed(name for name in own if name in lines),
            "RESULTS(DO)": _listed((kind, text, k) for k, (kind, text) in enumerate(written)),
        }
        for_each_slot("measure/finish", finish, {"copies": sharing.copies}, table, known, result)


def plan_outline(schedule: Schedule, labels: View, result: View) -> None:
    profile, (height, width) = schedule.profile, labels.layout.shape
    strips = width if profile.gpu else 1
    groups, group, params = _tasks(profile, height * strips, width * labels.layout.dtype.itemsize)
    params |= dict(zip(("row_stride", "column_stride"), labels.layout.steps, strict=True))
    params |= {"strips": strips, "rows": height, "width": width}
    wide = schedule.is_wide(labels.layout.reach, result.layout.size)
    macros: Macros = {"FORMS": 1, "LABEL": value_type(labels.layout.dtype)}
    schedule.launches.append(
        Launch("measure/outline", "outline", groups, group, wide, macros, params, [], [labels, result])
    )


def _tasks(profile: DeviceProfile, tasks: int, bytes_per_task: int) -> tuple[int, int, dict[str, int]]:
    """The groups, their size and the Params, where each work-item has tasks of its own."""
    group = profile.group_size if profile.gpu else 1
    share = 1 if profile.gpu else profile.tasks_per_group(tasks, bytes_per_task)
    return ceil_div(tasks, group * share), group, {"tasks": tasks, "tasks_per_group": share}


def _shared_out(profile: DeviceProfile, rows: Rows | None, labels: Layout, table_bytes: int) -> _Sharing:
    if rows is None:
        return _Sharing(0, 1, {})
    tuning, width, height = profile.tuning, rows.along.size, rows.down.size
    params = {"width": width, "rows": height, "last_width": rows.last_width}
    lines = height * rows.outer.size
    if profile.gpu:
        strips = ceil_div(width, tuning.measured_lanes)
        # The labels of a line, unlike an image's, seldom repeat down a strip, so it mostly waits for atomics.
        workers = profile.workers * (tuning.scattered_waves if len(labels.shape) == 1 else 1)
        bands = ceil_div(height, min(tuning.measured_rows, ceil_div(lines * strips, workers)))
        groups, _, tasks = _tasks(profile, strips * bands * rows.outer.size, 0)
        params |= {"strips": strips, "bands": bands, "band_rows": ceil_div(height, bands)}
        return _Sharing(groups, 1, params | tasks)
    read = lines * width * max(labels.dtype.itemsize, 4)
    one_a_core = min(profile.compute_units, max(read, tuning.bytes_per_group) // table_bytes)
    most = max(1, one_a_core, read // tuning.own_tables_share // table_bytes)
    most -= most % profile.compute_units * (most > profile.compute_units)
    share = max(profile.tasks_per_group(lines, read // lines), ceil_div(lines, most))
    groups = ceil_div(lines, share)
    return _Sharing(groups, groups, params | {"bands": height, "tasks": lines, "tasks_per_group": share})


def _zeroed(schedule: Schedule, sizes: list[int]) -> list[View | None]:
    """Arrays of so many cells, which one launch clears."""
    *starts, end = itertools.accumulate([round_up(size, 4) for size in sizes], initial=0)
    whole, step = schedule.scratch((end,), CELL), CELL.itemsize
    compute(schedule, constant(0, CELL), whole)
    pairs = zip(sizes, starts, strict=True)
    return [schedule.part(whole, (size,), (step,), start * step) if size else None for size, start in pairs]


def _walk(profile: DeviceProfile, rows: Rows, layouts: tuple[Layout, Layout], words: int) -> Macros:
    tuning = profile.tuning
    lanes = tuning.measured_lanes if profile.gpu else 1
    macros: Macros = {
        "FORMS": len(rows.outer.origin),
        "VALUE_BITS": value_type(bits_of(layouts[1].dtype)),
        "LABEL_VECTORS": int(rows.has_vectors(0, layouts[0], lanes)),
        "VALUE_VECTORS": int(rows.has_vectors(1, layouts[1], lanes)),
    }
    if not profile.gpu:
        return macros
    room = min(tuning.cached_label_bytes, profile.local_share) // (CELL.itemsize * ((words | 1) + 1))
    cached = power_of_two_within(max(1, min(tuning.cached_labels, room)))
    macros = {**macros, "SCATTERED": int(len(layouts[0].shape) == 1)}
    return {**macros, "LANES": lanes, "CACHED": cached, "RACY": int(profile.racy_words)}


def _lookup(request: Measurement, labels: DType, index: View | None) -> Macros:
    """The macros of kernels/measure/slots.h."""
    compared = np.result_type(labels, index.layout.dtype) if index and request.lookup == "edges" else labels
    macros = {
        "LOOKUP": request.lookup.upper(),
        "LABEL_BITS": value_type(bits_of(labels)),
        "LABEL": value_type(compared),
        "LOAD_LABEL(x, n)": cast(from_bits("x", labels), labels, compared),
    }
    if index is None:
        return macros
    own = index.layout.dtype
    macros |= {"ENTRY": memory_type(own), "LOAD_ENTRY(x, n)": load("x", own, compared)}
    if request.lookup == "edges":
        return macros
    # As in SciPy, an integer label is also asked for by a float that is cut to it.
    entry = load("x", own, own)
    entry = f"trunc({entry})" if own.kind == "f" and labels.kind != "f" else entry
    back = cast("label", held_as(labels), FLOAT32 if own.kind == "f" and own != REAL else own)
    real = {"float": "uint", "double": "ulong"}.get(value_type(labels))
    return macros | {
        "IS_LABEL(x, label, n)": f"({back} == {entry} && (label < 0) == ({entry} < 0))",
        "HASHED(label)": f"(label == 0 ? 0 : as_{real}(label))" if real else "(ulong)label",
    }


def _stored_as(statistic: str, values: DType) -> str:
    """An extreme is spelled as its bits."""
    return value_type(dtype_of(statistic, bits_of(values)))


def _summed(totals: dict[str, Total]) -> dict[str, Total]:
    """Single words come last, so that the others start at a pair."""
    summed = [(name, total) for name, total in totals.items() if total.kind != "DERIVED"]
    return dict(sorted(summed, key=lambda pair: pair[1].words == 1))


def _width(totals: dict[str, Total]) -> int:
    has_pairs = any(total.kind == "REAL" for total in totals.values())
    return round_up(sum(total.words for total in totals.values()), 2 if has_pairs else 1)


def _totals(totals: dict[str, Total]) -> str:
    starts = itertools.accumulate([x.words for x in totals.values()], initial=0)
    pairs = zip(totals.items(), starts, strict=False)
    return _listed((x.kind, x.type, name, at, x.words, f"({x.base})", x.term) for (name, x), at in pairs)


def _listed(items: Iterable[tuple[object, ...]]) -> str:
    return " ".join(f"DO({', '.join(map(str, item))})" for item in items)
