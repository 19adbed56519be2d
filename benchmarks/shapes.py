"""Time `label` and the distance transform on hard shapes, against their time on blobs.

python -m benchmarks.shapes
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import inputs, machine
from benchmarks.markdown import table
from benchmarks.object_work import Distance, Label
from benchmarks.targets import HARD_SHAPE_TIME
from benchmarks.timing import median_seconds
from benchmarks.work import Shape


def masks(shape: Shape) -> dict[str, NDArray[Any]]:
    """In a volume, each plane has the spiral and the comb."""
    *_, y, x = places = np.ix_(*[np.arange(n, dtype=np.int32) for n in shape])
    side = shape[-1]
    ring = np.minimum(np.minimum(y, x), np.minimum(side - 1 - y, side - 1 - x))
    found = {
        "blobs": inputs.blobs(shape),
        "spiral": (ring % 2 == 0) ^ ((y == x + 1) & (x < side // 2 - 1)),
        "comb": (x % 2 == 0) | (y == side - 1),
        "chequerboard": sum(places) % 2 == 0,
        "noise": inputs.samples(shape, "float32") < 0.6,
        "one hole": sum(places) > 0,
        "full": np.True_,
        "empty": np.False_,
    }
    return {name: np.ascontiguousarray(np.broadcast_to(mask, shape)) for name, mask in found.items()}


def main() -> None:
    queue, lines = machine.default_queue(), []
    for shape in [(2048, 2048), (64, 256, 256)] if machine.is_cpu(queue) else [(8192, 8192), (256, 512, 512)]:
        images = {name: clo.asarray(mask) for name, mask in masks(shape).items()}
        for work in Label(), Distance():
            calls = [functools.partial(work.apply, clo, image) for image in images.values()]
            usual, *others = [median_seconds(call, lambda y: y.queue.finish()).finished for call in calls]
            ratios = [seconds / usual for seconds in others]
            cells = [f"{x:.1f}" if HARD_SHAPE_TIME.met(x) else f"**{x:.1f}**" for x in ratios]
            lines.append([f"{work.title}, {'x'.join(map(str, shape))}", f"{1e3 * usual:.3g} ms", *cells])
    print(f"{queue.device.name.strip()}. The time on blobs, and the others as multiples of it.\n")
    print(table(["Work", *images], lines))


if __name__ == "__main__":
    main()
