"""Each reduction as three steps: a chunk's partial result, the merging of several, and the finish."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clarray_ops.arguments.common import DType, Shape, real_dtype
from clarray_ops.arguments.complex_parts import joined, parts
from clarray_ops.arguments.formulas import constant, input_term
from clarray_ops.arguments.reductions import EXTREMES, FLOAT64, INT64, Reduction, collapsed
from clarray_ops.core.arithmetic import ceil_div
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.formulas import Builder
from clarray_ops.dispatch.lazy import NotLazy
from clarray_ops.interop.dask.tasks import beside
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.creation import empty_like, full_like, ones_like
from clarray_ops.ops.elementwise import clip, where
from clarray_ops.ops.joining import stack
from clarray_ops.ops.shapes import broadcast_to, expand_dims, moveaxis
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.reduce import Reduce

# Arrays with the chunk's axes, of which the reduced ones have length 1. They are merged side by side.
Partial: TypeAlias = tuple[Any, ...]

MANTISSAS = 64  # so many, from 1/2 up, have a product that is a normal float32
FURTHEST_EXPONENT = 2**14  # beyond that of any float
ROUNDINGS = 64  # more than a mean suffers
SHRINKING = 64  # after so many halvings, no array has enough elements to overflow a sum


class Chunk(NamedTuple):
    data: Any
    origin: Shape
    mask: Any
    center: Any


class Reducer:
    """For extremes and truth values, and the base of the others. `shape` and `data` are the whole array's."""

    def __init__(self, request: Reduction, shape: Shape, data: DType) -> None:
        self.request, self.shape, self.data = request, shape, data

    def whole(self, chunk: Chunk, shape: Shape) -> Any:
        """The result of a chunk that spans the reduced axes."""
        operands = [x for x in (chunk.data, chunk.mask, chunk.center) if x is not None]
        return bind(Reduce(self.request._replace(shape=shape)), *operands)

    def first(self, chunk: Chunk) -> Partial:
        request = self.request
        return (self.fold(request.op, chunk.data, request.dtype, chunk.mask, initial=request.initial),)

    def merge(self, *fields: Any) -> Partial:
        return (self.fold(self.request.op, *fields),)

    def finish(self, *fields: Any) -> Any:
        return _cast(fields[0], self.request.dtype)

    def fold(self, op: str, x: Any, dtype: DType | None = None, mask: Any = None, **settings: Any) -> Any:
        """Over the reduced axes, which stay."""
        name, axes = self.request.name, self.request.axes
        shape = collapsed(x.shape, axes)
        result = x.dtype if dtype is None else dtype
        request = Reduction(name, shape, result, op, axes, masked=mask is not None, **settings)
        return bind(Reduce(request), *([x] if mask is None else [x, mask]))

    def count(self, chunk: Chunk, like: Any) -> Any:
        if chunk.mask is None:
            return full_like(like, math.prod([chunk.data.shape[axis] for axis in self.request.axes]), INT64)
        return self.fold("sum", broadcast_to(chunk.mask, chunk.data.shape), INT64)

    def initial(self, like: Any) -> Any:
        return beside(like, np.frombuffer(self.request.initial or b"", self.request.dtype).reshape(()))


class Total(Reducer):
    """Sums, and products of integers, which wrap alike in any order."""

    def first(self, chunk: Chunk) -> Partial:
        return (self.total(self.request.op, chunk, _wide(self.request.dtype)),)

    def total(self, op: str, chunk: Chunk, dtype: DType) -> Any:
        """As in NumPy, each element is cast to the result's dtype first."""
        result = self.request.dtype
        stays = np.can_cast(self.data, result) or (op == "sum_square" and self.data.kind == "c")
        before = None if stays or dtype == result else input_term(0, self.data).cast(result)
        return self.fold(op, chunk.data, dtype, chunk.mask, before=before)

    def merge(self, *fields: Any) -> Partial:
        return tuple([self.fold("prod" if self.request.op == "prod" else "sum", x) for x in fields])

    def finish(self, *fields: Any) -> Any:
        (total,) = fields
        if self.request.initial is not None:
            total = (u.multiply if self.request.op == "prod" else u.add)(total, self.initial(total))
        return super().finish(total)


