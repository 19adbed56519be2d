"""A stencil of rolled or padded arrays on a GPU, whose work-items find their operands by coordinates.

A formula's own kernel cuts it into boxes instead. That suits a copy, but here every row would have ragged ends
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
                fields = f"{len(records)}, c{axis}, {len(records)}, {len(function)}, {int(is_run)}"
                defined[axis > 0].append(f"X({fields})")
                records += [Space((), stretch) for stretch in function]
    teams = math.prod([line.size for line in rest])
    wide = schedule.is_wide(target.size, *[x.reach for x in layouts], *[one.reach for one in records])
    index = 8 if wide else 4
    own = round_up(PARAMS_INDICES * index, WORD) + len(records) * round_up(6 * index, WORD)
    if own + len(operands) * SCALAR_BYTES > profile.argument_bytes:
        return None

    def listed(numbers: Sequence[int]) -> str:
        sums = [
            " + ".join([names[axis, line.functions[k]] for axis, line in enumerate(rest, 1)]) for k in numbers
        ]
        return " ".join(
            f"X({k}, {memory_type(layouts[k].dtype)}, {total or 0}, {names[0, row.functions[k]]})"
            for k, total in zip(numbers, sums, strict=True)
        )

    arrays = [k for k, x in enumerate(inputs) if not x.immediate and k not in tables]
    body, result = formulas.statements(term)
    steps = min(power_of_two_within(tuning.shifted_loads // len(arrays)), tuning.shifted_steps)
    steps = steps if formulas.has_vectors(term) else 1
    macros: Macros = {
        "RECORDS": len(records),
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
    team = min(power_of_two_within(row.size // steps), tuning.coalesced_items, group)
    pieces, (second, third, *_) = ceil_div(row.size, team * steps), [*[line.size for line in rest], 1, 1]
    params = {
        "length": row.size, "team_log": team.bit_length() - 1, "teams": teams * pieces, "pieces": pieces,
        "second": second, "third": third,
    }  # fmt: skip
    groups = ceil_div(teams * pieces, group // team)
    return Launch("shifts/elements", "shifts", groups, group, wide, macros, params, [], operands, records)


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
