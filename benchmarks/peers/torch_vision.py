"""The vision rows in PyTorch and torchvision. Parameters are tensors on the device, unless they are sizes."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torchvision import ops

from benchmarks.fused_work import Preprocess
from benchmarks.peers.base import NoSuchCallError, Way
from benchmarks.vision_work import Crops, Decode, RoiAlign, Rotations, VisionWork


def eager(work: VisionWork, device: torch.device) -> list[Way]:
    match work:
        case Rotations():
            return [lambda a, matrices: _grid_sampled(a, _inverses(matrices, device))]
        case Crops():
            ways: list[Way] = [functools.partial(_crop_by_crop, work)]
            return ways if work.antialias else [*ways, functools.partial(_aligned_crops, work)]
        case Decode():
            return [functools.partial(_decoded, work)]
        case RoiAlign():
            return [lambda a, boxes: ops.roi_align(a, boxes, work.size, work.scale, work.samples)]
    return [ops.nms]


def compiled(work: VisionWork, device: torch.device) -> list[Way]:
    """Gathers from the bytes compile to one kernel, with no float copy of the frames."""
    build = functools.partial(torch.compile, dynamic=False, fullgraph=True)
    match work:
        case Rotations():
            warp = build(_gathered_warp)
            return [lambda a, matrices: warp(a, _inverses(matrices, device))]
        case Crops(antialias=False):
            crop = build(functools.partial(_gathered_crops, work))
            return [lambda a, *parameters: crop(a, _rois(*parameters, device))]
        case Decode():
            return [build(functools.partial(_decoded, work))]
    raise NoSuchCallError("each new size would compile again")


def _inverses(matrices: NDArray[Any], device: torch.device) -> Tensor:
    turned = matrices[..., :2].swapaxes(1, 2)  # they are rotations
    return torch.from_numpy(np.concatenate([turned, -turned @ matrices[..., 2:]], -1, dtype="f4")).to(device)


def _rois(boxes: NDArray[Any], indices: NDArray[Any], device: torch.device) -> Tensor:
    return torch.from_numpy(np.hstack([indices[:, None], boxes], dtype="f4")).to(device)


def _points(a: Tensor, inverses: Tensor) -> list[Tensor]:
    y, x = (torch.arange(n, device=a.device) for n in a.shape[1:3])
    return [row[0] * x + row[1] * y[:, None] + row[2] for row in inverses.permute(1, 2, 0)[..., None, None]]


def _as_bytes(planes: Tensor) -> Tensor:
    return planes.round_().to(torch.uint8).permute(0, 2, 3, 1)


def _grid_sampled(a: Tensor, inverses: Tensor) -> Tensor:
    height, width = a.shape[1:3]
    half = inverses.new_tensor([(width - 1) / 2, (height - 1) / 2])
    theta = functional.pad(inverses[..., :2] * half / half[:, None], (0, 1))  # the centre stays
    grid = functional.affine_grid(theta, [len(a), 3, height, width], align_corners=True)
    return _as_bytes(functional.grid_sample(a.permute(0, 3, 1, 2).float(), grid, align_corners=True))


def _gathered(a: Tensor, images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    height, width = a.shape[1:3]
    total: Any = 0
    for row in y.floor(), y.floor() + 1:
        for column in x.floor(), x.floor() + 1:
            inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
            pixels = a[
                images[:, None, None], row.clamp(0, height - 1).int(), column.clamp(0, width - 1).int()
            ]
            total = total + pixels * ((1 - (y - row).abs()) * (1 - (x - column).abs()) * inside)[..., None]
    return torch.round(total).to(torch.uint8)


def _gathered_warp(a: Tensor, inverses: Tensor) -> Tensor:
    return _gathered(a, torch.arange(len(a), device=a.device), *_points(a, inverses))


def _gathered_crops(work: Crops, a: Tensor, rois: Tensor) -> Tensor:
    images, left, top, right, bottom = rois.T[..., None, None]
    y, x = ((torch.arange(n, device=a.device) + 0.5) / n for n in work.size)
    x, y = left + (right - left) * x - 0.5, top + (bottom - top) * y[:, None] - 0.5
    return _gathered(a, images[:, 0, 0].int(), x, y)


def _aligned_crops(work: Crops, a: Tensor, boxes: NDArray[Any], indices: NDArray[Any]) -> Tensor:
    planes = a.permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
    return _as_bytes(ops.roi_align(planes, _rois(boxes, indices, a.device), work.size, 1, 1, aligned=True))


def _crop_by_crop(work: Crops, a: Tensor, boxes: NDArray[Any], indices: NDArray[Any]) -> Tensor:
    from torchvision.transforms.v2.functional import resize  # it takes a second to import

    planes, places = a.permute(0, 3, 1, 2), zip(indices.tolist(), boxes.astype(int).tolist(), strict=True)
    crops = [planes[k, :, top:bottom, left:right] for k, (left, top, right, bottom) in places]
    return torch.stack([resize(x, list(work.size), antialias=work.antialias) for x in crops]).permute(
        0, 2, 3, 1
    )


def _decoded(work: Decode, frames: Tensor, mean: Tensor, std: Tensor) -> Tensor:
    height = frames.shape[1] * 2 // 3
    y = (frames[:, :height].float() - 16).clamp(min=0) * (255 / 219)
    chroma = frames[:, height:].unflatten(2, (-1, 2)).float() - 128
    u, v = chroma.repeat_interleave(2, 1).repeat_interleave(2, 2).unbind(3)
    rgb = torch.stack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u], 1).clamp(0, 255)
    x = functional.interpolate(rgb, work.size, mode="bilinear")
    return torch.Tensor.half(Preprocess.normalised(x, mean[:, None, None], std[:, None, None]))
