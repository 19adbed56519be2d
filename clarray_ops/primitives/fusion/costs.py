"""Whether a formula pays inside a reduction or a product. Costs count in bytes of memory traffic."""

from __future__ import annotations

from clarray_ops.core import formulas
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion.inlined import Inlined, Operand

QUAD = 4  # kernels/reduce/spaced.h reads this many elements of a row at once


def check_cost(profile: DeviceProfile, launch: Launch, formula: Inlined, size: int, work: float) -> None:
    """Raises if a launch of its own would be faster for `size` elements. The primitive costs `work`."""
    tuning, term = profile.tuning, formula.term
    if size <= tuning.always_fused or (profile.gpu and not formula.target):
        return
    inputs = [x for k, x in enumerate(formula.inputs) if k not in term.tables()]
    arrays = [x for x in (*inputs, formula.target) if x and not x.view.layout.immediate]
    if profile.gpu:
        # One member of a team applies the formula while its neighbours wait.
        team = max(int(launch.params.get("team", 1)), 1 << int(launch.params.get("team_bits", 0)))
        slowdown: float = min(team, tuning.coalesced_items)
        extra: float = sum(_scattering(profile, x) for x in arrays)
    else:
        lanes, spaced = _vectors(profile, launch, formula)
        has_vectors = not (formulas.libraries(formulas.statements(term)[0]) or formulas.is_complex(term))
        slowdown = tuning.cpu_lanes / lanes if has_vectors else 1
        extra = sum(_addressing(profile, x, lanes, spaced) for x in arrays)
    operations = max(0, formulas.operations(term) - tuning.hidden_operations)
    extra += operations * (slowdown - 1) / tuning.operations_per_byte
    spared = 2 * size * formula.dtype.itemsize + tuning.launch_bytes_per_unit * profile.compute_units
    if size * extra > spared + work / tuning.fused_loss_share:
        raise UnsupportedError("the formula is faster in a launch of its own")


def _vectors(profile: DeviceProfile, launch: Launch, formula: Inlined) -> tuple[int, bool]:
    """How many elements a CPU gives the formula at once, and whether they are not neighbours."""
    if launch.kernel.startswith("product/"):
        return profile.tuning.cpu_lanes, launch.params["out_column"] != 1
    if formula.target and launch.params.get("column_out_stride") != 1:
        return 1, False
    return QUAD if not formula.target and launch.macros.get("PACKED") == 0 else int(
        launch.macros["LANES"]
    ), False


def _scattering(profile: DeviceProfile, x: Operand) -> int:
    """For each element of an operand whose neighbours are not neighbours in memory."""
    (stride,), itemsize = x.map.fastest.strides, x.view.layout.dtype.itemsize
    return min(max(abs(stride) - 1, 0) * itemsize, profile.tuning.scattered_bytes)


def _addressing(profile: DeviceProfile, x: Operand, lanes: int, spaced: bool) -> float:
    """For each element on a CPU, beyond what the formula's own kernel pays."""
    tuning, (length, (stride,)) = profile.tuning, x.map.fastest
    if len(x.map.axes) == 1 and stride == 1:
        return spaced * tuning.lookup_bytes / 3
    if spaced or stride not in (0, 1):
        return tuning.lookup_bytes + _scattering(profile, x)
    repeats = len(x.map.axes) == 2 and x.map.axes[1].strides == (0,)
    if repeats and length < tuning.short_map_row:
        return tuning.lookup_bytes / lanes
    # A vector that crosses the end of the axis is looked up lane by lane: on a short axis, in either kernel.
    crossing = min(1, (lanes - 1) / length) if length % lanes else 0
    return tuning.lookup_bytes * (1 / lanes + crossing - (length < tuning.cpu_lanes) / 2)
