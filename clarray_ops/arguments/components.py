"""The requests that work on the connected components of an array."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType, Shape, Shaped, shape_of, supported_dtype
from clarray_ops.arguments.ndimage.common import check_real, footprint_of, is_array
from clarray_ops.errors import AsymmetryError, ImageArgumentError

MOST_RUNS = 2**32 - 2**11  # they are numbered by 32-bit atomics


class Adjacency(NamedTuple):
    """Which elements are the foreground, and which of those are connected.

    Without a `background`, the foreground is what is not zero, or with `inverted` what is. With one, which is
    an element's bytes, it is all else, and only equal integers are connected.
    """

    steps: bytes  # as int8, the offsets of the neighbours that come earlier in C order
    background: bytes | None = None
    inverted: bool = False

    @classmethod
    def of(cls, cells: NDArray[np.bool_]) -> Adjacency:
        """For a symmetric structure whose sides are 1 or 3."""
        earlier = np.argwhere(cells)[: np.count_nonzero(cells.ravel()[: cells.size // 2])]
        return cls((earlier - np.array(cells.shape, int) // 2).astype(np.int8).tobytes())

    @classmethod
    def cross(cls, rank: int) -> Adjacency:
        return cls((-np.eye(rank, dtype=np.int8)).tobytes())

    def offsets(self, rank: int) -> NDArray[np.int8]:
        return np.frombuffer(self.steps, np.int8).reshape(len(self.steps) // max(rank, 1), rank)

    def joins_rows(self, shape: Shape) -> bool:
        """Whether elements that follow each other in a row are neighbours. Axes of length 1 do not count."""
        last = [axis for axis, n in enumerate(shape) if n > 1][-1:]
        return any(np.flatnonzero(offset).tolist() == last for offset in self.offsets(len(shape)))

    def most_runs(self, shape: Shape) -> int:
        size, row = math.prod(shape), next((n for n in reversed(shape) if n > 1), 1)
        return size // row * ((row + 1) // 2) if self.background is None and self.joins_rows(shape) else size


class Labelling(NamedTuple):
    """Its result is flat: the label of each element of an array of shape `image`, and then their number."""

    name: str
    image: Shape
    dtype: DType
    graph: Adjacency

    @property
    def shape(self) -> Shape:
        return (math.prod(self.image) + 1,)


class Selection(NamedTuple):
    """Whether an element is in a component of which more than `limit` elements count.

    Those count that lie within `depths` of either end of an axis; or, if `seeded`, those at which a second
    operand is true, which are always selected themselves; or else all.
    """

    name: str
    shape: Shape
    dtype: DType
    graph: Adjacency
    depths: Shape | None = None
    seeded: bool = False
    limit: int = 0
    inverted: bool = False  # of the result

    @property
    def image(self) -> Shape:
        return self.shape


def check_runs(request: Labelling | Selection) -> None:
    """For an array that is worked on in one piece."""
    if request.graph.most_runs(request.image) > MOST_RUNS:
        raise ValueError(
            f"{request.name}: an array of shape {request.image} may have more than the limit of "
            f"{MOST_RUNS:,} runs; give it as a Dask array"
        )


def is_symmetric(cells: NDArray[np.bool_]) -> bool:
    return np.array_equal(cells, np.flip(cells))


def label_dtype(size: int) -> DType:
    """SciPy's."""
    return np.dtype(np.int32 if size < 2**31 - 2 else np.int64)


def check_label(name: str, input: Shaped, structure: Any, output: Any) -> tuple[Labelling, DType]:
    """The request of `ndimage.label`, and the dtype that the caller wants."""
    check_real(input)
    shape = shape_of(input)
    graph = Adjacency.cross(len(shape)) if structure is None else _connecting(footprint_of(structure), shape)
    own = label_dtype(math.prod(shape))
    if is_array(output) and shape_of(output) != shape:
        raise ValueError(f"output shape not correct: it is {shape_of(output)}, and the input's is {shape}")
    wanted = own if output is None else supported_dtype(name, output.dtype if is_array(output) else output)
    if wanted.kind == "c":
        raise TypeError(f"output must be real, not {wanted}")
    return Labelling(name, shape, wanted if wanted == np.int64 else own, graph), wanted


def _connecting(cells: NDArray[np.bool_], shape: Shape) -> Adjacency:
    if cells.ndim != len(shape):
        raise ImageArgumentError(
            f"structure and input must have equal rank, not {cells.ndim} and {len(shape)}"
        )
    if set(cells.shape) - {3}:
        raise ValueError(f"structure dimensions must be equal to 3, not {cells.shape}")
    if not is_symmetric(cells):
        raise AsymmetryError("the structure is not symmetric: a neighbour's opposite must be a neighbour too")
    return Adjacency.of(cells)


def check_count(count: int, dtype: DType) -> None:
    """Whether the dtype tells so many labels apart."""
    if dtype.kind == "f":
        most = 2 ** (np.finfo(dtype).nmant + 1)
    else:
        most = 1 if dtype.kind == "b" else np.iinfo(dtype).max
    if count > most:
        raise ImageArgumentError(
            f"insufficient bit-depth in requested output type: {dtype} holds {most:,} labels, not {count:,}"
        )
