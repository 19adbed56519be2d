"""Requests that are several others in a row. The caller never gets the arrays between them."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Request, Shape
from clarray_ops.arguments.formulas import Formula, Term
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.layout import Layout


class Intermediate(NamedTuple):
    """An array that is never made, and the view of it that the next request would have read."""

    made: Layout  # without gaps
    seen: Layout
    shift: int  # elements from the first of the array to that of the view


class ReducedFormula(NamedTuple):
    """Its operands are the formula's, and then those that the reduction has besides its array."""

    name: str
    shape: Shape
    dtype: DType
    formula: Formula
    between: Intermediate
    reduction: Reduction


class ResampledFormula(NamedTuple):
    """Its operands are the formula's, of which number `own` is resampled first."""

    name: str
    shape: Shape
    dtype: DType
    resampling: Resampling
    between: Intermediate
    formula: Formula
    own: int
    reduction: Reduction | None = None  # of the formula's result


class Premultiplied(NamedTuple):
    """A resampling of bytes, with a term before it and one after. Each maps a word that is a whole pixel."""

    name: str
    shape: Shape
    dtype: DType
    multiply: Term
    resampling: Resampling
    divide: Term


def main_part(request: Request) -> Request:
    """The request whose engine does the work."""
    if isinstance(request, ReducedFormula):
        return request.reduction
    return request.resampling if isinstance(request, ResampledFormula | Premultiplied) else request
