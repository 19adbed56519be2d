"""A stencil of rolled or padded arrays on a GPU, whose work-items find their operands by coordinates.

A formula's own kernel cuts it into boxes. That suits a copy, but here every row would have ragged ends
for every operand.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from clarray_ops.arguments.formulas import Formula, IndexMap, Run
from clarray_ops.core import formulas
from clarray_ops.core.arithmetic import ceil_div, power_of_two_within, round_up
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import WORD, Layout, Space
from clarray_ops.core.schedule import Launch, Macros, Schedule, View
from clarray_ops.primitives.fusion.inlined import SCALAR_BYTES
from clarray_ops.primitives.map import Elementwise

MOST_AXES = 4  # of kernels/shifts/elements.cl
PARAMS_INDICES = 12

Function: TypeAlias = tuple[tuple[int, int, int], ...]  # the records of kernels/shifts/shifts.h


class Line(NamedTuple):
    """An axis, with a function for each operand. The result's is the last."""

    size: int
    functions: tuple[Function, ...]


class Shifted(Elementwise):
    """A formula that reads several arrays through index maps."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        launch = _launch(schedule, self.request, operands)
        if launch is None:
            super().plan(schedule, *operands)
        else:
            schedule.launches.append(launch)


def _launch(schedule: Schedule, request: Formula, operands: Sequence[View]) -> Launch | None:
    profile, term, layouts = schedule.profile, request.term, [x.layout for x in operands]
    tuning, tables, (*inputs, target) = profile.tuning, term.tables(), layouts
    row, *rest = _lines(request, layouts)
    if row.size < tuning.coalesced_items or len(rest) >= MOST_AXES or formulas.is_complex(term):
        return None
    if profile.variant not in (None, "shifts"):
        return None

    records: list[Space] = []
    names: dict[tuple[int, Function], str] = {}
    defined: list[list[str]] = [[], []]  # along the row, and of the other coordinates
    for axis, line in enumerate([row, *rest]):
        for function in dict.fromkeys(line.functions):
            is_still, is_run = function == ((0, 0, 0),), all(step == 1 for *_, step in function)
            names[axis, function] = "0" if is_still else f"f{len(records)}"
            if not is_still:
                entry = f"{len(records)}, c{axis}, {len(records)}, {len(function)}, {int(is_run)}"
                defined[axis > 0].append(f"X({entry})")
                records += [Space((), stretch) for stretch in function]
    teams = math.prod([line.size for line in rest])
    wide = schedule.is_wide(target.size, *[x.reach for x in layouts], *[one.reach for one in records])
    index = 8 if wide else 4
    own = round_up(PARAMS_INDICES * index, WORD) + len(records) * round_up(6 * index, WORD)
    if own + len(operands) * SCALAR_BYTES > profile.argument_bytes:
        return None

    arrays = [k for k, x in enumerate(inputs) if not x.immediate and k not in tables]
    lanes = WORD // max([layouts[k].dtype.itemsize for k in (*arrays, -1)])
    accesses = [_access(x, lanes, row, rest, k) for k, x in enumerate(layouts)]
    if None in accesses or row.size % lanes or not formulas.has_vectors(term):
        lanes, accesses = 1, ["SAME"] * len(layouts)
    loads = len(arrays) * (WORD // 4 if lanes > 1 else 1)
    steps = min(
        power_of_two_within(tuning.shifted_registers // loads), max(tuning.shifted_elements // lanes, 1)
    )
    steps = steps if formulas.has_vectors(term) else 1

    def fields(k: int) -> str:
        start = " + ".join([names[axis, line.functions[k]] for axis, line in enumerate(rest, 1)]) or 0
        return (
            f"X({k}, {memory_type(layouts[k].dtype)}, {start}, {names[0, row.functions[k]]}, {accesses[k]})"
        )

    def listed(numbers: Sequence[int]) -> str:
        return " ".join(map(fields, numbers))

    body, result = formulas.statements(term)
    macros: Macros = {
        "RECORDS": len(records),
        "LANES": lanes,
        "STEPS": steps,
        "OF_ROWS(X)": " ".join(defined[1]),
        "ALONG(X)": " ".join(defined[0]),
        "ARGUMENTS": " ".join(
            f"{'SCALAR' if x.immediate else 'ARRAY'}(in{k})," for k, x in enumerate(inputs)
        ),
        "ARRAYS(X)": listed(arrays),
        "SCALARS(X)": listed([k for k, x in enumerate(inputs) if x.immediate]),
        "TABLES(X)": listed(sorted(tables)),
        "TARGET(X)": listed([len(inputs)]),
        "OUT": memory_type(term.dtype),
        "COMPUTE(n)": body,
        "RESULT(n)": result,
        "LIBRARIES": formulas.libraries(body),
        **formulas.prelude(term),
    }
    group = profile.small_group_size
    team = min(power_of_two_within(row.size // (steps * lanes)), tuning.coalesced_items, group)
    pieces, (second, third, *_) = (
        ceil_div(row.size, team * steps * lanes),
        [*[line.size for line in rest], 1, 1],
    )
    params = {
        "length": row.size, "team_log": team.bit_length() - 1, "teams": teams * pieces, "pieces": pieces,
        "second": second, "third": third,
    }  # fmt: skip
    groups = ceil_div(teams * pieces, group // team)
    return Launch("shifts/elements", "shifts", groups, group, wide, macros, params, [], operands, records)


def _access(x: Layout, lanes: int, row: Line, rest: Sequence[Line], number: int) -> str | None:
    """One of those in kernels/shifts/elements.cl, if that operand has vectors."""
    function = row.functions[number]
    if len(function) == 1 and function[0][2] == 0:
        return "SAME"
    starts = [n for line in rest for _, *stretch in line.functions[number] for n in stretch]
    if x.misalignment or math.gcd(*starts) % lanes or any(rise != 1 for *_, rise in function):
        return None
    begins, offsets, _ = zip(*function, strict=True)
    if math.gcd(*begins, *offsets) % lanes == 0:
        return "ALIGNED"
    # Each break must lie between two words, and the highest element must end one.
    edges = [begin + offset for k, begin in enumerate(begins[1:]) for offset in offsets[k : k + 2]]
    edges.append(max([end + offset for end, offset in zip((*begins[1:], row.size), offsets, strict=True)]))
    return "SKEWED" if math.gcd(*edges) % lanes == 0 and lanes * x.dtype.itemsize == WORD else None


def _lines(request: Formula, layouts: Sequence[Layout]) -> list[Line]:
    """In the order of the result's memory, and joined where one continues another."""
    shape, tables = request.shape, request.term.tables()
    operands = enumerate(itertools.zip_longest(layouts, request.maps))
    each = [_functions(None if k in tables else x, index_map, shape) for k, (x, index_map) in operands]
    lines: list[Line] = []
    for axis in sorted(range(len(shape)), key=lambda k: (shape[k] == 1, abs(layouts[-1].strides[k]))):
        line = Line(shape[axis], tuple([functions[axis] for functions in each]))
        if lines and (joined := _joined(lines[-1], line)):
            lines[-1] = joined
        else:
            lines.append(line)
    return lines


