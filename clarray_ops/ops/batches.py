"""resize_batch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.batches import NAME, Batch, check_batch, listed
from clarray_ops.arguments.common import Ints
from clarray_ops.core.arithmetic import round_up
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.config import backend, profile_of, stream_for
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import (
    Data,
    Operand,
    Out,
    exact_layout,
    is_on_host,
    leader,
    may_overlap,
    operand,
    output,
)
from clarray_ops.dispatch.views import check_parts, viewed
from clarray_ops.errors import UnsupportedError, named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.resizing import run_resize
from clarray_ops.primitives.crop import Gathering, ResizeBatch
from clarray_ops.primitives.crop.kinds import has_few_large_sizes, has_wide_pixels, is_batched
from clarray_ops.runtime.arrays import stream_of
from clarray_ops.runtime.copiers import HostCopy, start_copiers

UPLOADED_BYTES = 2**28  # of the images on the host, that are on the device at once
PACKED_ELEMENTS = 2**23  # a larger image is worth an upload of its own


@narrowed
@named
def resize_batch(
    images: Iterable[Data], new_shape: Ints, *, fit: str = "stretch", axes: Ints | None = None,
    layout: str | None = None, method: str | int = "linear", coords: str | None = None,
    antialias: bool | None = None, mode: str | None = None, cval: ArrayLike = 0, cubic_a: float | None = None,
    nearest: str | None = None, dtype: DTypeLike | None = None, rounding: str | None = None,
    compat: str | None = None, out: Out = None,
) -> Result:  # fmt: skip
    """Resize images of different sizes into one array, whose first axis counts them.

    The images may be on the host, on a device or on both, and must agree in dtype and channels. `new_shape`,
    `axes` and `layout` describe one image; Pillow images need neither. The other keywords are those of
    `resize`, and so are the pixels.

    fit
        "stretch" ignores the aspect ratio. "cover" scales an image until it fills `new_shape`, and keeps its
        centre. "contain" scales it until it just fits, and centres it on `cval`, which may have a
        value for each channel.

    >>> photos = [np.zeros((480, 640, 3), np.uint8), clo.zeros((500, 375, 3), np.uint8)]
    >>> clo.resize_batch(photos, (224, 224), layout="HWC", fit="cover", antialias=True).shape
    (2, 224, 224, 3)
    """
    check_parts(NAME, images)
    (data, pixels), target = listed(images, operand), output(NAME, out)
    batch = check_batch(
        data, pixels, new_shape, fit, on_host(NAME, cval), target, axes=axes, layout=layout, method=method,
        coords=coords, antialias=antialias, mode=mode, cubic_a=cubic_a, nearest=nearest, dtype=dtype,
        rounding=rounding, compat=compat,
    )  # fmt: skip
    singly = has_wide_pixels(batch) or (
        has_few_large_sizes(batch) and not _is_gpu(leader(NAME, [*data, target]))
    )
    return run_batch(batch, data, target, singly=singly)


def run_stacked(batch: Batch, images: Operand, target: Operand | None) -> Any:
    """For images along the first axis of one array."""
    if is_batched(batch) or not batch.placements:
        return bind(ResizeBatch(Gathering(*batch[:3], batch)), images, out=target)
    require_concrete([images])
    return run_batch(
        batch, [viewed(batch.name, images, itemgetter(k)) for k in range(batch.shape[0])], target
    )


def run_batch(
    batch: Batch, images: Sequence[Operand], target: Operand | None, *, singly: bool = False
) -> Any:
    name, operands = batch.name, images if target is None else [*images, target]
    first = leader(name, operands)  # a foreign context is refused before anything is written
    together, packs = not singly and is_batched(batch), first is not None or _is_gpu(None)
    pieces = list(_pieces(images))
    if together and len(pieces) == 1:
        return _run_together(batch, images, target, packs)

    for image in images:
        exact_layout(name, image)  # ... and so is an image that reaches past its buffer
    result: Any = target
    if target is None or any(_may_share_memory(name, image, target) for image in images):
        result = empty_beside(name, Layout.contiguous(batch.shape, batch.dtype), operands)
    if together:
        for piece in pieces:
            _run_together(batch.part(piece), images[piece], viewed(name, result, itemgetter(piece)), packs)
    else:
        _run_singly(batch, images, result, result is target)
    if target is not None and result is not target:
        assign(name, target, result)
    return result if target is None else target


def _is_gpu(first: Any) -> bool:
    """Of that array, or else the default device. A CPU reads host data where it is."""
    try:
        return (
            backend() != "numpy" and profile_of(stream_for(None) if first is None else stream_of(first)).gpu
        )
    except UnsupportedError:
        return False


def _pieces(images: Sequence[Operand]) -> Iterator[slice]:
    start, held = 0, 0
    for number, image in enumerate(images):
        nbytes = image.nbytes if isinstance(image, np.ndarray) else 0
        if held and held + nbytes > UPLOADED_BYTES:
            yield slice(start, number)
            start, held = number, 0
        held += nbytes
    yield slice(start, len(images))


def _run_together(batch: Batch, images: Sequence[Operand], target: Operand | None, packs: bool) -> Any:
    """With `packs`, the small images on the host become one array, which is uploaded at once."""
    hosted = {k: x for k, x in enumerate(images) if packs and is_on_host(x) and x.size < PACKED_ELEMENTS}
    ends = list(accumulate([round_up(x.size, WORD) for x in hosted.values()], initial=0))
    homes: dict[int, tuple[int, int | None]] = {}
    inputs: list[Operand] = []
    if len(hosted) > 1:
        homes = {k: (0, first) for k, first in zip(hosted, ends, strict=False)}
        inputs.append(_packed(batch.name, list(hosted.values()), ends))
    for k, image in enumerate(images):
        if k not in homes:
            homes[k] = len(inputs), None
            inputs.append(image)
    request = Gathering(*batch[:3], batch, tuple([homes[k] for k in range(len(images))]))
    return bind(ResizeBatch(request), *inputs, out=target)


def _packed(name: str, images: list[Any], ends: list[int]) -> Any:
    packed = empty_beside(name, Layout.contiguous((ends[-1],), images[0].dtype), images)
    if isinstance(packed, np.ndarray):
        start_copiers(Tuning.copy_threads)
        places = [packed[k : k + x.size].reshape(x.shape) for x, k in zip(images, ends, strict=False)]
        copies = list(map(HostCopy, places, images))
        for copy in copies:
            copy.start()
        for copy in reversed(copies):
            copy.finish()
    return packed


def _run_singly(batch: Batch, images: Sequence[Operand], result: Operand, is_users: bool) -> None:
    requests = list(map(batch.request, range(len(images))))

    def put(number: int) -> None:
        place = viewed(batch.name, result, itemgetter(batch.place(number)))
        run_resize(requests[number], images[number], place)

    if batch.padding:
        if is_users:
            put(0)  # a device that cannot do the work refuses it before the padding is written
        assign(batch.name, result, np.ndarray(batch.padding_shape(), batch.dtype, batch.padding))
    for number in range(len(images)):
        put(number)


def _may_share_memory(name: str, a: Operand, b: Operand) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return np.may_share_memory(a, b)
    return may_overlap(name, a, b)
