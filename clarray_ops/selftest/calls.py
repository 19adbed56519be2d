"""The functions that the tour's stops call, on a device array and on the ndarray of its values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import clarray_ops as clo
from clarray_ops import quantized
from clarray_ops.arguments.common import Shape

Function: TypeAlias = Callable[..., Any]


def resized(
    size: Shape, view: Function = lambda x: x, stored: str | None = None, **keywords: Any
) -> Function:
    """`stored` is the order in memory of the result's axes, which are H, W and C."""

    def function(x: Any) -> Any:
        x, out = view(x), None
        if stored:
            lengths = dict(zip("HWC", (*size, x.shape[2]), strict=True))
            out = np.empty_like(x, shape=[lengths[letter] for letter in stored], order="C")
            out = out.transpose([*map(stored.index, "HWC")])
        return clo.resize(x, size, **{"axes": (0, 1), **keywords}, out=out)

    return function


def to_batch(*paddings: Shape) -> Function:
    return lambda x: clo.space_to_batch_nd(x, (2, 2), paddings, constant_values=9)


def to_space(*crops: Shape) -> Function:
    return lambda x: clo.batch_to_space_nd(x, (2, 2), crops)


def turned(*axes: int) -> Function:
    return lambda x: clo.ascontiguousarray(x.transpose(*axes))


def blurred(sigma: float, mode: str, axes: int = 0) -> Function:
    return lambda x: clo.gaussian_filter(x, sigma, axes=axes, mode=mode)


def by_forty_indices(x: Any) -> Any:
    """With the lengths of their axes, they are more inputs than one formula can take."""
    spread = x.reshape(7, *[1] * 38, 7)
    return spread[(x[0] % 7, *[x[1] * 0] * 38, x[2] % 7)]


def scattered(x: Any) -> Any:
    y = x.copy()
    y[np.arange(150) * 7 % 31] = x[:150]
    return y


def put_in_place(x: Any) -> Any:
    y = x.copy()
    y[x > 3] = x.ravel()[: int((x > 3).sum())]
    return y


def into_a_crop(x: Any) -> Any:
    return clo.negative(x[:, 1:], out=np.zeros_like(x)[:, 1:])


def into_every_other(x: Any) -> Any:
    return clo.negative(x[::2], out=np.zeros_like(x)[::2])


def quantized_product(x: Any) -> Any:
    return quantized.reduce_prod(x, 0, q=quantized.Params(0.5, -1, "i1"), out_q=quantized.Params(1.0, 0))


def fused(first: Function, then: Function) -> Function:
    """`then` takes the result of `first`, and the array."""
    return lambda x: clo.fuse(lambda x: then(first(x), x))(x)


def standardised(axis: int) -> Function:
    """Of the largest elements, the means and the spreads along that axis."""

    def function(x: Any) -> Any:
        middle = x.mean(axis, keepdims=True)
        return (x - middle) / (x.std(axis, keepdims=True) + x.max(axis, keepdims=True) + 1)

    return clo.fuse(function)


def rolled(x: Any) -> Any:
    return np.roll(x, 3, 1) + np.roll(x, (1, -1), (0, 1)) + np.roll(x, 1, 0) * x[:, :1] + looked_up(x)


def stencil(x: Any) -> Any:
    padded = np.pad(x, 1, constant_values=9)
    return padded[2:, 1:-1] + padded[1:-1, :-2] + np.roll(x, 3, 1)


def looked_up(x: Any) -> Any:
    return np.take(np.tile(x[0, :8], 32), x)


def mixed(x: Any) -> Any:
    """A prologue of the same dtype, with an operand for each of the last axis."""
    return np.maximum(x, x[0, 0])


def planar(y: Any, x: Any) -> Any:
    return clo.ascontiguousarray((y * x[0, 0]).transpose(2, 0, 1))


def sums(axis: int, formula: Function) -> Function:
    return fused(formula, lambda y, x: clo.sum(y, axis))


def scaled(first: Function) -> Function:
    """A chain after `first`, with an operand that is broadcast."""
    return fused(first, lambda y, x: y * x[0, :1] + 1)


def with_odd_planes(x: Any) -> Any:
    """Its rows are whole words, and its planes are one element more."""
    return x[:, :-1].reshape(len(x), -1, 64)


def largest(axis: int | Shape) -> Function:
    return lambda y, x: clo.max(y * 2, axis)


def largest_of_a_crop(y: Any, x: Any) -> Any:
    return clo.max(y[2:-2, 1::2, 1:], 2)
