"""A graph of primitives over numbered values, and the executable that runs all of it."""

from __future__ import annotations

import functools
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.config import profile_override
from clarray_ops.dispatch.executables import executable_of
from clarray_ops.dispatch.provisional import Provisional
from clarray_ops.modes import with_value
from clarray_ops.primitives.base import Primitive
from clarray_ops.primitives.instruction import Instruction
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.streams import Stream


class Ref(NamedTuple):
    """A view of a value."""

    value: int
    layout: Layout
    shift: int = 0  # in bytes

    def coincides(self, other: Ref) -> bool:
        """Whether each of its elements lies exactly where the same element of the other does."""
        own, theirs = self.layout, other.layout
        is_alike = own[:2] == theirs[:2] and own.dtype.itemsize == theirs.dtype.itemsize
        return is_alike and (self.value, self.shift) == (other.value, other.shift)


class Node(NamedTuple):
    primitive: Primitive[Any]
    inputs: tuple[Ref, ...]
    out: Ref
    overlapping: bool = False  # whether the result must be computed apart, since it overlaps an input

    @property
    def instruction(self) -> Instruction:
        in_place = [k for k, x in enumerate(self.inputs) if x.coincides(self.out) and not self.overlapping]
        layouts = tuple([x.layout for x in self.inputs])
        return Instruction(self.primitive, layouts, self.out.layout, self.overlapping, tuple(in_place))


@dataclass(frozen=True, eq=False)
class Graph:
    """Its values are numbered: its inputs, its outputs, its scalars and its temporaries.

    It is compared by identity. `interned` gives the same one for the same structure.
    """

    nodes: tuple[Node, ...]
    inputs: int
    outputs: tuple[int, ...]  # their bytes
    scalars: int
    temporaries: tuple[int, ...]

    @property
    def first_scalar(self) -> int:
        return self.inputs + len(self.outputs)

    @property
    def sizes(self) -> dict[int, int]:
        """The bytes of each value that it makes."""
        return dict(enumerate(self.outputs, self.inputs)) | self.temporary_sizes

    @property
    def temporary_sizes(self) -> dict[int, int]:
        return dict(enumerate(self.temporaries, self.first_scalar + self.scalars))

    def interned(self, stream: Stream, profile: Any) -> Graph:
        """Each profile has its own, as it has its own executable."""
        key = self.nodes, self.inputs, self.outputs, self.scalars, self.temporaries, profile
        return stream.cache.get(key) or stream.cache.add(key, self)  # type: ignore[no-any-return]

    def linked(self, stream: Stream, *, final: bool = False) -> Executable:
        """Raises UnsupportedError if the device cannot do all of it.

        Unless it must be `final`, some of its nodes may start out on the interpreter.
        """
        steps, temporaries, name = [], self.temporary_sizes, "fuse"
        instructions = [node.instruction for node in self.nodes]
        counts = Counter(instructions).items()
        parts = {one: executable_of(stream, one, final=final, uses=uses) for one, uses in counts}
        for node, instruction in zip(self.nodes, instructions, strict=True):
            part = parts[instruction]
            slots, name = [(x.value, x.shift) for x in (*node.inputs, node.out)], part.name
            for nbytes in part.temporaries.values():
                slots.append((self.first_scalar + self.scalars + len(temporaries), 0))
                temporaries[slots[-1][0]] = nbytes
            for step in part.steps:
                operands = [x and (slots[x[0]][0], slots[x[0]][1] + x[1]) for x in step.operands]
                steps.append(step._replace(operands=tuple(operands)))
        scalars = range(self.first_scalar, self.first_scalar + self.scalars)
        weight = sum(part.weight for part in parts.values())
        whole = Executable(name, steps, range(self.first_scalar), scalars, temporaries, weight)
        runs = [part.runs // uses for one, uses in counts if isinstance(part := parts[one], Provisional)]
        if not runs:
            return whole
        # Parts are provisional only under the device's own profile, whichever is set when the time comes.
        link = functools.partial(self.linked, stream, final=True)
        given = [x for node in self.nodes for x in node.inputs if x.value in scalars]
        dtypes = {(x.value - self.first_scalar, x.layout.dtype) for x in given}
        return Provisional(whole, min(runs), lambda: with_value(profile_override, None, link), dtypes)
