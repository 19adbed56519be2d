"""Resampling of images that each have their own box, sigma or size, none of which is in a build."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.batches import Batch
from clarray_ops.arguments.common import DType, Shape
from clarray_ops.arguments.vision.crops import Images, widens
from clarray_ops.core.layout import Layout
from clarray_ops.core.profile import SMALL_HOST_RESIZE
from clarray_ops.core.schedule import Schedule, View
from clarray_ops.errors import UnsupportedError
from clarray_ops.primitives.base import Box, Part, Primitive, R, Runs
from clarray_ops.reference import cropping, resizing

# NumPy spends as long on the weights of an image as on so many of its elements.
ELEMENTS_PER_IMAGE = 2**11


class _Cropping(Primitive[R]):
    takes_epilogue = True

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        from clarray_ops.primitives.fusion.windowed import in_target_order, plan

        plan(schedule, in_target_order(fusion, operands[-1]), *operands)


class _OfImages(_Cropping[Images]):
    takes_prologue = True

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part:
        """Whole results, of whole images: only the parameters' values tell what they read."""
        request, (source, *others) = self.request, shapes
        letters, region = request.result_layout, [(range(n),) for n in source]
        shape, crop, kept = list(request.shape), list(box), range(1)
        if "N" in letters:
            axis = letters.index("N")
            kept, shape[axis], crop[axis] = box[axis], len(box[axis]), range(len(box[axis]))
            if "N" in request.layout and not request.indexed and source[axis] > 1:
                region[axis] = (kept,)
        regions = [tuple([(range(n) if axis else kept,) for axis, n in enumerate(one)]) for one in others]
        primitive = type(self)(request._replace(shape=tuple(shape)))
        return _cropped(primitive, (tuple(region), *regions), tuple(crop))

    @property
    def small_on_host(self) -> float:
        images = math.prod(self.request.shape) // max(math.prod(self.request.each.shape), 1)
        return SMALL_HOST_RESIZE - ELEMENTS_PER_IMAGE * images


class Crop(_OfImages):
    """Of the images, the boxes, and perhaps their indices and their flips."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.crop.planner import plan_crop

        plan_crop(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return cropping.compute(self.request, cropping.crops(self.request, *inputs))

    def reads(self, source: Layout) -> int:
        """A filter that widens is taken to meet a quarter of an image, twice over."""
        request = self.request
        one, size = request.each.samplings[0], math.prod(request.shape)
        if one.method == "nearest":
            return size
        if not widens(one):
            return size * (4 if one.method == "linear" else 16)
        return int(size * max(4, math.prod([s.n / max(s.m, 1) for s in request.each.samplings]) / 2))


class Blur(_OfImages):
    """Of the images and the sigmas."""

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.crop.planner import plan_blur

        plan_blur(schedule, self.request, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        return cropping.compute(self.request, cropping.blurs(self.request, *inputs))

    def reads(self, source: Layout) -> int:
        """A row for each tap, of a sigma that is taken to be 1."""
        return source.size * (2 * round(self.request.truncate) + 1)


class Gathering(NamedTuple):
    """A batch, and where its images are."""

    name: str
    shape: Shape
    dtype: DType
    batch: Batch
    # For each image, the input that it is; or that holds it in C order, and then its first element there.
    # Without any, the images lie along the first axis of the only input.
    homes: tuple[tuple[int, int | None], ...] = ()


class ResizeBatch(_Cropping[Gathering]):
    """For a batch that `kinds.is_batched` accepts."""

    takes_prologue = True

    def plan_fused(self, schedule: Schedule, fusion: Any, *operands: View) -> None:
        if fusion.prologue and self.request.homes:
            raise UnsupportedError("only stacked images take a prologue")
        super().plan_fused(schedule, fusion, *operands)

    def reads(self, source: Layout) -> int:
        call = self.request.batch.call
        has_few_taps = call.method in ("nearest", "linear") and not call.antialias
        return 4 * math.prod(self.request.shape) if has_few_taps else 4 * source.size

    def plan(self, schedule: Schedule, *operands: View) -> None:
        from clarray_ops.primitives.crop.jobs import plan

        plan(schedule, self.request.batch, self.request.homes, *operands)

    def reference(self, *inputs: NDArray[Any]) -> NDArray[Any]:
        batch = self.request.batch
        if not self.request.homes:
            return resizing.compute_batch(batch, list(inputs[0]))
        images = [
            inputs[k]
            if first is None
            else np.reshape(inputs[k][first : first + math.prod(one.shape)], one.shape)
            for (k, first), one in zip(self.request.homes, batch.placements, strict=True)
        ]
        return resizing.compute_batch(batch, images)

    def part(self, box: Box, shapes: tuple[Shape, ...]) -> Part | None:
        if self.request.homes:
            return None
        batch = self.request.batch.part(slice(box[0].start, box[0].stop))
        region = ((box[0],), *[(range(n),) for n in shapes[0][1:]])
        return _cropped(ResizeBatch(Gathering(*batch[:3], batch)), (region,), (range(len(box[0])), *box[1:]))

    @property
    def small_on_host(self) -> float:
        return SMALL_HOST_RESIZE - ELEMENTS_PER_IMAGE * self.request.shape[0]


def _cropped(primitive: Primitive[Any], regions: tuple[tuple[Runs, ...], ...], crop: Box) -> Part:
    return Part(primitive, regions, None if tuple(map(len, crop)) == primitive.request.shape else crop)
