"""What a type checker sees. `make lint` checks this file with mypy, which also reports a needless ignore."""

from typing import Any, assert_type

import numpy as np
import pyopencl.array as cla
from numpy.typing import NDArray

import clarray_ops as clo
from clarray_ops import Array
from clarray_ops.hints import Result


class Dask:
    """Stands for `dask.array.Array`, which also converts to an ndarray."""

    def __dask_graph__(self) -> Any: ...
    def __array__(self) -> Any: ...
    def rechunk(self, chunks: Any = "auto") -> Any: ...


def functions(x: Array, plain: cla.Array, host: NDArray[np.uint8], lazy: Dask) -> None:
    assert_type(clo.resize(x, (2, 2), method="cubic"), Array)
    assert_type(clo.sum(plain, 0), Array)
    assert_type(clo.argmax(host), NDArray[Any])
    assert_type(clo.transpose([[1, 2]]), NDArray[Any])
    assert_type(clo.gaussian_filter(lazy, 1.5), Dask)
    assert_type((clo.ndimage.median_filter(x, 3), clo.ndimage.zoom(lazy, 2)), tuple[Array, Dask])
    assert_type(clo.dot(host, x), Array)
    assert_type(clo.where(host, lazy, 0), Dask)
    assert_type(clo.concatenate([x, x]), Array)
    assert_type(clo.repeat(x, 2), Array)
    assert_type(clo.sum(a=x), Result)
    assert_type(clo.gaussian_pyramid(x, 2), list[Array])
    assert_type(clo.nonzero(host), tuple[NDArray[Any], ...])
    assert_type(clo.allclose(x, host), bool)
    assert_type(clo.asnumpy(x), NDArray[Any])
    assert_type(
        (clo.zeros(3), clo.arange(3), clo.asarray(host), clo.array(1)), tuple[Array, Array, Array, Array]
    )


def ufuncs(x: Array, host: NDArray[np.uint8], lazy: Dask) -> None:
    assert_type(clo.add(x, 1), Array)
    assert_type(clo.add(1, x, dtype="f4"), Array)
    assert_type(clo.sqrt(clo.sum(clo.exp(host))), NDArray[Any])
    assert_type(clo.multiply(x, lazy), Dask)
    assert_type(clo.frexp(x), tuple[Array, Array])
    assert_type(clo.divmod(host, 2), tuple[NDArray[Any], NDArray[Any]])


def methods(x: Array) -> None:
    assert_type(-(2 * x + 1) @ x.T, Array)
    assert_type(x == x[0], Array)
    assert_type(x < 1, Array)
    assert_type(x.astype("f4").reshape(-1).sum(axis=0).real, Array)
    assert_type(x.nonzero(), tuple[Array, ...])
    assert_type(divmod(x, 2), tuple[Array, Array])


def mistakes(x: Array) -> None:
    clo.resize(x, (2, 2), metod="cubic")  # type: ignore[call-overload]
    clo.sum(x, "rows")  # type: ignore[arg-type]
    clo.matmul(x)  # type: ignore[call-overload]
    clo.add(x, 1, dtipe="f4")  # type: ignore[call-overload]
    x.sum(axes=0)  # type: ignore[call-arg]
