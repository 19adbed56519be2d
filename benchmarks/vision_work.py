"""The work of the vision rows. Each call gets the next of thousands of sets of parameters, from the host."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import inputs
from benchmarks.array_work import ArrayWork
from benchmarks.fused_work import Preprocess
from benchmarks.work import Index, Shape

DRAWS = 4096  # more than the calls that are timed


class VisionWork(ArrayWork):
    """`apply` takes the operands and then one set of parameters. A namespace has `vision`."""

    peers: tuple[str, ...] = ("OpenCV", "PyTorch", "NPP", "torch.compile")
    tolerance = 1.0
    has_floor = True  # whether it reads all of its input, and little else takes time

    def draws(self, shape: Shape) -> tuple[NDArray[Any], ...]:
        """For each parameter, its values in all calls."""
        return ()

    def fed(self, shape: Shape, way: Callable[..., Any]) -> Callable[..., Any]:
        """A function of the operands alone, whose first call takes the first set."""
        sets = itertools.cycle(list(zip(*self.draws(shape), strict=True)) or [()])
        return lambda *operands: way(*operands, *next(sets))

    def ours(self, shape: Shape) -> Callable[..., Any]:
        return self.fed(shape, functools.partial(self.apply, clo))

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.samples(shape, dtype)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        """A part of the first call's result, and its values: by default, the last image."""
        last = slice(-1, None)
        parameters = [x[0][last] for x in self.draws(operands[0].shape)]
        return (last,), self.apply(clo.reference, operands[0][last], *operands[1:], *parameters)


@dataclass(frozen=True)
class Rotations(VisionWork):
    """Of NHWC images about their centres, each by an angle of its own."""

    degrees: float

    def describe(self, shape: Shape) -> str:
        return f"warp_affine linear, by up to {self.degrees:g} degrees"

    def draws(self, shape: Shape) -> tuple[NDArray[Any], ...]:
        angles = np.radians(np.random.default_rng(0).uniform(-self.degrees, self.degrees, (DRAWS, shape[0])))
        cos, sin, y, x = np.cos(angles), np.sin(angles), (shape[1] - 1) / 2, (shape[2] - 1) / 2
        rows = [cos, sin, x - cos * x - sin * y, -sin, cos, y + sin * x - cos * y]
        return (np.stack(rows, -1).reshape(DRAWS, -1, 2, 3),)

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.vision.warp_affine(*operands, layout="NHWC")


@dataclass(frozen=True)
class Crops(VisionWork):
    """Whole pixels with 8% to all of a frame's area, as torchvision's RandomResizedCrop draws them."""

    antialias: bool = False
    size: Shape = (224, 224)
    each = 4  # of one frame
    has_floor = False

    def describe(self, shape: Shape) -> str:
        how = "linear" + " antialias" * self.antialias
        return f"{shape[0] * self.each} random crops, {how}, to {'x'.join(map(str, self.size))}"

    def result_shape(self, shape: Shape) -> Shape:
        return shape[0] * self.each, *self.size, shape[3]

    def draws(self, shape: Shape) -> tuple[NDArray[Any], ...]:
        random, count, frame = np.random.default_rng(0), shape[0] * self.each, np.array(shape[2:0:-1])
        areas = random.uniform(0.08, 1, (3 * DRAWS * count, 1)) * frame.prod()
        sides = np.rint(np.sqrt(areas * (4 / 3) ** (random.uniform(-1, 1, areas.shape) * [1, -1])))
        sides = np.resize(sides[(sides <= frame).all(1)], (DRAWS, count, 2))
        corners = random.integers(frame - sides + 1)
        indices = np.broadcast_to(np.arange(count) // self.each, (DRAWS, count))
        return np.concatenate([corners, corners + sides], -1, dtype=np.float32), indices

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        frames, boxes, indices = operands
        return xp.vision.crop_and_resize(frames, boxes, self.size, indices=indices, antialias=self.antialias)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        (frames,), last = operands, slice(-self.each, None)
        return (last,), self.apply(clo.reference, frames, *[x[0][last] for x in self.draws(frames.shape)])


@dataclass(frozen=True)
class Decode(VisionWork):
    """NV12 frames to RGB, resized, normalised and stored as NCHW float16, under `fuse`."""

    size: Shape = (640, 640)
    tolerance = 0.025  # a byte's step over the least deviation, and a float16's rounding

    def describe(self, shape: Shape) -> str:
        return f"NV12 to RGB, linear to {'x'.join(map(str, self.size))}, normalised, as NCHW float16"

    def result_shape(self, shape: Shape) -> Shape:
        return shape[0], 3, *self.size

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return (3,), (3,)

    def other_dtype(self, dtype: str) -> str:
        return "float32"

    def ours(self, shape: Shape) -> Callable[..., Any]:
        return clo.fuse(functools.partial(self.apply, clo))

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        frames, mean, std = operands
        x = xp.resize(xp.vision.convert_color(frames, "nv12", "rgb"), self.size, layout="NHWC", dtype="f4")
        return np.ascontiguousarray(Preprocess.normalised(x, mean, std).transpose(0, 3, 1, 2), "f2", like=x)


class RoiAlign(VisionWork):
    """On the finest level of a feature pyramid, with the boxes on the device."""

    peers, tolerance = ("PyTorch",), 1e-4
    size, scale, samples = 7, 0.25, 2
    each = 1000  # of one image
    checked = slice(-20, None)

    def describe(self, shape: Shape) -> str:
        return f"roi_align of {shape[0] * self.each:,} boxes to {self.size}x{self.size}"

    def result_shape(self, shape: Shape) -> Shape:
        return shape[0] * self.each, shape[1], self.size, self.size

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        random, count, image = (
            np.random.default_rng(0),
            shape[0] * self.each,
            np.array(shape[:1:-1]) / self.scale,
        )
        sides = 2 ** random.uniform(4, 8, (count, 1)) * 2 ** random.uniform(-0.5, 0.5, (count, 2))
        corners = random.uniform(0, image - sides)
        return (np.column_stack([np.arange(count) // self.each, corners, corners + sides]).astype(dtype),)

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.vision.roi_align(*operands, self.size, self.scale, self.samples)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        return (self.checked,), self.apply(clo.reference, operands[0], operands[1][self.checked])


class Suppress(VisionWork):
    """Twenty boxes around each object, and a threshold from 0.45 to 0.55."""

    peers, tolerance, has_floor = ("OpenCV", "PyTorch"), 0, False

    def describe(self, shape: Shape) -> str:
        return f"nms, which keeps about {self.result_shape(shape)[0]:,}"

    def result_shape(self, shape: Shape) -> Shape:
        return self.known(*inputs.detections(shape[0]))[1].shape

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.detections(shape[0])[0]

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return inputs.detections(shape[0])[1:]

    def draws(self, shape: Shape) -> tuple[NDArray[Any], ...]:
        return (np.random.default_rng(0).uniform(0.45, 0.55, DRAWS),)

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.vision.nms(*operands)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        return (), _kept(len(operands[0]), self.draws(())[0][0])


@functools.cache
def _kept(count: int, threshold: float) -> NDArray[Any]:
    return np.asarray(clo.reference.vision.nms(*inputs.detections(count), threshold))
