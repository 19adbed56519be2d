"""Whether fusing a resampling pays. Costs count in bytes of memory traffic, as in the fusion pass."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from clarray_ops.core.formulas import repeated_operations
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.fusion import Fusion
from clarray_ops.primitives.fusion.inlined import Inlined
from clarray_ops.primitives.resample.chain import Chain
from clarray_ops.primitives.resample.conversions import is_lookup

CACHE_LINE = 64


def check_cost(
    fusion: Fusion,
    whole: Chain,
    launches: Sequence[Launch],
    prologue: Inlined | None,
    epilogue: Inlined | None,
) -> None:
    """`whole` is the resampling alone, and `launches` are to take its place."""
    profile, tuning, alone = whole.schedule.profile, whole.schedule.profile.tuning, whole.schedule.launches
    source, result, first = whole.steps[0].job.source.layout, whole.target.layout, launches[0]
    if max(source.size, result.size) <= tuning.always_fused_elements:
        return

    def work(launch: Launch) -> float:
        """Of one operation for each element that it loads."""
        is_scalar = not profile.gpu and launch.macros["LANES"] == 1
        return _loads(launch) * (tuning.scalar_operations if is_scalar else 1) / tuning.operations_per_byte

    added, spared = sum(map(work, launches)) - sum(map(work, alone)), 0
    if fusion.prologue and prologue:
        made = fusion.prologue.intermediate.made
        operations = repeated_operations(prologue.term, [x.view.layout for x in prologue.operands])
        added += (work(first) - made.size / tuning.operations_per_byte) * operations
        added += _loads(first) * _gathering(profile, first, prologue)
        spared += 2 * made.nbytes
    if fusion.epilogue and epilogue:
        seen = fusion.epilogue.intermediate.seen
        if fusion.epilogue.reduction:
            added += _loads(alone[-1]) * whole.steps[-1].job.source.layout.dtype.itemsize / tuning.fold_share
        elif not profile.gpu:
            added += seen.size * _gathering(profile, launches[-1], epilogue)
        spared += result.nbytes + seen.nbytes
        result = seen
    if is_lookup(whole.request, source.dtype):  # a copy, which does not widen its elements to floats
        added += _loads(first) * max(0, 4 - source.dtype.itemsize)
        added += result.size * max(0, 4 - fusion.dtype.itemsize)
    if added > spared + profile.launch_bytes:
        raise UnsupportedError("the separate steps are faster")


def _loads(launch: Launch) -> int:
    """About how many elements, each as often as it is loaded."""
    p = defaultdict(lambda: 1, {name: n for name, n in launch.params.items() if isinstance(n, int)})
    lanes, taps = int(launch.macros["LANES"]), p["y_taps"] * p["x_taps"]
    if launch.kernel == "resample/folds":
        return p["tasks"] * p["segments"] * p["slots"] * taps
    if launch.kernel == "resample/direct":
        return p["tasks"] * p["pack_steps"] * lanes * taps
    if launch.kernel == "resample/dots":
        return p["tasks"] * taps
    if launch.kernel == "resample/columns":
        source = launch.operands[0]
        assert source
        return launch.groups * p["planes"] * p["in_rows"] * p["in_bytes"] // source.layout.dtype.itemsize
    rows = p["y_size"] * p["y_taps"]
    rows = min(rows, p["y_period"]) if launch.kernel in ("resample/rings", "resample/sweeps") else rows
    tiles = (p["tasks"] if "tasks" in launch.params else launch.groups) // p["y_blocks"]
    return tiles * p["planes"] * rows * p["tile_vectors"] * lanes


def _gathering(profile: DeviceProfile, launch: Launch, formula: Inlined) -> float:
    """For each element: of the operands whose lanes are not neighbours in memory."""
    tuning, lanes = profile.tuning, int(launch.macros["LANES"])
    cost = len(formula.term.tables()) * (tuning.gather_bytes if profile.gpu else tuning.cpu_lookup_bytes)
    for x in formula.operands:
        (size, (step,)), outer = x.map.fastest, x.map.outer.axes
        is_cycle = step == 1 and [axis.strides for axis in outer] == [(0,)] and x is not formula.target
        if outer and size < lanes and (profile.gpu or not is_cycle):
            cost += tuning.gather_bytes if profile.gpu else tuning.cpu_gather_bytes
        elif step not in (0, 1):
            cost += min(abs(step) * x.view.layout.dtype.itemsize, CACHE_LINE)
    return cost
