"""Every tuning number, in a module for each family of kernels."""

from dataclasses import dataclass, fields
from typing import Any

from clarray_ops.core.tuning.copies import Copies
from clarray_ops.core.tuning.devices import Devices
from clarray_ops.core.tuning.formulas import Formulas
from clarray_ops.core.tuning.fusion import Fusion
from clarray_ops.core.tuning.interpreter import Interpreter
from clarray_ops.core.tuning.objects import Objects
from clarray_ops.core.tuning.products import Products
from clarray_ops.core.tuning.reductions import Reductions
from clarray_ops.core.tuning.resampling import Resampling
from clarray_ops.core.tuning.scans import Scans
from clarray_ops.core.tuning.selection import Selection
from clarray_ops.core.tuning.sorting import Sorting
from clarray_ops.core.tuning.stencils import Stencils
from clarray_ops.core.tuning.vision import Vision


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Tuning(
    Copies,
    Devices,
    Formulas,
    Fusion,
    Interpreter,
    Objects,
    Products,
    Reductions,
    Resampling,
    Scans,
    Selection,
    Sorting,
    Stencils,
    Vision,
):
    """Chosen on NVIDIA's H100 and H200, and on AMD Zen cores with Intel's runtime and PoCL.

    The methods are written out, since generating them for so many fields takes a sixth of the import.
    Each part needs a docstring, or `dataclass` would make one, as slowly.
    """

    def __init__(self, **changes: Any) -> None:
        defaults = {field.name: field.default for field in fields(self)}
        if unknown := changes.keys() - defaults.keys():
            raise TypeError(f"there is no tuning number {min(unknown)!r}")
        vars(self).update(defaults | changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tuning) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        changes = [f"{name}={x!r}" for name, x in vars(self).items() if x != getattr(Tuning, name)]
        return f"Tuning({', '.join(changes)})"


# LLVM 14, which is in PoCL's wheel, aborts or never finishes on some kernels with wider vectors.
NARROW_VECTORS = Tuning(cpu_lanes=4, copy_shortest_stretch=2**63)
