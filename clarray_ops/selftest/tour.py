"""Small calls that together take every path through the kernels, and need no float64 if they can."""

from __future__ import annotations

from clarray_ops.core.profile import DeviceProfile
from clarray_ops.selftest.components import COMPONENTS
from clarray_ops.selftest.copies import COPIES
from clarray_ops.selftest.distances import DISTANCES
from clarray_ops.selftest.floods import FLOODS
from clarray_ops.selftest.formulas import FORMULAS
from clarray_ops.selftest.fused import FUSED
from clarray_ops.selftest.images import STENCILS, WARPS
from clarray_ops.selftest.interpreted import INTERPRETED
from clarray_ops.selftest.measures import MEASURES
from clarray_ops.selftest.numerics import matrices, ordering, random, signals, updates
from clarray_ops.selftest.products import PRODUCTS
from clarray_ops.selftest.reductions import REDUCTIONS
from clarray_ops.selftest.resamplings import RESAMPLINGS
from clarray_ops.selftest.scans import SCANS
from clarray_ops.selftest.sizes import SIZES
from clarray_ops.selftest.sorts import SORTS
from clarray_ops.selftest.stops import Stop
from clarray_ops.selftest.vision import boxes, colors, crops, warps

FAMILIES = {
    "copies": COPIES,
    "formulas": FORMULAS,
    "interpreter": INTERPRETED,
    "reductions": REDUCTIONS,
    "scans": SCANS,
    "resampling": RESAMPLINGS + SIZES,
    "fused calls": FUSED,
    "sorts": SORTS,
    "products": PRODUCTS,
    "stencils": STENCILS,
    "warps": WARPS,
    "crops": crops.STOPS,
    "remappings": warps.STOPS,
    "colours": colors.STOPS,
    "boxes": boxes.STOPS,
    "labels": COMPONENTS,
    "floods": FLOODS,
    "measurements": MEASURES,
    "distances": DISTANCES,
    "random numbers": random.STOPS,
    "small matrices": matrices.STOPS,
    "updates": updates.STOPS,
    "order statistics": ordering.STOPS,
    "signals": signals.STOPS,
}


def tour_for(profile: DeviceProfile) -> list[tuple[str, Stop]]:
    """The stops of the variants that such a device gets, each with its family."""
    kind = "gpu" if profile.gpu else "cpu"
    everything = [(family, stop) for family, stops in FAMILIES.items() for stop in stops]
    return [(family, x) for family, x in everything if x.kind == kind and (profile.float64 or not x.doubles)]
