"""Formulas as the prologue and the epilogue of a launch, in the terms of kernels/fusion/fused.h."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import POSITION, Formula, Term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.color.inlined import Converted, converted
from clarray_ops.primitives.fusion import Prologue

# Maps are padded to this many axes, so that a batch of one image needs no build of its own.
USUAL_RANK = 3
# Bounds on the arguments that a kernel has of its own, and what each of a formula's operands adds.
KERNEL_INDICES, KERNEL_BYTES = 72, 144
ARRAY_BYTES, SCALAR_BYTES = 16, 24


def space_of(shape: Shape, forms: Sequence[Shape], shift: int = 0) -> Space:
    """In the order of the first form, which is the flat index and starts at `shift`."""
    return Space.over(shape, *forms)._replace(origin=(shift, *[0] * (len(forms) - 1))).in_memory_order()


def steps_of(formula: Formula, inputs: Sequence[View]) -> list[Shape]:
    """Of each input, along the formula's axes."""
    if formula.maps or POSITION in formula.term.walk():
        raise UnsupportedError("a fused formula neither counts its elements nor reads through an index map")
    tables, shape = formula.term.tables(), formula.shape
    return [
        (0,) * len(shape) if k in tables else view.layout.broadcast_to(shape).steps
        for k, view in enumerate(inputs)
    ]


def map_of(space: Space, form: int) -> Space:
    """From a flat index of the space to that form."""
    axes = [Axis(size, (strides[form],)) for size, strides in space.axes]
    return Space.of(axes, (space.origin[form],)).ordered(lambda _: 0)


class Operand(NamedTuple):
    view: View
    map: Space


class Inlined(NamedTuple):
    """A prologue, or with a target an epilogue."""

    term: Term
    inputs: Sequence[Operand | None]  # None for those that the kernel computes
    dtype: DType  # of the array that is never made
    target: Operand | None = None
    shift: int = 0  # of a prologue: the index of the first element that the kernel reads
    converted: Converted | None = None  # the map of that input is into the array that is never made

    @property
    def operands(self) -> list[Operand]:
        return [x for x in (*self.inputs, self.target) if x is not None]

    @property
    def reach(self) -> int:
        return max([self.converted.reach if self.converted else 0, *[x.map.reach for x in self.operands]])


def inlined_prologue(prologue: Prologue, inputs: Sequence[View]) -> Inlined:
    formula, (made, _, shift) = prologue.formula, prologue.intermediate
    colors, views = None, list(inputs)
    if prologue.conversion:
        number, conversion = prologue.conversion
        colors = converted(number, conversion, inputs[number].layout)
        views[number] = View(0, made)
    space = space_of(formula.shape, [made.steps, *steps_of(formula, views)])
    operands = [Operand(x, map_of(space, 1 + k)) for k, x in enumerate(inputs)]
    return Inlined(formula.term, operands, made.dtype, shift=shift, converted=colors)


def check_room(profile: DeviceProfile, wide: bool, *inlined: Inlined | None, target_rank: int = 0) -> None:
    """A target counts with the most axes that any layout of it may have."""
    present = [one for one in inlined if one]
    read = [x for one in present for x in one.inputs if x]
    ranks = [len(x.map.axes) for x in read if not x.view.layout.immediate]
    scalars = len(read) - len(ranks)
    ranks += [target_rank for one in present if one.target]
    ranks += [rank for one in present if one.converted for rank in (3, len(one.converted.images.axes))]
    indices = KERNEL_INDICES + 4 * (1 + sum(1 + max(rank, USUAL_RANK) for rank in ranks))
    others = KERNEL_BYTES + len(ranks) * ARRAY_BYTES + scalars * SCALAR_BYTES
    if indices * (8 if wide else 4) + others > profile.argument_bytes:
        raise UnsupportedError("the formulas have too many operands for one kernel")


