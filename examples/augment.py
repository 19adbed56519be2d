"""Train a small PyTorch model to tell photographs apart, on batches that are augmented on the device.

    python examples/augment.py a.jpg b.jpg c.png --picture batch.png

It needs Pillow. Without PyTorch, pass `--numpy` for a classifier of mean colours.
"""

import argparse
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import clarray_ops as clo
from clarray_ops import vision

STORED, SIZE, BATCH = 256, (96, 96), 32
MEAN, STD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
GREY = (255 * MEAN).tolist()  # which is 0 to the model

Step = Callable[[NDArray[Any], NDArray[Any]], float]


def random_boxes(random: np.random.Generator) -> NDArray[Any]:
    areas, ratios = random.uniform(0.2, 0.75, (BATCH, 1)), (4 / 3) ** random.uniform(-1, 1, (BATCH, 1))
    sides = STORED * np.sqrt(areas * np.hstack([ratios, 1 / ratios]))
    corners = random.uniform(0, STORED - sides)
    return np.hstack([corners, corners + sides])


def random_rotations(random: np.random.Generator) -> NDArray[Any]:
    angles, y, x = np.radians(random.uniform(-20, 20, BATCH)), (SIZE[0] - 1) / 2, (SIZE[1] - 1) / 2
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, sin, x - cos * x - sin * y, -sin, cos, y + sin * x - cos * y], 1).reshape(-1, 2, 3)


@clo.fuse
def augmented(photos: clo.Array, labels: NDArray[Any], random: np.random.Generator) -> clo.Array:
    """Every image has its own crop, flip, blur, angle and brightness. The result is NCHW float16."""
    flips, sigmas = random.random(BATCH) < 0.5, random.uniform(-1.5, 1.5, BATCH).clip(0)
    x = vision.crop_and_resize(photos, random_boxes(random), SIZE, indices=labels, flip=flips, antialias=True)
    x = vision.blur(x, sigmas, layout="NHWC")
    x = vision.warp_affine(x, random_rotations(random), layout="NHWC", cval=GREY, dtype=np.float32)
    gains = clo.asarray(random.uniform(0.9, 1.1, (BATCH, 1, 1, 1)) / 255, np.float32)
    return clo.ascontiguousarray(((x * gains - MEAN) / STD).transpose(0, 3, 1, 2), np.float16)


def batches(photos: clo.Array, count: int) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """The device makes the next batch while the model takes this one."""
    random = np.random.default_rng(0)
    labels = random.integers(len(photos), size=(count + 1, BATCH))
    pending = augmented(photos, labels[0], random)
    for k in range(count):
        batch, pending = pending.get(), augmented(photos, labels[k + 1], random)
        yield batch, labels[k]


def torch_model(classes: int) -> Step:
    """A step of training, which gives the share of the batch that the model had right before it."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    layers = nn.Conv2d(3, 16, 5, 4), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, classes)
    model = nn.Sequential(*layers)
    optimizer = torch.optim.Adam(model.parameters(), 0.02)

    def step(batch: NDArray[Any], labels: NDArray[Any]) -> float:
        logits, targets = model(torch.from_numpy(batch).float()), torch.from_numpy(labels)
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, targets).backward()
        optimizer.step()
        return float((logits.argmax(1) == targets).float().mean())

    return step


def numpy_model(classes: int) -> Step:
    sums, counts = np.zeros((classes, 3)), np.zeros((classes, 1))

    def step(batch: NDArray[Any], labels: NDArray[Any]) -> float:
        colours = batch.mean((2, 3), np.float32)
        guesses = np.linalg.norm(colours[:, None] - sums / counts.clip(1), axis=2).argmin(1)
        np.add.at(sums, labels, colours)
        np.add.at(counts, labels, 1)
        return float(np.mean(guesses == labels))

    return step


def drawn(batch: NDArray[Any]) -> Image.Image:
    pixels = np.rint(255 * (batch.transpose(0, 2, 3, 1) * STD + MEAN)).clip(0, 255).astype(np.uint8)
    return Image.fromarray(np.vstack([np.hstack(row) for row in np.split(pixels, len(batch) // 8)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", nargs="+", help="each is a class")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--numpy", action="store_true", help="do without PyTorch")
    parser.add_argument("--picture", help="where to save the last batch")
    options = parser.parse_args()

    images = [clo.asarray(Image.open(path).convert("RGB")) for path in options.photos]
    photos = vision.resize_and_crop(images, STORED, STORED)
    step = (numpy_model if options.numpy else torch_model)(len(photos))
    for number, (batch, labels) in enumerate(batches(photos, options.steps), 1):
        print(
            f"step {number}: {step(batch, labels):.0%} right, {clo.stats()['builds']} kernels built or loaded"
        )
    if options.picture:
        drawn(batch).save(options.picture)


if __name__ == "__main__":
    main()
