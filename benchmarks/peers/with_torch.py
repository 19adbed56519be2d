"""PyTorch, eager and compiled, on the CPU or with CUDA."""

from __future__ import annotations

import functools
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from benchmarks.algorithm_work import Sort, TopK
from benchmarks.array_work import ArrayWork, Cast, Transpose
from benchmarks.fused_work import Preprocess
from benchmarks.image_work import Correlate, ImageWork, Remap
from benchmarks.numerical_work import Normal
from benchmarks.peers import recipes
from benchmarks.peers.base import NoSuchCallError, Peer, Way
from benchmarks.rows import Case
from benchmarks.vision_work import VisionWork
from benchmarks.work import Index, Reduce, Resize, Shape, SpaceToBatch

MODES = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic", "area": "area"}


class Eager(Peer):
    filters = True

    def __init__(self, name: str, cpu: bool) -> None:
        super().__init__(name, cpu)
        torch.set_float32_matmul_precision("highest")  # no TF32
        torch.backends.cudnn.allow_tf32 = False
        self.device = torch.device("cpu" if cpu else "cuda")
        self.version = torch.__version__ if cpu else f"{torch.__version__} on {torch.cuda.get_device_name()}"

    def array_work(self, work: ArrayWork) -> list[Way]:
        if isinstance(work, TopK):
            return [lambda a: a.topk(work.k).values]
        if isinstance(work, Normal):
            return [torch.randn_like]
        if isinstance(work, Sort):
            return [lambda a: a.sort().values]
        if isinstance(work, Cast):
            dtype = getattr(torch, work.dtype)
            return [lambda a: a.to(dtype)]
        if isinstance(work, Transpose):
            return [lambda a: a.permute(work.axes).contiguous()]
        return [lambda *operands: work.apply(torch, *operands)]

    def image_work(self, case: Case, work: ImageWork) -> list[Way]:
        if isinstance(work, Remap):
            return [lambda a, grid: functional.grid_sample(a[None, None], grid, align_corners=True)[0, 0]]
        if isinstance(work, Correlate) and len(case.shape) == 2:
            weights = self.upload(case, work.keywords["weights"])[None, None]
            return [lambda a: functional.conv2d(a[None, None], weights, padding="same")[0, 0]]
        raise NoSuchCallError("of the image rows, it is timed only on grid_sample and conv2d")

    def vision_work(self, case: Case, work: VisionWork) -> list[Way]:
        from benchmarks.peers import torch_vision  # the other rows run without torchvision

        return (torch_vision.eager if self.eager else torch_vision.compiled)(work, self.device)

    def preprocess(self, resizing: Case, work: Preprocess) -> list[Way]:
        size = work.resize.new_lengths(resizing.shape)

        def way(a: torch.Tensor, mean: torch.Tensor, std: torch.Tensor) -> torch.Tensor:
            # The eager CPU kernel is far faster on bytes, which it rounds its result to.
            x = a.permute(0, 3, 1, 2) if self.eager and self.cpu else a.permute(0, 3, 1, 2).float()
            x = functional.interpolate(x, size, mode="bilinear", antialias=True)
            x = work.normalised(x, mean[:, None, None], std[:, None, None])
            return x.to(torch.float16, memory_format=torch.contiguous_format)

        return [way]

    def labels(self, resize: Way) -> list[Way]:
        return [*super().labels(resize), lambda a: resize(a).max(1).indices]

    def resize(self, case: Case, work: Resize) -> list[Way]:
        size = work.new_lengths(case.shape)
        if work.layout == "DHW":
            before, after = recipes.as_images(case, work)
            shape = case.result_shape
            return [
                lambda a: functional.interpolate(a[None, None], size, mode="trilinear")[0, 0],
                lambda a: functional.interpolate(a.view(1, *before), after[1:], mode="bilinear").view(shape),
            ]
        mode, antialias = MODES[work.method], work.antialias
        # Only the eager CPU kernels interpolate uint8.
        through_float = case.dtype == "uint8" and not (self.eager and self.cpu)

        def planar(a: torch.Tensor) -> torch.Tensor:
            y = functional.interpolate(
                a.float() if through_float else a, size, mode=mode, antialias=antialias
            )
            return y.round_().to(torch.uint8) if through_float else y

        if work.method == "area" and (factors := recipes.whole_factors(case)):
            return [lambda a: functional.avg_pool2d(a, factors), planar]
        if work.layout == "NCHW":
            return [planar]
        # The permuted view is channels_last, and so is the result: neither permutation copies.
        return [lambda a: planar(a.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)]

    def own_filter(self, case: Case, work: Resize) -> Resize:
        if work.method == "area" and not recipes.whole_factors(case):
            return replace(work, method="adaptive")
        return work

    def space_to_batch(self, case: Case, work: SpaceToBatch) -> list[Way]:
        widths = (0, 0, 0, 1, 0, 1) if work.layout == "NHWC" else (0, 1, 0, 1)
        (split, order), shape = recipes.split_blocks(case, work), case.result_shape
        zeros = functools.partial(torch.zeros, dtype=getattr(torch, case.dtype), device=self.device)
        return [
            lambda a: functional.pad(a, widths).reshape(split).permute(order).reshape(shape),
            recipes.copy_slices(zeros, case, work),
        ]

    def reduce(self, case: Case, work: Reduce) -> list[Way]:
        axis, axes = work.axis, work.axes(case.shape)
        ways: dict[str, list[Way]] = {
            "sum": [lambda a: a.sum(axes)],
            "var": [lambda a: a.var(axes, correction=0)],
            "max": [lambda a: a.amax(axes)],
            "argmax": [lambda a: a.argmax(axis), lambda a: a.max(axes[0]).indices],
        }
        return ways[work.function]

    def upload(self, case: Case, a: NDArray[Any]) -> Any:
        x = torch.from_numpy(a).to(self.device)
        if isinstance(case.work, Remap) and a.shape != case.shape:
            # A grid has pairs of x and y, from -1 to 1.
            height, width = case.shape
            return torch.stack([x[1] * (2 / (width - 1)) - 1, x[0] * (2 / (height - 1)) - 1], -1)[None]
        return x

    def empty(self, shape: Shape, dtype: str) -> Any:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=self.device)

    def wait(self, result: Any) -> None:
        if not self.cpu:
            torch.cuda.synchronize()

    def download(self, case: Case, result: Any, index: Index) -> NDArray[Any]:
        return np.asarray(result[index].cpu().numpy())

    def free_memory(self) -> None:
        if not self.cpu:
            torch.cuda.empty_cache()


class Compiled(Eager):
    """The first eager way, compiled for its one shape."""

    eager = filters = False

    def ways(self, case: Case) -> list[Way]:
        # Cases share their code, and past a few compilations of one function PyTorch runs it eagerly.
        torch.compiler.reset()
        if isinstance(case.work, VisionWork):
            return super().ways(case)
        return [torch.compile(super().ways(case)[0], dynamic=False, fullgraph=True)]
