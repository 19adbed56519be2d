"""Every tuning number, in a module for each family of kernels."""

from dataclasses import dataclass

from clarray_ops.core.tuning.copies import Copies
from clarray_ops.core.tuning.devices import Devices
from clarray_ops.core.tuning.formulas import Formulas
from clarray_ops.core.tuning.fusion import Fusion
from clarray_ops.core.tuning.objects import Objects
from clarray_ops.core.tuning.products import Products
from clarray_ops.core.tuning.reductions import Reductions
from clarray_ops.core.tuning.resampling import Resampling
from clarray_ops.core.tuning.scans import Scans
from clarray_ops.core.tuning.sorting import Sorting
from clarray_ops.core.tuning.stencils import Stencils
from clarray_ops.core.tuning.vision import Vision


@dataclass(frozen=True)
class Tuning(
    Copies,
    Devices,
    Formulas,
    Fusion,
    Objects,
    Products,
    Reductions,
    Resampling,
    Scans,
    Sorting,
    Stencils,
    Vision,
):
    """Chosen on NVIDIA's H100 and H200, and on AMD Zen cores with Intel's runtime and PoCL."""


# LLVM 14, which is in PoCL's wheel, aborts or never finishes on some kernels with wider vectors.
NARROW_VECTORS = Tuning(cpu_lanes=4, copy_shortest_stretch=2**63)
