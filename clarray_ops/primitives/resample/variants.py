"""Which kernels suit a resampling pass."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from clarray_ops.primitives.resample.bands import bands
from clarray_ops.primitives.resample.direct import direct, dots
from clarray_ops.primitives.resample.lines import cpu_variants
from clarray_ops.primitives.resample.passes import Pass
from clarray_ops.primitives.resample.tiles import gpu_variants
from clarray_ops.primitives.resample.tiling import Launcher


def eligible_variants(job: Pass) -> dict[str, Launcher]:
    """Best first."""
    variants: dict[str, Launcher] = {}
    if job.conversions.work.kind != "c":
        if job.channels.size >= job.lanes:
            variants["direct"] = partial(direct, job, vectors=True)
        tiled = _tiled_variants(job)
        variants = {**variants, **tiled} if _is_better_direct(job, tiled) else {**tiled, **variants}
        if job.long and job.y.taps is None and _is_better_along_taps(job):
            variants = {"dots": partial(dots, job), **variants}
    return {**variants, "general": partial(direct, job, vectors=False)}


def _is_better_along_taps(job: Pass) -> bool:
    """A GPU's neighbouring outputs read neighbouring inputs in a blur, and in wide pixels."""
    profile = job.schedule.profile
    if not profile.gpu:
        return job.channels.size < job.lanes <= job.x.width
    return not job.x.blurs and job.x.in_stride < profile.tuning.wide_pixel and profile.max_group_size > 1


def _is_better_direct(job: Pass, tiled: Collection[str]) -> bool:
    """Wide pixels are vectors as they are. Two stages then pay only if they save taps, or finding them."""
    profile, channels = job.schedule.profile, job.channels.size
    if profile.gpu or job.any_size or "bands" in tiled:
        return job.y.taps is None and channels >= profile.tuning.wide_pixel and "columns" not in tiled
    taps = job.y.width if job.y.taps else job.x.width
    return taps <= 2 and channels >= profile.tuning.wide_cpu_pixel and "rings" not in tiled


def _tiled_variants(job: Pass) -> dict[str, Launcher]:
    found = {"bands": bands(job)} if job.has_dense_x else {}
    found.update(gpu_variants(job) if job.schedule.profile.gpu else cpu_variants(job))
    return {name: launcher for name, launcher in found.items() if launcher}


def is_better_split(job: Pass, variants: Collection[str]) -> bool:
    """Whether a pass for each axis saves far more work than the array between them costs."""
    y, x, tuning = job.y, job.x, job.schedule.profile.tuning
    if job.long:
        return True
    if "rings" in variants:  # which take x first
        return False
    if set(variants) <= {"direct", "general"}:
        return y.width * x.width > tuning.most_direct_taps
    assert y.taps
    assert x.taps
    y_first = y.size * (len(x.taps.span) * y.width + x.size * x.width)
    x_first = x.size * (len(y.taps.span) * x.width + y.size * y.width)
    return y_first > tuning.split_saving * x_first and not job.any_size