class Mean(Total):
    """A sum and a count; and for floats that can overflow it, a sum of shrunken elements to fall back on."""

    def first(self, chunk: Chunk) -> Partial:
        result = self.request.dtype
        is_exact = self.data.kind in "biu" and self.data.itemsize <= 4 and np.can_cast(self.data, result)
        total = self.total("sum", chunk, INT64 if is_exact and result.kind in "fc" else _wide(result))
        fields = total, self.count(chunk, total)
        if self.data.kind not in "fc" or result.kind not in "fc" or result == np.float16:
            return fields
        if isinstance(total, np.ndarray | np.generic) and np.isfinite(total).all():  # spares a reading
            return *fields, _by_parts(u.multiply, total, 2.0**-SHRINKING)
        steps = Steps(self.request.name)
        x, factor = steps.term(chunk.data, result), constant(2.0**-SHRINKING, real_dtype(result))
        each = [steps(u.multiply, part, factor) for part in (parts(x) if result.kind == "c" else [x])]
        before = joined(*each) if result.kind == "c" else each[0]
        return *fields, self.fold("sum", chunk.data, result, chunk.mask, before=before)

    def finish(self, *fields: Any) -> Any:
        result = self.request.dtype
        mean = _quotient(fields[0], fields[1], _wide(result) if result.kind in "fc" else FLOAT64)
        if len(fields) > 2:
            shrunken = _quotient(fields[2], fields[1], result)
            for own, other in zip(_parts(mean), _parts(shrunken), strict=True):
                own[...] = where(u.isfinite(own), own, _unscaled(other, SHRINKING))
        return _cast(mean, result)


