"""More such programs, which show whether the gains on the twenty-two carry over."""

from __future__ import annotations

from typing import Any

import numpy as np

from benchmarks.programs.program import Input, Program


def equalise(image: Any) -> Any:
    below = np.bincount(image.ravel(), minlength=256).cumsum()
    return (below * 255 // below[-1]).astype("u1")[image]


def blend(front: Any, back: Any, alpha: Any) -> Any:
    share = alpha[..., None].astype("u2")
    return ((front * share + back * (255 - share)) // 255).astype("u1")


def prepare(frames: Any, mean: Any, spread: Any) -> Any:
    scaled = frames[..., ::-1].astype("f4") / 255
    return ((scaled - mean) / spread).transpose(0, 3, 1, 2).copy("C")


def mirror_some(frames: Any, draws: Any) -> Any:
    return np.where((draws > 1)[:, None, None, None], frames[:, :, ::-1], frames)


def edges(image: Any) -> Any:
    return np.hypot(image[1:, 1:] - image[:-1, 1:], image[1:, 1:] - image[1:, :-1])


def pool(image: Any) -> Any:
    height, width = (n // 4 for n in image.shape)
    return image[: 4 * height, : 4 * width].reshape(height, 4, width, 4).mean((1, 3))


def cosines(rows: Any, query: Any) -> Any:
    return rows @ query / np.sqrt((rows * rows).sum(1) * (query @ query))


def cross_entropy(scores: Any, labels: Any) -> Any:
    shifted = scores - scores.max(1, keepdims=True)
    return (np.log(np.exp(shifted).sum(1)) - np.take_along_axis(shifted, labels[:, None], 1)[:, 0]).mean()


def inliers(samples: Any) -> Any:
    gaps = abs(samples - np.median(samples))
    return samples[gaps < 1.5 * np.median(gaps)].mean()


def moving_mean(samples: Any) -> Any:
    totals = samples.cumsum(dtype="i8")
    return (totals[100:] - totals[:-100]) // 100


def ripple(height: Any, speed: Any) -> Any:
    for _ in range(10):
        up, down, left, right = (np.roll(height, step, axis) for axis in (0, 1) for step in (1, -1))
        speed = speed + 0.1 * (up + down + left + right - 4 * height)
        height = height + 0.1 * speed
    return height


def overlaps(truth: Any, guess: Any) -> Any:
    a, b = truth > 1, guess > 1
    return (a & b).sum((1, 2)) / (a | b).sum((1, 2))


_PLANE = Input((4096, 4096), shrinking=(0, 1))
_FRAMES = Input((16, 1080, 1920, 3), "u1", 256, (1, 2))
_COLOUR = Input((3,), shrinking=())
PROGRAMS = {
    "equalise": Program(equalise, [Input((8192, 8192), "u1", 200, (0, 1))]),
    "blend": Program(blend, [_FRAMES, _FRAMES, _FRAMES._replace(shape=_FRAMES.shape[:3])], cpu_share=32),
    "prepare": Program(prepare, [_FRAMES, _COLOUR, _COLOUR], cpu_share=32),
    "mirror some": Program(mirror_some, [_FRAMES, Input((16,), shrinking=())], cpu_share=32),
    "edges": Program(edges, [_PLANE]),
    "pool": Program(pool, [Input((8192, 8192), shrinking=(0, 1))]),
    "standardise": Program(lambda x: (x - x.mean(0)) / x.std(0), [Input((10**6, 50))], 1e-3),
    "cosines": Program(cosines, [Input((10**5, 384)), Input((384,), shrinking=())]),
    "cross entropy": Program(cross_entropy, [Input((50_000, 1000)), Input((50_000,), "i8", 1000)]),
    "inliers": Program(inliers, [Input((2**25,))]),
    "moving mean": Program(moving_mean, [Input((2**25,), "i2", 1000)]),
    "ripple": Program(ripple, [_PLANE] * 2),
    "overlaps": Program(overlaps, [Input((64, 1024, 1024), shrinking=(1, 2))] * 2),
    "sort": Program(np.sort, [Input((2**25,))]),
    "counts": Program(lambda x: np.unique(x, return_counts=True), [Input((2**24,), "i8", 10**12)]),
}
