"""What VkFFT is asked for."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import DType, Shape, real_dtype
from clarray_ops.core.layout import Layout

RADICES = (2, 3, 5, 7, 11, 13)


class Dft(NamedTuple):
    """A transform from one array in C order to another. No axis has length 1."""

    shape: Shape  # of the signal
    axes: Shape
    dtype: DType  # of the spectrum
    inverse: bool = False
    divides: bool = True  # whether the inverse is divided by the number of points
    real: bool = False  # whether the signal is, so that the spectrum has half of the last axis
    paired: bool = False  # whether two real rows may go through one complex transform

    @property
    def signal(self) -> Layout:
        return Layout.contiguous(self.shape, real_dtype(self.dtype) if self.real else self.dtype)

    @property
    def spectrum(self) -> Layout:
        last = self.shape[-1] // 2 + 1 if self.real else self.shape[-1]
        return Layout.contiguous((*self.shape[:-1], last), self.dtype)


def is_smooth(length: int) -> bool:
    """Whether VkFFT needs neither Rader's algorithm nor Bluestein's."""
    for radix in RADICES:
        while length % radix == 0:
            length //= radix
    return length == 1