class FloatProduct(Reducer):
    """A mantissa and an exponent, so that it overflows or vanishes only if the whole product does."""

    def first(self, chunk: Chunk) -> Partial:
        x = _cast(_cast(chunk.data, self.request.dtype), _wide(self.request.dtype))
        return self._product(x if chunk.mask is None else where(chunk.mask, x, 1))

    def merge(self, *fields: Any) -> Partial:
        mantissa, exponent = self._product(fields[0])
        return mantissa, u.add(exponent, self.fold("sum", fields[1]))

    def finish(self, *fields: Any) -> Any:
        mantissa, exponent = fields
        if self.request.initial is not None:
            factor, power = _split(_cast(self.initial(mantissa), mantissa.dtype))
            mantissa, exponent = u.multiply(mantissa, factor), u.add(exponent, power)
        power = _cast(clip(exponent, -FURTHEST_EXPONENT, FURTHEST_EXPONENT), np.dtype(np.int32))
        return super().finish(_by_parts(u.ldexp, mantissa, power))

    def _product(self, x: Any) -> Partial:
        name, axes = self.request.name, self.request.axes
        shape = collapsed(x.shape, axes)
        lines = math.prod(shape)

        def split_rows(factors: Any) -> Partial:
            mantissas, powers = _split(factors)
            return mantissas, bind(Reduce(Reduction(name, (lines,), INT64, "sum", (1,))), powers)

        rows, exponent = split_rows(moveaxis(x, axes, range(-len(axes), 0)).reshape(lines, x.size // lines))
        while rows.shape[1] != 1:
            groups = max(1, ceil_div(rows.shape[1], MANTISSAS))
            padded = ones_like(rows, None, "C", shape=(lines, groups * min(MANTISSAS, rows.shape[1])))
            padded[:, : rows.shape[1]] = rows
            grouped = padded.reshape(lines, groups, padded.shape[1] // groups)
            products = bind(Reduce(Reduction(name, (lines, groups), x.dtype, "prod", (2,))), grouped)
            rows, more = split_rows(products)
            exponent = u.add(exponent, more)
        return rows.reshape(shape), exponent.reshape(shape)


class Spread(Reducer):
    """Squared deviations, a count, a power, and the mean as a sum of two, which keeps a large one's digits.

    The elements count in units of 2**power, so that no square overflows or vanishes. The parts of complex
    ones lie along a last axis of their own.
    """

    def first(self, chunk: Chunk) -> Partial:
        result, x, mask = self.request.dtype, chunk.data, chunk.mask
        given = [] if chunk.center is None else [chunk.center.dtype]
        work = np.result_type(
            self.data, *given, real_dtype(_wide(result)) if result.kind in "fc" else FLOAT64
        )
        if chunk.center is not None:
            x = u.subtract(x, chunk.center, dtype=work)
        if x.dtype.kind == "c":
            x, work = stack(_parts(x), -1), real_dtype(work)
            mask = None if mask is None else expand_dims(mask, -1)

        steps, limits = Steps(self.request.name), np.finfo(work)
        size = steps(u.absolute, steps.term(x, work))
        largest = self.fold("max", x, work, mask, before=size, initial=limits.tiny.tobytes())
        power = u.frexp(u.minimum(largest, limits.max / 8))[1]
        x = u.multiply(x, u.ldexp(work.type(1), u.negative(power)), dtype=work)
        count = self.count(chunk._replace(data=x, mask=mask), power)
        if chunk.center is not None:
            return self.fold("sum_square", x, work, mask), count, power
        anchor = self._anchor(self._mean(self.fold("sum", x, work, mask), count), x, mask, count)
        u.subtract(x, anchor, out=x)
        rest = self._mean(self.fold("sum", x, work, mask), count)
        u.subtract(x, rest, out=x)
        return self.fold("sum_square", x, work, mask), count, power, anchor, rest

    def merge(self, *fields: Any) -> Partial:
        count, power = self.fold("sum", fields[1]), self.fold("max", fields[2])
        shifts = u.subtract(fields[2], power)
        squares = self.fold("sum", u.ldexp(fields[0], u.multiply(shifts, 2)))
        if self.request.centered:
            return squares, count, power
        counts, anchors, rests = _cast(fields[1], squares.dtype), *(u.ldexp(x, shifts) for x in fields[3:])
        shares = self._mean(counts, count)
        are_filled = u.greater(fields[1], 0)
        anchor = self._anchor(self.fold("sum", u.multiply(anchors, shares)), anchors, are_filled, count)
        offsets = where(are_filled, u.add(u.subtract(anchors, anchor), rests), 0)
        rest = self.fold("sum", u.multiply(offsets, shares))
        between = u.multiply(u.square(u.subtract(offsets, rest)), counts)
        return u.add(squares, self.fold("sum", between)), count, power, anchor, rest

    def finish(self, *fields: Any) -> Any:
        squares, count, power = fields[:3]
        freedom = u.maximum(u.subtract(count, self.request.ddof, dtype=squares.dtype), 0)
        variance, is_root = u.divide(squares, freedom), self.request.op == "std"
        each = _unscaled(u.sqrt(variance), power) if is_root else u.ldexp(variance, u.multiply(power, 2))
        if each.ndim == len(self.shape):
            return super().finish(each)
        real, imag = each[..., 0], each[..., 1]
        both = u.add(real, imag)
        return super().finish(where(u.isnan(both), both, u.hypot(real, imag)) if is_root else both)

    def _anchor(self, mean: Any, x: Any, mask: Any, count: Any) -> Any:
        """The largest value if the mean is next to it, so that equal values spread by 0."""
        top = self.fold("max", x, None, mask, initial=np.array(-np.inf, x.dtype).tobytes())
        near = u.multiply(u.absolute(top), ROUNDINGS * np.finfo(mean.dtype).eps)
        is_apart = u.greater(u.absolute(u.subtract(mean, top)), near)
        return where(u.logical_or(is_apart, u.equal(count, 0)), mean, top)

    @staticmethod
    def _mean(total: Any, count: Any) -> Any:
        """0 where a mask leaves nothing."""
        return _quotient(total, u.maximum(count, 1), total.dtype)


class Position(Reducer):
    """The extreme, and its index in the whole array."""

    def first(self, chunk: Chunk) -> Partial:
        axes, rest = self.request.axes, self.fold(self.request.op, chunk.data, INT64)
        index, stride = 0, 1
        for axis in reversed(axes):
            length = chunk.data.shape[axis]
            rest, place = (0, rest) if axis == axes[0] else u.divmod(rest, length)
            index = u.add(u.multiply(u.add(place, chunk.origin[axis]), stride), index)
            stride *= self.shape[axis]
        return self.fold(self.request.op[3:], chunk.data), index

    def merge(self, *fields: Any) -> Partial:
        """A NaN makes the extreme NaN, which nothing equals. The least index wins, in whichever chunk."""
        values, indices = fields
        best = self.fold(self.request.op[3:], values)
        wins = u.logical_or(u.equal(values, best), u.not_equal(values, values))
        return best, self.fold("min", where(wins, indices, np.iinfo(INT64).max))

    def finish(self, *fields: Any) -> Any:
        return super().finish(fields[1])


def reducer_for(request: Reduction, shape: Shape, data: DType) -> Reducer:
    kinds: dict[str, type[Reducer]] = {
        **dict.fromkeys((*EXTREMES, "any", "all"), Reducer),
        **dict.fromkeys(("sum", "sum_square", "prod"), Total),
        "argmax": Position, "argmin": Position, "mean": Mean, "var": Spread, "std": Spread,
    }  # fmt: skip
    if (kind := kinds.get(request.op)) is None:
        raise NotLazy
    if request.op == "prod" and request.dtype.kind in "fc":
        kind = FloatProduct
    return kind(request, shape, data)


def _wide(dtype: DType) -> DType:
    return np.promote_types(dtype, np.float32) if dtype.kind in "fc" else dtype


def _cast(x: Any, dtype: DType) -> Any:
    """Without the warning for complex data, which the call has given."""
    if x.dtype == dtype:
        return x
    formula = Builder("astype")
    return formula.run(formula.term(x).cast(dtype), scalar=False)


def _parts(x: Any) -> list[Any]:
    return [x.real, x.imag] if x.dtype.kind == "c" else [x]


def _by_parts(function: Callable[..., Any], x: Any, real: Any) -> Any:
    """On the real and the imaginary part alone, or an infinite one would make the other NaN."""
    if x.dtype.kind != "c":
        return function(x, real)
    result = empty_like(x)
    function(x.real, real, out=result.real)
    function(x.imag, real, out=result.imag)
    return result


def _quotient(total: Any, count: Any, dtype: DType) -> Any:
    return _by_parts(u.divide, _cast(total, dtype), _cast(count, real_dtype(dtype)))


def _unscaled(x: Any, power: Any) -> Any:
    """`ldexp`. What only its roundings take past the largest float is that float."""
    limits = np.finfo(x.dtype)
    is_in_range = u.isfinite(u.ldexp(u.multiply(x, 1 - ROUNDINGS * limits.eps), power))
    whole = u.ldexp(x, power)
    return clip(whole, -limits.max, limits.max, out=whole, where=is_in_range)


def _split(x: Any) -> Partial:
    """`frexp`, for complex numbers too."""
    if x.dtype.kind != "c":
        return tuple(u.frexp(x))
    power = u.frexp(u.maximum(u.absolute(x.real), u.absolute(x.imag)))[1]
    return _by_parts(u.ldexp, x, u.negative(power)), power
