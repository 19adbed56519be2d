"""An array's elements as the real numbers that a card shows, as terms of a formula."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from clarray_ops.arguments.formulas import Rule, Term, constant
from clarray_ops.core.elements import FLOAT32, held_as
from clarray_ops.errors import UnsupportedError
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.rules import chosen, is_negative
from clarray_ops.ops.universal import Steps

INT32, INT64 = np.dtype(np.int32), np.dtype(np.int64)
FRACTION_BITS, BIAS = 52, 1023  # of float64
LOST_BITS, NARROW_BIAS = 29, 127  # of float32
INFINITE = 0x7FF << FRACTION_BITS

_BITS_OF = Rule(lambda x: x.view(INT32), {"f": "AS(int, n, a)"})

T = TypeVar("T")
Pick: TypeAlias = Callable[[Any], Any]  # gives some of an array's elements, whatever its dtype


class Reading:
    """The elements that are picked from an array, or their magnitudes. The term `key` is in their order."""

    def __init__(self, array: Any, pick: Pick) -> None:
        self.steps = steps = Steps("card")
        x = steps.term(pick(array), held_as(array.dtype))
        self.is_nan = steps(u.isnan, x)
        self.key = steps(u.absolute, x) if x.dtype.kind == "c" else x
        self.is_finite = steps(u.bitwise_and, steps(u.isfinite, self.key), steps(u.invert, self.is_nan))

    def number(self, key: Any) -> float:
        """The value that has this key."""
        value: float = key
        return value

    def scaled(self, largest: float) -> tuple[Term, int]:
        """The values times a power of two that keeps `largest` in the device's range, and that power."""
        return self.key, 0


class OrderReading(Reading):
    """Real floats as integers in the same order, whose extremes need no kernels of their own."""

    def __init__(self, array: Any, pick: Pick) -> None:
        self.steps = steps = Steps("card")
        self._real, self._whole = array.dtype, np.dtype(f"i{array.dtype.itemsize}")
        bits = steps.term(pick(array.view(self._whole)))
        size = steps(u.bitwise_and, bits, constant(np.iinfo(self._whole).max, self._whole))
        infinite = constant(np.array(np.inf, self._real).view(self._whole).item(), self._whole)
        self.is_nan, self.is_finite = steps(u.greater, size, infinite), steps(u.less, size, infinite)
        self.key = chosen(is_negative(bits), steps(u.negative, size), size)

    def number(self, key: Any) -> float:
        return math.copysign(np.array(abs(key), self._whole).view(self._real).item(), key)


class BitsReading(Reading):
    """float64 and complex128 by integer arithmetic. A magnitude has the precision of float32."""

    def __init__(self, array: Any, pick: Pick) -> None:
        self.steps = steps = Steps("card")
        views = [array.real, array.imag] if array.dtype.kind == "c" else [array]
        bits = [steps.term(pick(x.view(INT64))) for x in views]
        sizes = [self._do(u.bitwise_and, x, 2**63 - 1) for x in bits]
        largest = steps(u.maximum, *sizes) if sizes[1:] else sizes[0]
        self.is_nan = self._do(u.greater, largest, INFINITE)
        self._size = self._modulus(sizes, largest) if sizes[1:] else largest
        self.is_finite = self._do(u.less, self._size, INFINITE)
        self.key = self._size
        if not sizes[1:]:
            self.key = chosen(self._do(u.less, bits[0], 0), steps(u.negative, largest), largest)

    def number(self, key: Any) -> float:
        return math.copysign(np.int64(abs(key)).view(np.float64), key)

    def scaled(self, largest: float) -> tuple[Term, int]:
        steps, power = self.steps, -math.frexp(largest)[1]
        whole, exponent = self._unpacked(self._size)
        shift = steps(u.add, exponent, power - BIAS - FRACTION_BITS).cast(INT32)
        size = steps(u.ldexp, whole.cast(FLOAT32), shift)
        return chosen(self._do(u.less, self.key, 0), steps(u.negative, size), size), power

    def _do(self, ufunc: Any, x: Term, number: int) -> Term:
        return self.steps(ufunc, x, constant(number, x.dtype))

    def _unpacked(self, size: Term) -> tuple[Term, Term]:
        """The significand as an integer, and the biased exponent."""
        exponent = self._do(u.maximum, self._do(u.right_shift, size, FRACTION_BITS), 1)
        above = self._do(u.left_shift, self._do(u.subtract, exponent, 1), FRACTION_BITS)
        return self.steps(u.subtract, size, above), exponent

    def _modulus(self, sizes: list[Term], largest: Term) -> Term:
        """The bits of a float64, from a float32 that counts in units of the larger part's last bit."""
        steps, exponent, legs = self.steps, self._unpacked(largest)[1], []
        for whole, own in map(self._unpacked, sizes):
            legs.append(steps(u.right_shift, whole, steps(u.subtract, exponent, own)).cast(FLOAT32))
        units = steps(u.hypot, *legs)
        widened = self._do(u.left_shift, Term(_BITS_OF, INT32, (units,)).cast(INT64), LOST_BITS)
        shift = self._do(u.subtract, exponent, NARROW_BIAS + FRACTION_BITS)
        normal = steps(u.add, widened, self._do(u.multiply, shift, 2**FRACTION_BITS))
        lowest = chosen(self._do(u.less, units, 2**FRACTION_BITS), units.cast(INT64), normal)  # if subnormal
        size = chosen(self._do(u.equal, exponent, 1), lowest, normal)
        return chosen(self._do(u.less, largest, INFINITE), self._do(u.minimum, size, INFINITE), largest)


def by_reading(array: Any, work: Callable[[type[Reading]], T]) -> T:
    """What `work` gives with the kind of reading that the array's device can do."""
    try:
        return work(Reading)
    except UnsupportedError:
        if array.dtype not in (np.float64, np.complex128):
            raise
    return work(BitsReading)
