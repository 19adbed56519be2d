"""Pillow, on one thread, from a list of its own images to another."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image

from benchmarks.peers import recipes
from benchmarks.peers.base import NoSuchCallError, Peer, Way
from benchmarks.rows import PILLOW_ROW, Case
from benchmarks.work import Index, Resize

METHODS = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "BICUBIC", "area": "BOX"}


class Pillow(Peer):
    images_only = True
    version = PIL.__version__

    def takes_part(self, case: Case) -> bool:
        return case.row == PILLOW_ROW or super().takes_part(case)

    def resize(self, case: Case, work: Resize) -> list[Way]:
        before, after = recipes.as_images(case, work)
        if (case.dtype, before[3:]) not in (("uint8", (3,)), ("float32", ())):
            raise NoSuchCallError("it has no image mode for these pixels")
        shrinks = after[1] < before[1] or after[2] < before[2]
        if shrinks and work.method == "linear" and not work.antialias:
            raise NoSuchCallError("it always antialiases")
        size, method = (after[2], after[1]), Image.Resampling[METHODS[work.method]]
        ways: list[Way] = [lambda images: [image.resize(size, method) for image in images]]
        if work.method == "area" and (factors := recipes.whole_factors(case)):
            ways.append(lambda images: [image.reduce(factors[::-1]) for image in images])
        return ways

    def own_filter(self, case: Case, work: Resize) -> Resize:
        if work.method == "area" and not recipes.whole_factors(case):
            return replace(work, method="box", antialias=True)
        return recipes.with_keys_cubic(work)

    def upload(self, case: Case, a: NDArray[Any]) -> Any:
        assert isinstance(case.work, Resize)
        before, _ = recipes.as_images(case, case.work)
        return [Image.fromarray(image) for image in a.reshape(before)]

    def download(self, case: Case, result: Any, index: Index) -> NDArray[Any]:
        return super().download(case, np.stack([np.asarray(image) for image in result]), index)
