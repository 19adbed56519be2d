"""A formula as the hook of a launch, in the terms of kernels/fusion/hook.h."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.formulas import POSITION, Term
from clarray_ops.core import formulas
from clarray_ops.core.elements import memory_type
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros, View
from clarray_ops.errors import UnsupportedError

# Maps are padded to this many axes, so that a batch of one image needs no build of its own.
USUAL_RANK = 3
# Bounds on the arguments that a kernel has without a hook, and what each of the hook's operands adds.
ENGINE_INDICES, ENGINE_BYTES = 72, 144
ARRAY_BYTES, SCALAR_BYTES = 16, 24


def space_of(shape: Shape, forms: Sequence[Shape], shift: int = 0) -> Space:
    """In the order of the first form, which is the place and starts at `shift`."""
    return Space.over(shape, *forms)._replace(origin=(shift, *[0] * (len(forms) - 1))).in_memory_order()


def steps_of(inputs: Sequence[View], shape: Shape) -> list[Shape]:
    return [view.layout.broadcast_to(shape).steps for view in inputs]


def map_of(space: Space, form: int) -> Space:
    """From a place, which is a flat index of the space, to that form."""
    axes = [Axis(size, (strides[form],)) for size, strides in space.axes]
    return Space.of(axes, (space.origin[form],)).ordered(lambda _: 0)


class Operand(NamedTuple):
    view: View
    map: Space


class Hook(NamedTuple):
    term: Term
    inputs: Sequence[Operand]
    own: int | None = None  # the input that the kernel computes, whose operand is not read
    own_dtype: DType | None = None
    target: Operand | None = None
    shift: int = 0  # the place of the kernel's first element

    @property
    def reach(self) -> int:
        return max([x.map.reach for x in self._operands.values()], default=0)

    @property
    def _operands(self) -> dict[int, Operand]:
        """By the numbers in their names."""
        found = {k: x for k, x in enumerate(self.inputs) if k != self.own}
        return {**found, len(self.inputs): self.target} if self.target else found

    def check(self, profile: DeviceProfile, wide: bool, target_rank: int = 0) -> None:
        """The target counts with the most axes that any layout of it may have."""
        read = [x for x in self._operands.values() if x is not self.target]
        ranks = [len(x.map.axes) for x in read if not x.view.layout.immediate]
        scalars = len(read) - len(ranks)
        ranks += [target_rank] if self.target else []
        indices = ENGINE_INDICES + 4 * (1 + sum(1 + max(rank, USUAL_RANK) for rank in ranks))
        others = ENGINE_BYTES + len(ranks) * ARRAY_BYTES + scalars * SCALAR_BYTES
        if indices * (8 if wide else 4) + others > profile.argument_bytes:
            raise UnsupportedError("the formula has too many operands for one kernel")
        if POSITION in self.term.walk():
            raise UnsupportedError("a hook does not count its elements")

    def attached(
        self, launch: Launch, profile: DeviceProfile, *, aligned: bool = False, libraries: str = ""
    ) -> Launch:
        """`aligned` says that vectors start at multiples of their length. `libraries` are the kernel's."""
        maps = {Space((), (self.shift,)): 0}  # and where each begins among the records
        arrays, scalars, target = [], [], ""
        for k, x in self._operands.items():
            kind = memory_type(x.view.layout.dtype)
            if x.view.layout.immediate:
                scalars.append(f"X({k}, {kind})")
                continue
            access, padded = _access(profile, x, aligned, reads=x is not self.target)
            first = maps.setdefault(padded, _records(maps))
            entry = f"X({k}, {kind}, {access}, {first}, {len(padded.axes)})"
            if x is self.target:
                target = entry
            else:
                arrays.append(entry)

        body, result = formulas.statements(self.term)
        needed = formulas.libraries(body)
        is_complex = self.term.dtype.kind == "c"
        place = self.term.dtype if self.own_dtype is None else self.own_dtype
        macros: Macros = {
            "HOOK": "fusion/hook.h",
            "HOOK_ARRAYS(X)": " ".join(arrays),
            "HOOK_SCALARS(X)": " ".join(scalars),
            "HOOK_TARGET(X)": target,
            "HOOK_ARGUMENTS": "".join(
                f", {'SCALAR' if x.view.layout.immediate else 'OPERAND'}(in{k})"
                for k, x in self._operands.items()
            ),
            "HOOK_RECORDS": _records(maps),
            "HOOK_PLACE": memory_type(place),
            "HOOK_OWN": "nothing" if self.own is None else f"x{self.own}",
            "HOOK_IN": "int" if self.own is None else memory_type(place),
            "HOOK_OUT": memory_type(self.term.dtype),
            "HOOK_COMPUTE(n)": body,
            "HOOK_RESULT(n)": result,
            "HOOK_LIBRARIES": " ".join(sorted({*needed.split(), *libraries.split()})),
            "HOOK_LANES": 1 if is_complex else max(4, int(launch.macros["LANES"])),
            "HOOK_VECTORS": int(not needed and not formulas.is_complex(self.term)),
            "SHORT_CYCLE": profile.tuning.short_map_row,
            **formulas.prelude(self.term),
        }
        operands = [*launch.operands, *(x.view for x in self._operands.values())]
        return replace(launch, macros={**launch.macros, **macros}, operands=operands, maps=tuple(maps))


def _records(maps: dict[Space, int]) -> int:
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
