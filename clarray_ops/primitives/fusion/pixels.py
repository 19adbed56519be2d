"""A GPU's resamplers that read whole pixels, for a prologue that converts colours."""

from __future__ import annotations

from dataclasses import replace

from clarray_ops.core.arithmetic import ceil_div, even_share
from clarray_ops.core.schedule import Launch, Macros
from clarray_ops.primitives.fusion import Prologue
from clarray_ops.primitives.resample.arithmetic import sums_of
from clarray_ops.primitives.resample.passes import IN, Pass

MOST_TAPS, MOST_CHANNELS = 2, 4  # of kernels/resample/pixels.cl


def reads_pixels(job: Pass, prologue: Prologue | None, shift: int) -> bool:
    """Whether it resamples rectangles of converted images, whose first element is `shift` into them."""
    y, x, channels = job.y, job.x, job.channels.size
    is_plain = all(line.taps and not line.outside for line in (y, x)) and not (job.long or job.has_shares)
    if not (
        job.schedule.profile.gpu and is_plain and job.conversions.work.kind == "f" and x.in_stride == channels
    ):
        return False
    if prologue is None or prologue.conversion is None:
        return job.schedule.profile.variant == "pixels" and channels <= MOST_CHANNELS
    request = prologue.conversion[1]
    *_, height, width = 1, 1, *request.pixels
    own = request.shape[-1] if request.target.axis == len(request.pixels) else 1
    top, left = divmod((shift + job.batch.origin[IN]) % (height * width * own), width * own)
    return (
        (channels, y.in_stride, left % own) == (own, width * own, 0)
        and top + y.period <= height
        and left // own + x.period <= width
        and not any(axis.strides[IN] % (height * width * own) for axis in job.batch.axes)
    )


def by_pixels(job: Pass, like: Launch) -> Launch | None:
    """With the bits of that launch, if the taps are few."""
    y, x, channels, profile = job.y, job.x, job.channels, job.schedule.profile
    is_packed = x.out_stride == channels.size and channels.out_stride == 1
    if max(y.width, x.width) > MOST_TAPS or not (x.out_stride == 1 or is_packed):
        return None
    if profile.variant not in (None, "pixels"):
        return None
    pack, group = profile.tuning.pixel_pack, profile.small_group_size
    tiles = ceil_div(x.size, pack)
    share = tiles * y.size * job.batch.size // profile.workers
    rows = even_share(y.size, max(1, min(profile.tuning.pixel_rows, share)))
    x_first = like.macros.get("X_FIRST", int(sums_of(like)[0].in_stride == x.in_stride))
    macros: Macros = {
        "LANES": 1, "ACCESS": "PLAIN", "Y_TAPS": y.width, "X_TAPS": x.width, "PIXEL": channels.size,
        "PACK": pack, "X_FIRST": x_first, "PLANAR": int(x.out_stride == 1), **job.subnormal_loads,
    }  # fmt: skip
    blocks = ceil_div(y.size, rows)
    tasks = tiles * blocks * job.batch.size
    params = {"tasks": tasks, "tiles": tiles, "y_blocks": blocks, "bands": rows}
    job.launch("pixels", "pixels", ceil_div(tasks, group), group, job.batch, macros, params, taps_apart=True)
    return job.schedule.launches.pop()


def with_converted_rows(launch: Launch) -> Launch:
    """Tiles, given that their pass `reads_pixels`."""
    macros, lanes, channels = launch.macros, int(launch.macros["LANES"]), int(launch.params["channels"])
    if launch.kernel != "resample/tiles" or "CONVERTED" not in macros or lanes < 4:
        return launch
    fours = macros["ACCESS"] == "ALIGNED" and (channels != 4 or lanes == 16)
    own: Macros = {"CONVERTED_ROWS": "resample/converted_rows.h", "PIXEL": channels, "FOURS": int(fours)}
    return replace(launch, macros={**macros, **own})
