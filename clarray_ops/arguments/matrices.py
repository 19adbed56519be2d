"""Checks of calls on stacks of square matrices."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError

from clarray_ops.arguments.common import DType, Shape, Shaped, check_size, choice, real_dtype, shape_of

LARGEST_ORDER = 16  # that has kernels
STATUS = np.dtype(np.int32)  # the number of the first matrix that has failed, ...
NO_FAILURE = 2**31 - 1  # ... or this; the one before it stands for any later matrix


class Section(NamedTuple):
    """An array in C order."""

    shape: Shape
    dtype: DType

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize


class Factorization(NamedTuple):
    """A primitive has one result. So a function with two, or with a status, gives them end to end."""

    name: str  # in numpy.linalg
    order: int
    stack: Shape  # after broadcasting
    work: DType
    sections: tuple[Section, ...]
    upper: bool = False  # whether that triangle is the one that is read

    @property
    def dtype(self) -> DType:
        return real_dtype(self.work) if self.sections[1:] else self.sections[0].dtype

    @property
    def shape(self) -> Shape:
        if not self.sections[1:]:
            return self.sections[0].shape
        return (-(-sum(x.nbytes for x in self.sections) // self.dtype.itemsize),)

    @property
    def has_kernel(self) -> bool:
        return self.order <= LARGEST_ORDER or 0 in self.stack


def factorization(name: str, a: Shaped, upper: bool = False) -> Factorization:
    """For the functions of one operand."""
    (stack, n), work = _square(name, a), _work_dtype(name, a)
    matrices, status, real = Section((*stack, n, n), work), Section((), STATUS), real_dtype(work)
    sections = {
        "inv": (matrices, status),
        "cholesky": (matrices, status),
        "det": (Section(stack, work),),
        "slogdet": (Section(stack, work), Section(stack, real)),
        "eigvalsh": (Section((*stack, n), real),),
        "eigh": (matrices, Section((*stack, n), real)),
    }[name]
    check_size(name, *sections[0])
    return Factorization(name, n, stack, work, sections, upper)


def system(name: str, a: Shaped, b: Shaped) -> Factorization:
    """`b` is a vector only if it has just one axis."""
    (stack, n), work, given = _square(name, a), _work_dtype(name, a, b), shape_of(b)
    if given[-2:][:1] != (n,):
        raise ValueError(
            f"{name}: b must have shape ({n},) or (..., {n}, k) for a of shape {shape_of(a)}, not {given}"
        )
    rank = max(len(stack), len(given) - 2)
    pairs = list(zip(*[(1,) * (rank - len(x)) + x for x in (stack, given[:-2])], strict=True))
    if any(1 not in pair and pair[0] != pair[1] for pair in pairs):
        raise ValueError(
            f"{name}: the stacks of shapes {shape_of(a)} and {given} could not be broadcast together"
        )
    stack = tuple([other if own == 1 else own for own, other in pairs])
    solution = Section((*stack, *given[-2:]), work)
    check_size(name, *solution)
    return Factorization(name, n, stack, work, (solution, Section((), STATUS)))


def is_upper(name: str, uplo: Any) -> bool:
    return choice(name, "UPLO", uplo, ("l", "u")) == "u"


def failure(name: str, a: Shaped, status: int) -> LinAlgError:
    """It opens with NumPy's words, which programs look for."""
    text = "Matrix is not positive definite" if name == "cholesky" else "Singular matrix"
    stack, index = shape_of(a)[:-2], []
    if not stack or status >= NO_FAILURE - 1:
        return LinAlgError(f"{name}: {text}")
    for n in reversed(stack):
        status, k = divmod(status, n)
        index.append(k)
    return LinAlgError(f"{name}: {text}, first at index {tuple(index[::-1])} of a stack of shape {stack}")


def _square(name: str, a: Shaped) -> tuple[Shape, int]:
    shape = shape_of(a)
    if len(shape) < 2:
        raise LinAlgError(f"{name}: the array must be at least two-dimensional, not of shape {shape}")
    if shape[-2] != shape[-1]:
        raise LinAlgError(f"{name}: the last 2 dimensions of the array must be square, not of shape {shape}")
    return shape[:-2], shape[-1]


def _work_dtype(name: str, *operands: Shaped) -> DType:
    """Integers of any width count as float64."""
    if any(x.dtype == np.float16 for x in operands):
        raise TypeError(f"{name}: array type float16 is unsupported in linalg")
    return np.result_type(*[x.dtype if x.dtype.kind in "fc" else np.float64 for x in operands])
