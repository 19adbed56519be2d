"""The distance from each element to the nearest zero, and where that is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import DTypeLike

from clarray_ops.arguments.distances import Wanted, check_cdt, check_edt
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation, operation_of_windows
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.lazy import Lazy, NotLazy, interop, require_concrete
from clarray_ops.dispatch.operands import Data, Out, operand, writable
from clarray_ops.errors import named
from clarray_ops.ndimage.callbacks import by_scipy
from clarray_ops.ops.assignment import assign
from clarray_ops.primitives.distance import Nearest
from clarray_ops.reference import distances as reference


@operation
def distance_transform_edt(
    input: Data, sampling: float | Sequence[float] | Data | None = None, return_distances: bool = True,
    return_indices: bool = False, distances: Out = None, indices: Out = None, *,
    dtype: DTypeLike | None = None,
) -> Any:  # fmt: skip
    """The exact Euclidean distance to the nearest zero, as float64 or float32, and that zero's indices.

    >>> clo.ndimage.distance_transform_edt(clo.asarray([[1, 1, 0], [1, 1, 1]]), (3, 2), dtype="f4")
    Array([[4.       , 2.       , 0.       ],
           [5.       , 3.6055512, 3.       ]], dtype=float32)
    """
    name = "ndimage.distance_transform_edt"
    data, wanted = operand(name, input), _wanted(name, return_distances, return_indices, distances, indices)
    measure, locate = check_edt(name, data, on_host(name, sampling), dtype, wanted)
    if any(isinstance(x, Lazy) for x in (data, *wanted[2:])):
        for out in wanted[2:]:
            if out is not None:
                raise NotLazy(out)
        return wanted.returned(*interop("distances").transform(measure, locate, data, wanted))
    if not return_indices:
        return wanted.returned(bind(Nearest(measure), data, out=wanted.distances), None)
    found = bind(Nearest(locate), data, out=None if return_distances else wanted.indices)
    return _with_distances(wanted, measure.measuring(), found, found)


@operation_of_windows
def distance_transform_cdt(
    input: Data, metric: str | Data = "chessboard", return_distances: bool = True,
    return_indices: bool = False, distances: Out = None, indices: Out = None,
) -> Any:  # fmt: skip
    """The steps to the nearest zero, as int32, or -1 where none is reached; and that zero's indices.

    >>> clo.ndimage.distance_transform_cdt(clo.asarray([[1, 1, 0], [1, 1, 1]]), "taxicab")
    Array([[2, 1, 0],
           [3, 2, 1]], dtype=int32)
    """
    name = "ndimage.distance_transform_cdt"
    data, wanted = operand(name, input), _wanted(name, return_distances, return_indices, distances, indices)
    require_concrete([data, *wanted])
    measure, locate = check_cdt(name, data, on_host(name, metric), wanted)
    found = locate and bind(Nearest(locate), data, out=None if return_distances else wanted.indices)
    return _with_distances(wanted, measure, data, found)


@named
def distance_transform_bf(
    input: Data, metric: str = "euclidean", sampling: float | Sequence[float] | None = None,
    return_distances: bool = True, return_indices: bool = False, distances: Out = None, indices: Out = None,
) -> Any:  # fmt: skip
    """SciPy's own, as a fallback: it tries each border element for each result. The other two are exact too.

    >>> clo.ndimage.distance_transform_bf(np.array([1, 1, 0, 1]))
    array([2., 1., 0., 1.])
    """
    args = input, metric, sampling, return_distances, return_indices, distances, indices
    return by_scipy(reference.distance_transform_bf, *args)


def _wanted(name: str, return_distances: Any, return_indices: Any, distances: Any, indices: Any) -> Wanted:
    given = {"distances": distances, "indices": indices}
    outs = [None if x is None else writable(name, x, what) for what, x in given.items()]
    return Wanted(bool(on_host(name, return_distances)), bool(on_host(name, return_indices)), *outs)


def _with_distances(wanted: Wanted, measure: Any, source: Any, found: Any) -> Any:
    """The indices reach their array last, so that it is untouched if the distances fail."""
    if not wanted.return_distances:
        return wanted.returned(None, found)
    distances = bind(Nearest(measure), source, out=wanted.distances)
    if wanted.indices is not None:
        assign(measure.name, wanted.indices, found)
    return wanted.returned(distances, found)
