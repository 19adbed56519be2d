"""Packing truths into bytes, and back. Along the last axis, eight of them are one 64-bit word."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType, Shape, axis_of, choice, integer, shape_of
from clarray_ops.arguments.formulas import Term, constant
from clarray_ops.core.elements import BOOL, BYTE
from clarray_ops.core.layout import Layout
from clarray_ops.dispatch.allocation import empty_beside
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.lazy import require_concrete
from clarray_ops.dispatch.operands import Data, Operand, exact_layout, operand
from clarray_ops.dispatch.views import restrided, sliced
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.assignment import assign
from clarray_ops.ops.shapes import flattened, reshape
from clarray_ops.ops.universal import Steps

_WORD = np.dtype(np.uint64)
_EACH_BYTE = 0x0101010101010101
# The bit that each of eight truths has in its byte.
_BITS = {"big": bytes([128 >> k for k in range(8)]), "little": bytes([1 << k for k in range(8)])}


@operation
def packbits(a: Data, /, axis: int | None = None, bitorder: str = "big") -> Result:
    """`numpy.packbits`.

    >>> np.packbits(clo.asarray([1, 0, 0, 0, 0, 0, 1, 1, 1]))
    Array([131, 128], dtype=uint8)
    """
    name = "packbits"
    data, axis, bits = _along(name, a, axis, bitorder)
    if data.dtype.kind not in "biu":
        raise TypeError(f"{name}: the data needs an integer or bool dtype, not {data.dtype}")
    count, steps = -(-int(data.shape[axis]) // 8), Steps(name)
    if not data.size:
        return _empty(name, data, axis, count, BYTE)
    is_last = axis == data.ndim - 1
    if data.shape[axis] % 8 or (is_last and not _fills_words(name, data)):
        data = _fitted(name, data, axis, 8 * count, BOOL)
    if is_last:  # the product adds each truth, at its bit, into the highest byte
        truths = _truths(steps, steps.term(_as_words(name, data)))
        term = steps(
            u.right_shift, steps(u.multiply, truths, int.from_bytes(bits, "big")), constant(56, _WORD)
        )
    else:
        planes = [steps.term(sliced(name, data, axis, slice(k, None, 8)), BOOL) for k in range(8)]
        weighted = [steps(u.multiply, x, constant(bit, BYTE)) for x, bit in zip(planes, bits, strict=True)]
        term = functools.reduce(functools.partial(steps, u.bitwise_or), weighted)
    return steps.run(term.cast(BYTE), order="C")


@operation
def unpackbits(
    a: Data, /, axis: int | None = None, count: int | None = None, bitorder: str = "big"
) -> Result:
    """`numpy.unpackbits`.

    >>> np.unpackbits(clo.asarray([131], "uint8"), count=7)
    Array([1, 0, 0, 0, 0, 0, 1], dtype=uint8)
    """
    name = "unpackbits"
    data, axis, bits = _along(name, a, axis, bitorder)
    if data.dtype != BYTE:
        raise TypeError(f"{name}: the data needs the dtype uint8, not {data.dtype}")
    held = 8 * int(data.shape[axis])
    wanted = held if count is None else integer(name, "count", on_host(name, count))
    if wanted < -held:
        raise ValueError(f"{name}: count={wanted} drops more than the {held} bits that there are")
    wanted += held if wanted < 0 else 0
    if not (data.size and wanted):
        return _fitted(name, data, axis, wanted, BYTE)
    data, steps = sliced(name, data, axis, slice(-(-wanted // 8))), Steps(name)
    whole = _empty(name, data, axis, 8 * int(data.shape[axis]), BYTE)
    if axis == data.ndim - 1:
        copies = steps(u.multiply, steps.term(data, _WORD), constant(_EACH_BYTE, _WORD))
        term = _truths(steps, steps(u.bitwise_and, copies, int.from_bytes(bits, "little")))
        steps.run(term, _as_words(name, whole))
    else:
        masks = np.frombuffer(bits, BYTE).reshape(8, *[1] * (data.ndim - 1 - axis))
        term = steps(u.bitwise_and, steps.term(sliced(name, data, axis + 1, None)), steps.term(masks))
        steps.run(term.cast(BOOL), reshape(whole, steps.shape()))
    return whole if whole.shape[axis] == wanted else _fitted(name, whole, axis, wanted, BYTE)


def _along(name: str, a: Data, axis: Any, bitorder: Any) -> tuple[Operand, int, bytes]:
    data, bits = operand(name, a), _BITS[choice(name, "bitorder", bitorder, _BITS)]
    require_concrete([data])
    data = flattened(name, data) if axis is None or not data.ndim else data
    return data, axis_of(name, 0 if axis is None else on_host(name, axis), data.ndim), bits


def _truths(steps: Steps, word: Term) -> Term:
    """Each byte as 0 or 1. Adding 127 to its low bits carries into the highest unless they are 0."""
    low = constant(127 * _EACH_BYTE, _WORD)
    highest = steps(u.bitwise_or, steps(u.add, steps(u.bitwise_and, word, low), low), word)
    return steps(
        u.bitwise_and, steps(u.right_shift, highest, constant(7, _WORD)), constant(_EACH_BYTE, _WORD)
    )


def _fills_words(name: str, data: Operand) -> bool:
    return data.dtype.itemsize == 1 == exact_layout(name, data).strides[-1]


def _as_words(name: str, data: Operand) -> Any:
    if isinstance(data, np.ndarray):
        return data.view(_WORD)
    shape, strides = exact_layout(name, data)[:2]
    return restrided(data, (*shape[:-1], shape[-1] // 8), (*strides[:-1], 8), dtype=_WORD)


def _empty(name: str, like: Operand, axis: int, length: int, dtype: DType) -> Any:
    shape: Shape = (*shape_of(like)[:axis], length, *shape_of(like)[axis + 1 :])
    return empty_beside(name, Layout.contiguous(shape, dtype), [like])


def _fitted(name: str, data: Operand, axis: int, length: int, dtype: DType) -> Any:
    """A copy, cut to that length or filled up with zeros."""
    result, kept = _empty(name, data, axis, length, dtype), min(length, int(data.shape[axis]))
    assign(name, sliced(name, result, axis, slice(kept)), sliced(name, data, axis, slice(kept)))
    assign(name, sliced(name, result, axis, slice(kept, None)), 0)
    return result