def _functions(x: Layout | None, index_map: IndexMap | None, shape: Sequence[int]) -> list[Function]:
    """Of each axis. A scalar's counts the axes along which it is outside."""
    if x is None or (x.immediate and index_map is None):
        return [((0, 0, 0),)] * len(shape)
    strides = x.steps if index_map and not x.immediate else x.broadcast_to(tuple(shape)).steps
    found = []
    for runs, stride in zip(index_map or [(Run(n, 0, 1),) for n in shape], strides, strict=True):
        begins = itertools.accumulate([run.length for run in runs], initial=0)
        stretches = []
        for (length, start, step), begin in zip(runs, begins, strict=False):
            rise = stride * (step if length > 1 or len(runs) == 1 else 1)
            stretches.append(
                (begin, int(not start), 0) if x.immediate else (begin, start * stride - begin * rise, rise)
            )
        found.append(tuple(stretches))
    return found


def _joined(inner: Line, outer: Line) -> Line | None:
    functions = []
    for fast, slow in zip(inner.functions, outer.functions, strict=True):
        if outer.size == 1:
            functions.append(tuple([(begin, offset + slow[0][1], rise) for begin, offset, rise in fast]))
            continue
        _, offset, rise = fast[0]
        if len(fast) > 1 or any(step != rise * inner.size for *_, step in slow):
            return None
        functions.append(tuple([(begin * inner.size, own + offset, rise) for begin, own, _ in slow]))
    return Line(inner.size * outer.size, tuple(functions))
