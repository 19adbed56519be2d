"""Resampling whose prologue converts colours, so that it had better read whole pixels."""

from __future__ import annotations

import copy
from dataclasses import replace

from clarray_ops.arguments.resampling import Resampling, Sampling
from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.core.schedule import Launch, Macros
from clarray_ops.primitives.fusion import Prologue
from clarray_ops.primitives.resample.arithmetic import sums_of
from clarray_ops.primitives.resample.passes import IN, Pass
from clarray_ops.primitives.resample.tiles import best_tiles

MOST_TAPS, PACK = 2, 4  # of kernels/resample/pixels.cl


def with_width(request: Resampling, prologue: Prologue | None, profile: DeviceProfile) -> Resampling:
    """Where only the height changes, a row would be one long pixel. Weights of 1 along it change no bit."""
    if prologue is None or prologue.conversion is None or len(request.samplings) != 1:
        return request
    (stage, *_), (y,), seen = request.stages, request.samplings, prologue.intermediate.seen
    if y.axis != len(seen.shape) - 3 or y.method == "nearest" or stage.fixed or seen.dtype.kind != "u":
        return request
    width, channels = seen.shape[-2:]
    # Any kernel adds the taps of rows this long up one by one.
    if seen.steps[-2:] != (channels, 1) or width * channels < profile.tuning.shortest_line:
        return request
    mode = "constant" if y.mode == "constant" else "edge"  # a pass has the constant in both tables or in none
    x = Sampling(y.axis + 1, width, width, "linear", mode=mode)
    return request._replace(stages=(stage._replace(samplings=(y, x)),))


def reads_pixels(job: Pass, prologue: Prologue, shift: int) -> bool:
    """Whether a GPU resamples rectangles of converted images, whose first element is `shift` into them."""
    y, x = job.y, job.x
    is_plain = all(line.taps and not line.outside for line in (y, x)) and not (job.long or job.has_shares)
    if not (
        prologue.conversion and job.schedule.profile.gpu and is_plain and job.conversions.work.kind == "f"
    ):
        return False
    request = prologue.conversion[1]
    height, width = request.pixels[-2:]
    channels = request.shape[-1] if request.target.axis == len(request.pixels) else 1
    image = height * width * channels
    top, left = divmod((shift + job.batch.origin[IN]) % image, width * channels)
    return (
        (job.channels.size, x.in_stride, y.in_stride, left % channels)
        == (channels, channels, width * channels, 0)
        and top + y.period <= height
        and left // channels + x.period <= width
        and not any(axis.strides[IN] % image for axis in job.batch.axes)
    )


def by_pixels(job: Pass, like: Launch) -> Launch | None:
    """For a pass that `reads_pixels`: a launch with the bits of that one. It has the macro X_FIRST."""
    y, x, channels, profile = job.y, job.x, job.channels, job.schedule.profile
    x_first = like.macros.get("X_FIRST", int(sums_of(like)[0].in_stride == x.in_stride))
    macros: Macros = {"PIXEL": channels.size, "X_FIRST": x_first}
    has_runs = x.out_stride == 1 or (x.out_stride, channels.out_stride) == (channels.size, 1)
    if max(y.width, x.width) <= MOST_TAPS and has_runs and profile.variant in (None, "pixels"):
        return _direct(job, macros)
    return _tiles(job, macros) if like.kernel == "resample/tiles" and job.lanes >= PACK else None


def _direct(job: Pass, given: Macros) -> Launch:
    y, x, profile = job.y, job.x, job.schedule.profile
    tiles, group = ceil_div(x.size, PACK), profile.small_group_size
    share = tiles * y.size * job.batch.size // profile.workers
    rows = even_share(y.size, max(1, min(profile.tuning.pixel_rows, share)))
    macros: Macros = {
        "LANES": 1, "ACCESS": "PLAIN", "Y_TAPS": y.width, "X_TAPS": x.width, "PACK": PACK,
        "PLANAR": int(x.out_stride == 1), **given, **job.subnormal_loads,
    }  # fmt: skip
    blocks = ceil_div(y.size, rows)
    tasks = tiles * blocks * job.batch.size
    params = {"tasks": tasks, "tiles": tiles, "y_blocks": blocks, "bands": rows}
    job.launch("pixels", "pixels", ceil_div(tasks, group), group, job.batch, macros, params, taps_apart=True)
    return job.schedule.launches.pop()


def _tiles(job: Pass, given: Macros) -> Launch | None:
    """Lower and wider than usual, since a work-item takes its pixels through all their rows."""
    schedule, profile = copy.copy(job.schedule), job.schedule.profile
    schedule.profile = replace(
        profile, tuning=replace(profile.tuning, tile_rows=profile.tuning.pixel_tile_rows)
    )
    launcher = best_tiles(job._replace(schedule=schedule))
    if launcher is None:
        return None
    launcher()
    launch = schedule.launches.pop()
    fours = launch.macros["ACCESS"] == "ALIGNED" and (job.channels.size != 4 or job.lanes == 16)
    own: Macros = {"CONVERTED_ROWS": "resample/converted_rows.h", "FOURS": int(fours), **given}
    return replace(launch, macros={**launch.macros, **own})
