"""The launches of `roi_align`, in the terms of kernels/roi/roi.h."""

from __future__ import annotations

import math

import numpy as np

from clarray_ops.arguments.vision.rois import RoiAlignment
from clarray_ops.core.arithmetic import ceil_div, even_share, power_of_two_within, round_up
from clarray_ops.core.elements import load, memory_type, parameter, store, value_type, vector_access
from clarray_ops.core.layout import WORD, Axis, Space
from clarray_ops.core.schedule import Launch, Schedule, View
from clarray_ops.primitives.copy.transfer import transfer
from clarray_ops.primitives.remap.planner import lines_of

USUAL_TAPS = 16  # of a bin, whose size only the device knows
FEW_CHANNELS = 8


def plan(schedule: Schedule, request: RoiAlignment, source: View, boxes: View, target: View) -> None:
    profile, tuning, data, real = schedule.profile, schedule.profile.tuning, request.dtype, request.real_dtype
    outs, ins = lines_of(target.layout, request.layout), lines_of(source.layout, request.layout)
    (count, n_out), (channels, c_out), (y_m, y_out), (x_m, x_out) = (outs[k] for k in "NCHW")
    lanes = min(WORD // data.itemsize if profile.gpu else tuning.cpu_lanes, power_of_two_within(channels))
    is_whole = ins["C"][1] == 1 and channels % lanes == 0
    if not is_whole and channels >= FEW_CHANNELS and (
        target.layout.size * USUAL_TAPS > tuning.roi_transposing_taps * source.layout.size
    ):  # fmt: skip
        source, is_whole = _channels_last(schedule, source, request.layout, lanes), True
        ins = lines_of(source.layout, request.layout)
    elif not is_whole and not profile.gpu:
        lanes = min(lanes, 4)
    access = vector_access(profile.gpu, source.layout, lanes, [0, *[ins[k][1] for k in "NHW"]])

    side = tuning.roi_bins * (2 if channels < FEW_CHANNELS else 1)
    width, height = even_share(x_m, side), even_share(y_m, side)
    most = max(
        lanes, (tuning.roi_channel_bytes if profile.gpu else tuning.cpu_roi_channel_bytes) // data.itemsize
    )
    depth = round_up(even_share(channels, most), lanes)
    # All boxes take their turn at some channels, whose pixels then stay in the cache.
    axes = [
        Axis(1, (0, x_out, 1, 0, 0)).every(width, ceil_div(x_m, width)),
        Axis(1, (0, y_out, 0, 1, 0)).every(height, ceil_div(y_m, height)),
        Axis(count, (boxes.layout.steps[0], n_out, 0, 0, 0)),
        Axis(1, (0, c_out, 0, 0, 1)).every(depth, ceil_div(channels, depth)),
    ]
    tiles = Space.of(axes, (0,) * 5)
    room = min(tuning.roi_taps, profile.local_share // 64)
    team = (
        min(tuning.roi_team if profile.gpu else 2**30, power_of_two_within(depth // lanes)) if is_whole else 1
    )
    kind, loaded = parameter(boxes.layout.dtype, real)
    macros = {
        "IN": memory_type(data), "OUT": memory_type(data), "REAL": value_type(real), "BOX": kind,
        "LOAD(x, n)": load("x", data, real), "STORE(x, n)": store("x", real, data), "LOAD_BOX(x)": loaded,
        "LANES": lanes, "PUT_WIDTH": lanes, "WHOLE_VECTORS": is_whole * (2 if access == "ALIGNED" else 1),
        "SIDE": side, "ROOM": room, "AT_ONCE": tuning.roi_at_once if profile.gpu else 2,
    }  # fmt: skip
    work = width * height * depth * data.itemsize * USUAL_TAPS
    per_group = 1 if profile.gpu else profile.tasks_per_group(tiles.size, work)
    with np.errstate(over="ignore"):
        scale = real.type(request.spatial_scale).tobytes()
    params = {
        "scale": scale, "tasks": tiles.size, "tasks_per_group": per_group, "aligned": request.aligned,
        "ratio": request.sampling_ratio, "images": ins["N"][0], "channels": channels, "x_n": ins["W"][0],
        "y_n": ins["H"][0], "n_in": ins["N"][1], "c_in": ins["C"][1], "x_in": ins["W"][1], "y_in": ins["H"][1],
        "x_m": x_m, "y_m": y_m, "c_out": c_out, "x_out": x_out, "y_out": y_out, "k_box": boxes.layout.steps[1],
        "tile_width": width, "tile_height": height, "tile_bins": width * height, "tile_channels": depth,
        "tile_vectors": round_up(depth // lanes, team), "team_bits": team.bit_length() - 1, "room": room // max(width, height),
    }  # fmt: skip
    wide = schedule.is_wide(tiles.reach, source.layout.reach, boxes.layout.reach, target.layout.reach)
    schedule.launches.append(
        Launch(
            "roi/bins", "vectors" if is_whole else "planes", ceil_div(tiles.size, per_group),
            profile.small_group_size if profile.gpu else 1, wide, macros, params, [(tiles,)], [source, boxes, target],
        )
    )  # fmt: skip


def _channels_last(schedule: Schedule, source: View, letters: str, lanes: int) -> View:
    """A copy whose pixels are whole vectors."""
    lengths = dict(zip(letters, source.layout.shape, strict=True))
    padded = [lengths["N"], lengths["H"], lengths["W"], round_up(lengths["C"], lanes)]
    scratch = schedule.scratch((math.prod(padded),), source.layout.dtype)
    strides = {
        k: math.prod(padded[axis + 1 :]) * source.layout.dtype.itemsize for axis, k in enumerate("NHWC")
    }
    copy = schedule.part(scratch, source.layout.shape, tuple([strides[k] for k in letters]), 0)
    transfer(schedule, source, copy)
    return copy
