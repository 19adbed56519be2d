"""The arrays that sample calls are made of."""

import numpy as np


def numbers(shape, dtype="f4"):
    """Small positive integers in no order, which every dtype holds."""
    size = int(np.prod(shape))
    return (np.random.default_rng(size).permutation(size).reshape(shape) % 7 + 1).astype(dtype)


ARRAYS = {
    "m": numbers((3, 4)),
    "m2": numbers((4, 3)).T.copy(),
    "square": numbers((3, 3)),
    "definite": np.array([[[5, 1, 2], [1, 7, 0], [2, 0, 9]], [[8, 2, 1], [2, 6, 1], [1, 1, 4]]], "f4"),
    "v": numbers(4),
    "one": numbers((1, 1)),
    "image": numbers((4, 6, 3)),
    "batch": numbers((4, 2, 4, 4)),
    "stored": numbers((1, 4, 6, 3), "u1"),
    "ints": numbers((3, 4), "i4"),
    "i": np.array([2, 0, 1, 2]),
    "ii": numbers((3, 4), "i8") % 3,
    "orders": numbers((3, 4)).argsort(1, stable=True),
    "mask": numbers((3, 4)) > 3,
    "ordered": np.array([1, 2, 2, 6], "f4"),
    "row": numbers(3),
    "index": np.zeros(3, "i8"),
    "out": numbers((3, 4)) + 10,
    "out_ints": numbers((3, 4), "i4") + 10,
    "out_image": numbers((2, 3, 3)) + 10,
    "out_batch": numbers((16, 1, 2, 4)) + 10,
    "empty": np.empty(0, "f4"),
    "hollow": np.empty((3, 0), "f4"),
    "no_images": np.empty((0, 2, 4, 4), "f4"),
    "no_pixels": np.empty((4, 0, 0, 4), "f4"),
    "pair": np.array([1, 2]),
    "unreal": np.array([np.nan, np.inf, -np.inf, 0], "f4"),
    "z": numbers((3, 4), "c8") + 1j,
    "corners": np.array([[0, 0, 4, 4], [1, 0, 5, 4], [3, 3, 7, 6], [1, 1, 4, 5]], "f4"),
    "crop_boxes": np.array([[0, 0, 4, 2], [1, -1, 7, 3]], "f4"),
    "sigmas": np.array([1, 0, 2, 1], "f4"),
    "shear": np.array([[1, 0.25, -0.5], [-0.125, 1, 0.5]], "f4"),
    "tilt": np.array([[1, 0.25, -0.5], [0, 1, 0.5], [0.0625, 0, 1]], "f4"),
    "grid": (np.arange(48, dtype="f4").reshape(4, 2, 3, 2) * 5 % 19 - 9) / 8,
    "rois": np.array([[0, 0, 0, 2, 2.5], [1, 1, 0.5, 2.5, 2]], "f4"),
}