def attached(
    launch: Launch, profile: DeviceProfile, prologue: Inlined | None = None, epilogue: Inlined | None = None,
    *, aligned: bool = False, libraries: str = "",
) -> Launch:  # fmt: skip
    """`aligned` says that the prologue's vectors start at multiples of their length.

    `libraries` are those of the kernel itself.
    """
    maps = {Space((), (prologue.shift if prologue else 0,)): 0}  # and where each begins among the records
    sides = {name: one for name, one in (("PROLOGUE", prologue), ("EPILOGUE", epilogue)) if one}
    listed: dict[str, list[str]] = {"FUSED_ARRAYS": [], "FUSED_SCALARS": []}
    macros: dict[str, str | int] = {}
    arguments, needed, first = [], set(libraries.split()), 0
    for side, one in sides.items():
        tables = one.term.tables()
        listed |= {f"{side}_{kind}": [] for kind in ("ARRAYS", "SCALARS", "TABLES", "TARGET")}
        for k, x in enumerate([*one.inputs, one.target]):
            if x is None:
                continue
            fields, is_scalar = f"{first + k}, {memory_type(x.view.layout.dtype)}", x.view.layout.immediate
            if not is_scalar:
                access, padded = _access(profile, x, aligned and one is prologue, reads=x is not one.target)
                if access == "DENSE" and one is prologue and launch.macros.get("ACCESS") == "SHIFTED":
                    access = "SHIFTS"
                fields += f", {access}, {maps.setdefault(padded, _records(maps))}, {len(padded.axes)}"
            kind = "SCALARS" if is_scalar else "ARRAYS"
            role = "TARGET" if x is one.target else "TABLES" if k in tables else kind
            listed[f"FUSED_{kind}"].append(f"X({fields})")
            if not (one.converted and one.converted.number == k):
                listed[f"{side}_{role}"].append(f"X({fields})")
            arguments.append(f", {'SCALAR' if is_scalar else 'OPERAND'}(in{first + k})")
        own = [f"x{first + k}" for k, x in enumerate(one.inputs) if x is None]
        body, result = formulas.statements(one.term, first)
        needed.update(formulas.libraries(body).split())
        macros |= {
            side: memory_type(one.dtype),
            f"{side}_OWN": f", VEC({side}, N) ".join(own),
            f"{side}_OUT": memory_type(one.term.dtype),
            f"{side}_COMPUTE(n)": body,
            f"{side}_RESULT(n)": result,
            f"{side}_VECTORS": int(formulas.has_vectors(one.term)),
            f"{side}_COMPLEX": int("c" in (one.term.dtype.kind, one.dtype.kind)),
        }
        first += len(one.inputs)
    every = tuple(maps)
    if prologue and (colors := prologue.converted):
        macros |= {**colors.macros, "CONVERTED_MAP": _records(every), "COLOR_CPU": int(not profile.gpu)}
        every += (colors.geometry, colors.images)
    macros |= {
        **{f"{name}(X)": " ".join(entries) for name, entries in listed.items()},
        "FUSED": "fusion/fused.h",
        "FUSED_ARGUMENTS": "".join(arguments),
        "FUSED_RECORDS": _records(every),
        "FUSED_LIBRARIES": " ".join(sorted(needed)),
        "FUSED_LANES": max(4, *[int(launch.macros.get(name, 1)) for name in ("LANES", "PUT_WIDTH")]),
        "SHORT_CYCLE": profile.tuning.short_map_row,
        **formulas.prelude(*[one.term for one in sides.values()]),
    }
    operands = [*launch.operands, *(x.view for one in sides.values() for x in one.operands)]
    return replace(launch, macros={**launch.macros, **macros}, operands=operands, maps=every)


def _records(maps: Iterable[Space]) -> int:
    return sum(1 + len(one.axes) for one in maps)


def _access(profile: DeviceProfile, x: Operand, aligned: bool, *, reads: bool) -> tuple[str, Space]:
    """One of those in kernels/fusion/operands.h, and the map as the kernel gets it."""
    axes, (stride,) = x.map.axes, x.map.fastest.strides
    if len(axes) <= 1 and (stride == 1 or not axes):
        layout = x.view.layout
        on_word = (layout.misalignment + x.map.origin[0] * layout.dtype.itemsize) % WORD == 0
        return "WORDS" if aligned and on_word else "DENSE", x.map._replace(axes=(Axis(1, (1,)),))
    repeats = len(axes) == 2 and axes[1].strides == (0,)
    padding = () if repeats else (Axis(1, (0,)),) * (USUAL_RANK - len(axes))
    access = {0: "STILL", 1: "CYCLE" if repeats and reads and not profile.gpu else "RUNS"}.get(
        stride, "STRIDED"
    )
    return access, x.map._replace(axes=axes + padding)
