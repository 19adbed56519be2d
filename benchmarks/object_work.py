"""The work of the object rows: from a mask of blobs to labels, distances, basins and measurements.

A namespace has `ndimage` and `segmentation`. SciPy and scikit-image give the values that a result must have.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks import inputs
from benchmarks.array_work import ArrayWork
from benchmarks.work import Index, Shape


def host_libraries() -> Any:
    """The other rows run without them."""
    from scipy import ndimage
    from skimage import measure, morphology, segmentation

    functions = segmentation.watershed, morphology.reconstruction, measure.regionprops_table
    return SimpleNamespace(
        ndimage=ndimage, segmentation=SimpleNamespace(**{f.__name__: f for f in functions})
    )


class ObjectWork(ArrayWork):
    title: str
    peers: tuple[str, ...] = ("SciPy", "CuPy")
    error = 0.0  # relative to each value
    agreement = 1.0  # the share of the values that must be right

    def describe(self, shape: Shape) -> str:
        return self.title

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.blobs(shape)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        """A part of the result, and its values."""
        return (), self.apply(host_libraries(), *operands)


class FillHoles(ObjectWork):
    title = "binary_fill_holes"

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.ndimage.binary_fill_holes(*operands)


class Label(ObjectWork):
    title = "label"

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.ndimage.label(*operands)[0]


class Distance(ObjectWork):
    title = "distance_transform_edt"
    side = 64  # no blob is so deep

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.ndimage.distance_transform_edt(*operands)

    def known(self, *operands: NDArray[Any]) -> tuple[Index, NDArray[Any]]:
        corner, around = ((slice(-n, None),) * operands[0].ndim for n in (self.side, 2 * self.side))
        return corner, super().known(operands[0][around])[1][corner]


class Mean(ObjectWork):
    """Of an image, under each label of the blobs."""

    error = 1e-6

    def describe(self, shape: Shape) -> str:
        return f"mean of {self.result_shape(shape)[0]:,} labels"

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.ndimage.mean(*operands)

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return inputs.samples(shape, dtype)

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        labels, count = inputs.blob_labels(shape)
        return labels, np.arange(1, count + 1, dtype=labels.dtype)

    def other_shapes(self, shape: Shape) -> tuple[Shape, ...]:
        return shape, self.result_shape(shape)

    def other_dtype(self, dtype: str) -> str:
        return "int32"

    def result_shape(self, shape: Shape) -> Shape:
        return (inputs.blob_labels(shape)[1],)


class Table(Mean):
    """Its columns are on the host, and are stacked there."""

    peers, error = ("scikit-image",), 1e-5
    properties = "label", "area", "bbox", "centroid", "intensity_mean", "intensity_max", "axis_major_length"
    columns = 11

    def describe(self, shape: Shape) -> str:
        return f"regionprops_table of {self.result_shape(shape)[1]:,} labels, {self.columns} columns"

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        image, labels = operands
        return np.stack(list(xp.segmentation.regionprops_table(labels, image, self.properties).values()))

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return super().other_operands(shape, dtype)[:1]

    def result_shape(self, shape: Shape) -> Shape:
        return (self.columns, *super().result_shape(shape))


class Watershed(ObjectWork):
    """Split the blobs at the necks of their distance transform."""

    title, peers, agreement = "watershed in a mask", ("scikit-image",), 0.99

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        depth, markers, mask = operands
        return xp.segmentation.watershed(depth, markers, mask=mask)

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return -inputs.blob_depths(shape)[0].astype(dtype)

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return inputs.blob_depths(shape)[1], inputs.blobs(shape)


class Reconstruct(ObjectWork):
    """Cut the domes off a smooth field."""

    title, peers = "reconstruction", ("scikit-image",)
    height = 0.01  # about the field's standard deviation

    def apply(self, xp: Any, /, *operands: Any) -> Any:
        return xp.segmentation.reconstruction(*operands)

    def first_operand(self, shape: Shape, dtype: str) -> NDArray[Any]:
        return (inputs.field(shape) - self.height).astype(dtype)

    def other_operands(self, shape: Shape, dtype: str) -> tuple[NDArray[Any], ...]:
        return (inputs.field(shape).astype(dtype),)
