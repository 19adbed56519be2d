"""`numpy.linalg` for stacks of square matrices. Those up to 16x16 have kernels, and larger ones LAPACK."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pyopencl.array as cla

from clarray_ops.arguments.matrices import (
    LARGEST_ORDER,
    NO_FAILURE,
    Factorization,
    Section,
    factorization,
    failure,
    is_upper,
    system,
)
from clarray_ops.core.layout import packed_strides
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import Operation, call, operation
from clarray_ops.dispatch.device import checked_value, on_host, read_item
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, Operand, is_on_host, operand
from clarray_ops.dispatch.views import element_of, restrided
from clarray_ops.errors import named
from clarray_ops.hints import Result, narrowed
from clarray_ops.ops.lapack import by_lapack
from clarray_ops.primitives.matrices import Factorize
from clarray_ops.reference.matrices import results

# NumPy does not export its named tuples.
EighResult: Any = type(np.linalg.eigh(np.empty((0, 0))))
SlogdetResult: Any = type(np.linalg.slogdet(np.empty((0, 0))))


@narrowed
@named
def solve(a: Data, b: Data) -> Result:
    """`numpy.linalg.solve`, with partial pivoting. It waits to learn whether a matrix is singular.

    >>> np.linalg.solve(clo.asarray([[2.0, 1.0], [4.0, 4.0]]), [4.0, 12.0])
    Array([1., 2.])
    """
    operands = operand("solve", a), operand("solve", b)
    return _checked(system("solve", *operands), *operands)


@narrowed
@named
def inv(a: Data) -> Result:
    """`numpy.linalg.inv`. It waits to learn whether a matrix is singular.

    >>> np.linalg.inv(clo.asarray([[2, 1], [4, 4]])).tolist()
    [[1.0, -0.25], [-1.0, 0.5]]
    """
    data = operand("inv", a)
    return _checked(factorization("inv", data), data)


@narrowed
@named
def cholesky(a: Data, /, *, upper: bool = False) -> Result:
    """`numpy.linalg.cholesky`, from one triangle. It waits to learn whether all are positive definite.

    >>> np.linalg.cholesky(clo.asarray([[4, 2], [2, 10]])).tolist()
    [[2.0, 0.0], [1.0, 3.0]]
    """
    data = operand("cholesky", a)
    return _checked(factorization("cholesky", data, bool(on_host("cholesky", upper))), data)


@operation
def det(a: Data) -> Result:
    """`numpy.linalg.det`.

    >>> float(np.linalg.det(clo.asarray([[2, 1], [4, 4]])))
    4.0
    """
    data = operand("det", a)
    request = factorization("det", data)
    return _factorized(request, data) if request.has_kernel else _large(request, data)


@operation
def slogdet(a: Data) -> tuple[Result, ...]:
    """`numpy.linalg.slogdet`.

    >>> [float(x) for x in np.linalg.slogdet(clo.asarray([[0, 1], [1, 0]]))]
    [-1.0, 0.0]
    """
    data = operand("slogdet", a)
    request = factorization("slogdet", data)
    if not request.has_kernel:
        return _large(request, data)
    return SlogdetResult(*[_apart("slogdet", x) for x in _factorized(request, data)])


@operation
def eigh(a: Data, UPLO: str = "L") -> tuple[Result, ...]:
    """`numpy.linalg.eigh`, by Jacobi's method. An eigenvector's sign or phase may differ from LAPACK's.

    >>> np.linalg.eigh(clo.asarray([[2, 1], [1, 2]])).eigenvalues
    Array([1., 3.])
    """
    data = operand("eigh", a)
    request = factorization("eigh", data, is_upper("eigh", UPLO))
    if not request.has_kernel:
        return _large(request, data)
    vectors, values = _factorized(request, data)
    return EighResult(_apart("eigh", values), vectors)


@operation
def eigvalsh(a: Data, UPLO: str = "L") -> Result:
    """`numpy.linalg.eigvalsh`. A matrix that is not finite gives NaNs.

    >>> np.linalg.eigvalsh(clo.asarray([[2, 1], [99, 2]]), "U")
    Array([1., 3.])
    """
    data = operand("eigvalsh", a)
    request = factorization("eigvalsh", data, is_upper("eigvalsh", UPLO))
    return _factorized(request, data) if request.has_kernel else _large(request, data)


def _factorized(request: Factorization, *operands: Operand) -> Any:
    """Its only section, or views of its two."""
    require_concrete(operands)
    found = bind(Factorize(request), *operands)
    if not request.sections[1:]:
        return found
    first, second = request.sections
    return _section(found, first, 0), _section(found, second, first.nbytes)


def _section(line: Any, section: Section, start: int) -> Any:
    if isinstance(line, np.ndarray):
        return np.ndarray(*section, line, start)
    shape, dtype = section
    return restrided(line, shape, packed_strides(shape, dtype.itemsize), start, dtype)


def _apart(name: str, section: Any) -> Any:
    """A copy, which has no offset and keeps no other result's memory. Without axes it is a scalar."""
    if isinstance(section, np.ndarray):
        return section.copy()[()]
    return section if is_on_host(section) else element_of(name, section)


def _with_status(name: str, upper: bool, *operands: Operand) -> Any:
    request = system(name, *operands) if operands[1:] else factorization(name, operands[0], upper)
    return _factorized(request, *operands)


# A call that waits cannot be staged, but its launches can.
_WITH_STATUS = {
    name: Operation(name, functools.partial(_with_status, name)) for name in ("solve", "inv", "cholesky")
}


def _checked(request: Factorization, *operands: Operand) -> Any:
    name = request.name
    if not request.has_kernel:
        return _large(request, *operands)
    result, status = call(_WITH_STATUS[name], (request.upper, *operands))
    number = read_item(name, status) if isinstance(status, cla.Array) else checked_value(name, status)
    if number is not None and number != NO_FAILURE:
        raise failure(name, operands[0], int(number))
    return result


def _large(request: Factorization, *operands: Operand) -> Any:
    require_concrete(operands)
    what = f"{request.name} of matrices larger than {LARGEST_ORDER}x{LARGEST_ORDER}"
    return by_lapack(request.name, functools.partial(results, request), *operands, what=what)
