"""Twenty-two programs, as one writes them for NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from benchmarks.programs.program import Input, Program


def diffuse(plate: Any) -> Any:
    for _ in range(50):
        plate[1:-1, 1:-1] = 0.25 * (plate[2:, 1:-1] + plate[:-2, 1:-1] + plate[1:-1, 2:] + plate[1:-1, :-2])
    return plate


def live(cells: Any) -> Any:
    steps = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    for _ in range(10):
        around = sum(np.roll(np.roll(cells, dy, 0), dx, 1) for dy, dx in steps)
        cells = ((around == 3) | ((cells == 1) & (around == 2))).astype("u1")
    return cells


def cluster(points: Any, centres: Any) -> Any:
    for _ in range(3):
        nearest = ((points[:, None] - centres[None]) ** 2).sum(-1).argmin(1)
        centres = np.stack([points[nearest == k].mean(0) for k in range(len(centres))])
    return centres


def softmax(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def normalise(rows: Any) -> Any:
    return (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5)


def great_circle(lat: Any, lon: Any, to_lat: Any, to_lon: Any) -> Any:
    square = np.sin((to_lat - lat) / 2) ** 2 + np.cos(lat) * np.cos(to_lat) * np.sin((to_lon - lon) / 2) ** 2
    return 2 * np.arcsin(np.sqrt(square))


def attract(places: Any) -> Any:
    gaps = places[:, None] - places[None]
    return (gaps * ((gaps * gaps).sum(-1, keepdims=True) + 0.01) ** -1.5).sum(1)


def descend(features: Any, targets: Any) -> Any:
    """The rate keeps the steps from growing, so that the results can be compared."""
    weights = features[0] * 0
    for _ in range(20):
        weights = weights - 1e-8 * (features.T @ (features @ weights - targets))
    return weights


def greenness(red: Any, infrared: Any) -> Any:
    index = (infrared - red) / (infrared + red)
    return np.nanmean(np.where(index > 0.1, index, np.nan), axis=0)


def stretch(image: Any) -> Any:
    low, high = np.percentile(image, 2), np.percentile(image, 98)
    return np.clip((image - low) / (high - low), 0, 1)


def confusion(truth: Any, guess: Any) -> Any:
    return np.bincount((truth.astype("i8") * 21 + guess).ravel(), minlength=21 * 21)


_PLANE = Input((4096, 4096), shrinking=(0, 1))
_LONG = Input((2**27,))
PROGRAMS = {
    "heat 4096": Program(diffuse, [_PLANE]),
    "heat 256": Program(diffuse, [Input((256, 256), shrinking=(0, 1))], cpu_share=1),
    "life 4096": Program(live, [_PLANE._replace(dtype="u1", end=2)]),
    # A point that is as near to two centres may go to either, which moves them a little.
    "kmeans": Program(cluster, [Input((10**6, 8)), Input((16, 8), shrinking=())], 1e-3, cpu_share=32),
    "softmax": Program(softmax, [Input((16384, 4096))]),
    "layernorm": Program(normalise, [Input((32768, 1024))]),
    "haversine": Program(great_circle, [Input((2**25,))] * 4),
    "nbody": Program(attract, [Input((4096, 3))], cpu_share=4),
    "regression": Program(descend, [Input((200_000, 256)), Input((200_000,))]),
    "ndvi": Program(greenness, [Input((16, 2048, 2048), shrinking=(1, 2))] * 2),
    "stretch": Program(stretch, [_PLANE]),
    "confusion": Program(confusion, [Input((16, 1024, 1024), "u1", 21)] * 2),
    # NumPy keeps one float32 total, whose error grows with the length.
    "cumsum": Program(lambda x: x.cumsum(), [_LONG], 1e-3, cpu_share=32),
    "median axis0": Program(lambda x: np.median(x, axis=0), [Input((15, 2048, 2048), shrinking=(1, 2))]),
    "median all": Program(lambda x: np.median(x), [Input((2**26,))]),
    "unique": Program(lambda x: np.unique(x), [Input((2**25,), "i4", 10**5)]),
    "argsort": Program(lambda x: np.argsort(x, kind="stable"), [Input((2**25,))]),
    "lut": Program(lambda t, x: t[x], [Input((256,), shrinking=()), Input((32, 1080, 1920), "u1", 256)]),
    "mask": Program(lambda x: x[x > 1], [_LONG], cpu_share=32),
    "histogram": Program(lambda x: np.histogram(x, 256, (0, 2)), [_LONG], cpu_share=32),
    "weighted bincount": Program(
        lambda bins, weights: np.bincount(bins, weights), [Input((2**24,), "i8", 50_000), Input((2**24,))]
    ),
    "matmul f8": Program(lambda a, b: a @ b, [Input((2048, 2048), "f8", shrinking=(0, 1))] * 2, cpu_share=4),
}
