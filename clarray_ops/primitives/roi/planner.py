"""The launches of `roi_align`, in the terms of kernels/roi/roi.h."""

from __future__ import annotations

import numpy as np

from clarray_ops.arguments.vision.rois import RoiAlignment
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.elements import load, memory_type, parameter, store, value_type, vector_access
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.remap.planner import lettered

USUAL_TAPS = 48  # of a bin whose samples follow from its size, which only the device knows
FEW_CHANNELS = 8
SCATTERED_LANES = 4  # the most in a vector of channels that are not neighbours


def plan(schedule: Schedule, request: RoiAlignment, source: View, boxes: View, target: View) -> None:
    profile, data = schedule.profile, request.dtype
    lengths, ins = lettered(source.layout, request.layout)
    widest = WORD // data.itemsize if profile.gpu else profile.tuning.cpu_lanes
    lanes = min(widest, power_of_two_within(lengths["C"]))
    is_whole = ins["C"] == 1 and lengths["C"] % lanes == 0
    if not is_whole and lengths["C"] >= FEW_CHANNELS and _pays_to_copy(profile, request, source, target):
        source, is_whole = _channels_last(schedule, source, request.layout, lanes), True
    lanes = lanes if is_whole else min(lanes, SCATTERED_LANES)
    schedule.launches.append(_launch(schedule, request, lanes, is_whole, source, boxes, target))


def _pays_to_copy(profile: DeviceProfile, request: RoiAlignment, source: View, target: View) -> bool:
    taps = min(4 * request.sampling_ratio**2 or USUAL_TAPS, USUAL_TAPS)
    least = profile.tuning.roi_copied_taps if profile.gpu else profile.tuning.cpu_roi_copied_taps
    return target.layout.size * taps > least * source.layout.size


def _channels_last(schedule: Schedule, source: View, letters: str, lanes: int) -> View:
    """A copy whose pixels are whole vectors."""
    lengths, _ = lettered(source.layout, letters)
    padded = lengths["N"], lengths["H"], lengths["W"], round_up(lengths["C"], lanes)
    scratch = schedule.scratch(padded, source.layout.dtype)
    strides = tuple([scratch.layout.strides["NHWC".index(k)] for k in letters])
    copy = schedule.part(scratch, source.layout.shape, strides, 0)
    transfer(schedule, source, copy)
    return copy


def _launch(schedule: Schedule, request: RoiAlignment, lanes: int, is_whole: bool, *operands: View) -> Launch:
    profile, tuning, data, real = schedule.profile, schedule.profile.tuning, request.dtype, request.real_dtype
    source, boxes, target = (x.layout for x in operands)
    (lengths, ins), (counts, outs) = lettered(source, request.layout), lettered(target, request.layout)
    side = tuning.roi_bins * (2 if counts["C"] < FEW_CHANNELS else 1)
    width, height = even_share(counts["W"], side), even_share(counts["H"], side)
    most = (tuning.roi_channel_bytes if profile.gpu else tuning.cpu_roi_channel_bytes) // data.itemsize
    depth = round_up(even_share(counts["C"], max(most, lanes)), lanes)
    team = power_of_two_within(depth // lanes) if is_whole else 1
    team = min(team, tuning.roi_team) if profile.gpu else team
    is_run = (outs["W"], outs["H"], outs["C"]) == (1, width, width * height) and height == counts["H"]
    staged = side * side * round_up(most, lanes) if profile.gpu and is_whole and is_run else 0
    # All boxes take their turn at some channels, whose pixels then stay in the cache.
    axes = [
        Axis(1, (0, outs["W"], 1, 0, 0)).every(width, ceil_div(counts["W"], width)),
        Axis(1, (0, outs["H"], 0, 1, 0)).every(height, ceil_div(counts["H"], height)),
        Axis(counts["N"], (boxes.steps[0], outs["N"], 0, 0, 0)),
        Axis(1, (0, outs["C"], 0, 0, 1)).every(depth, ceil_div(counts["C"], depth)),
    ]
    tiles, room = Space.of(axes, (0,) * 5), side * min(tuning.roi_taps, profile.local_share // 512)
    is_aligned = vector_access(profile.gpu, source, lanes, [0, ins["N"], ins["H"], ins["W"]]) == "ALIGNED"
    box, loaded = parameter(boxes.dtype, real)
    macros: dict[str, str | int] = {
        "IN": memory_type(data), "OUT": memory_type(data), "REAL": value_type(real), "BOX": box,
        "LOAD(x, n)": load("x", data, real), "STORE(x, n)": store("x", real, data), "LOAD_BOX(x)": loaded,
        "LANES": lanes, "PUT_WIDTH": lanes, "WHOLE_VECTORS": is_whole * (1 + is_aligned), "SIDE": side,
        "ROOM": room, "STAGED": staged if staged * data.itemsize <= profile.local_share else 0,
    }  # fmt: skip
    per_group = 1 if profile.gpu else profile.tasks_per_group(tiles.size, width * height * depth * USUAL_TAPS)
    with np.errstate(over="ignore"):
        scale = real.type(request.spatial_scale).tobytes()
    params: dict[str, int | bytes] = {
        "scale": scale, "tasks": tiles.size, "tasks_per_group": per_group, "aligned": request.aligned,
        "ratio": request.sampling_ratio, "images": lengths["N"], "channels": counts["C"], "x_n": lengths["W"],
        "y_n": lengths["H"], "n_in": ins["N"], "c_in": ins["C"], "x_in": ins["W"], "y_in": ins["H"],
        "x_m": counts["W"], "y_m": counts["H"], "c_out": outs["C"], "x_out": outs["W"], "y_out": outs["H"],
        "k_box": boxes.steps[1], "tile_width": width, "tile_height": height, "tile_bins": width * height,
        "tile_channels": depth, "tile_vectors": round_up(depth // lanes, team),
        "team_bits": team.bit_length() - 1, "room": room // max(width, height),
    }  # fmt: skip
    wide = schedule.is_wide(tiles.reach, source.reach, boxes.reach, target.reach)
    return Launch(
        "roi/bins", "vectors" if is_whole else "planes", ceil_div(tiles.size, per_group),
        profile.small_group_size if profile.gpu else 1, wide, macros, params, [(tiles,)], operands,
    )  # fmt: skip
