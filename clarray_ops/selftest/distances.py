"""The tour's stops in distance transforms."""

from __future__ import annotations

from typing import Any

import clarray_ops as clo
from clarray_ops import ndimage, segmentation
from clarray_ops.selftest.stops import both, cpu, gpu


def sparse(x: Any) -> Any:
    """With about one zero in 64 elements, so that bands take their neighbours' sites."""
    return clo.maximum(x, x[::-1])


def distances(x: Any) -> Any:
    return ndimage.distance_transform_edt(sparse(x), dtype="f4")


def sampled(x: Any) -> Any:
    """From the indices."""
    return ndimage.distance_transform_edt(sparse(x), (2, 0.5, 1), return_indices=True, dtype="f4")[0]


def expanded(x: Any) -> Any:
    return segmentation.expand_labels(x * (sparse(x[:, ::-1]) == 0), 5)


def taxicab(x: Any) -> Any:
    return ndimage.distance_transform_cdt(sparse(x), "taxicab")


def chessboard(x: Any) -> Any:
    return ndimage.distance_transform_cdt(sparse(x), "chessboard")


def chamfer_indices(x: Any) -> Any:
    return ndimage.distance_transform_cdt(sparse(x), return_distances=False, return_indices=True)


def chamfer_steps(x: Any) -> Any:
    return ndimage.distance_transform_cdt(sparse(x), [[1, 0, 1], [1, 0, 1], [1, 0, 1]])


DISTANCES = [
    *both("Euclidean distances", None, "u1", (35, 70), distances),
    gpu("sampled distances", None, "u1", (3, 5, 37), sampled),
    gpu("expanded labels", None, "u1", (35, 37), expanded, wide=True),
    cpu("taxicab distances", None, "u1", (4, 70), taxicab, wide=True),
    gpu("chessboard distances", None, "u1", (4, 37), chessboard),
    gpu("a chamfer's fronts", None, "u1", (24, 26, 2), chamfer_indices),
    gpu("a chamfer's rows", None, "u1", (5, 37), chamfer_steps, wide=True),
    cpu("a chamfer's rows", None, "u1", (5, 37), chamfer_indices),
]
