"""Resampling colours that are multiplied by their alpha first, and divided by it afterwards, as in Pillow."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from clarray_ops.arguments.formulas import Term, constant, input_term
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.core.elements import FLOAT32
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.operands import Operand
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen
from clarray_ops.ops.universal import Steps, Ufunc
from clarray_ops.primitives.resample import Premultiplication, ResamplePremultiplied

_WORK = np.dtype(np.uint32)


def run_premultiplied(request: Resampling, data: Operand, target: Operand | None) -> Any:
    multiply, divide = (_on_each_colour(change, request.shape[-1]) for change in (_multiplied, _divided))
    whole = Premultiplication(request.name, request.shape, request.dtype, multiply, request, divide)
    return bind(ResamplePremultiplied(whole), data, out=target)


def _multiplied(colour: Term, alpha: Term) -> Term:
    """colour * alpha / 255, rounded. 1 / 255 is close enough to (1 + 1 / 256) / 256 for that."""
    product = _step(u.add, _step(u.multiply, colour, alpha), 128)
    return _step(u.right_shift, _step(u.add, product, _step(u.right_shift, product, 8)), 8)


def _divided(colour: Term, alpha: Term) -> Term:
    """255 * colour // alpha, saturated; the colour itself where alpha is 0.

    Floats divide in vectors. The half keeps their quotient 60 units in the last place from any integer.
    """
    dividend = _step(u.add, _step(u.multiply, colour, 255).cast(FLOAT32), 0.5)
    divisor = chosen(alpha, alpha, constant(255, _WORK)).cast(FLOAT32)
    return _step(u.minimum, _step(u.divide, dividend, divisor).cast(_WORK), 255)


@functools.cache
def _on_each_colour(change: Callable[[Term, Term], Term], channels: int) -> Term:
    """Of a word that holds a pixel's bytes."""
    word = input_term(0, np.dtype(f"u{channels}"))
    shifts = range(0, 8 * channels, 8)[:: 1 if sys.byteorder == "little" else -1]
    *colours, alpha = [_step(u.bitwise_and, _step(u.right_shift, word.cast(_WORK), n), 255) for n in shifts]
    result = _step(u.left_shift, alpha, shifts[-1])
    for colour, shift in zip(colours, shifts, strict=False):
        result = _step(u.bitwise_or, result, _step(u.left_shift, change(colour, alpha), shift))
    return result.cast(word.dtype)


def _step(ufunc: Ufunc, a: Term, b: Term | float) -> Term:
    return Steps("resize")(ufunc, a, b if isinstance(b, Term) else constant(b, a.dtype))
