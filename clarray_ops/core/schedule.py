"""The launches of one call."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape
from clarray_ops.core.dft import Dft
from clarray_ops.core.layout import Layout, Space
from clarray_ops.core.profile import DeviceProfile

Macros: TypeAlias = Mapping[str, str | int]
Params: TypeAlias = Mapping[str, int | bytes]
Table: TypeAlias = tuple[Space, ...] | NDArray[Any] | None
T = TypeVar("T")

# Kernels add two indices and round up without a check, so 32 bits are used only up to here.
NARROW_INDEX_LIMIT = 2**30


class View(NamedTuple):
    """An operand of a launch. Slots number the call's inputs, then its output, then its scratch arrays.

    Those below 0 are parts of others; see `Schedule.part`.
    """

    slot: int
    layout: Layout


@dataclass(frozen=True, eq=False)
class Launch:
    """One kernel, and all that it takes to build and enqueue it."""

    kernel: str  # its file under kernels/, without the suffix
    variant: str
    groups: int
    group_size: int
    wide: bool = field(repr=False)  # whether indices have 64 bits
    macros: Macros = field(repr=False)
    params: Params = field(repr=False)  # by the names of the kernel's Params; the others are 0
    tables: Sequence[Table] = field(repr=False)
    operands: Sequence[View | None] = field(repr=False)
    maps: Sequence[Space] = field(default=(), repr=False)  # of fused formulas; they follow the Params
    # By a table's number, what completes it on the device, once. It takes that table as its last.
    fills: Mapping[int, Launch] = field(default_factory=dict, repr=False)
    dft: Dft | None = field(default=None, repr=False)  # in place of a kernel of ours, and of its sizes
    blanks: int = field(
        default=0, repr=False
    )  # scalars before the operands, which this launch has no use for

    @property
    def needs_float64(self) -> bool:
        if self.dft is not None:
            return self.dft.dtype.char == "D"
        return any(re.search(r"\bc?double\b", str(text)) for text in self.macros.values())


class Schedule:
    """Planners append their launches to it."""

    def __init__(self, profile: DeviceProfile, operands: int) -> None:
        self.profile = profile
        self.launches: list[Launch] = []
        self.scratch_bytes: list[int] = []
        self.parts: list[tuple[int, int]] = []  # for the slot ~k: another slot, and how many bytes further on
        self._operands = operands

    @property
    def table_bytes(self) -> int:
        """Of those that may be large."""
        return sum([getattr(table, "nbytes", 0) for launch in self.launches for table in launch.tables])

    def scratch(self, shape: Shape, dtype: DType) -> View:
        """A new array that lives as long as the call."""
        view = self.next_scratch(shape, dtype)
        self.scratch_bytes.append(view.layout.nbytes)
        return view

    def next_scratch(self, shape: Shape, dtype: DType) -> View:
        """What `scratch` would give, for a launch that is only being considered."""
        return View(self._operands + len(self.scratch_bytes), Layout.contiguous(shape, dtype))

    def part(self, view: View, shape: Shape, strides: Shape, shift: int) -> View:
        """Another view of that memory, whose first element lies `shift` bytes further on."""
        slot, earlier = self.parts[~view.slot] if view.slot < 0 else (view.slot, 0)
        self.parts.append((slot, earlier + shift))
        return View(-len(self.parts), view.layout.viewed(shape, strides, shift))

    def is_wide(self, *reaches: int) -> bool:
        return self.profile.wide_indices or max(reaches) >= NARROW_INDEX_LIMIT

    def choose(self, eligible: Mapping[str, T]) -> T:
        """One of the variants that can do the work, which are given best first."""
        return eligible.get(self.profile.variant or "", next(iter(eligible.values())))
