"""Each statistic in OpenCL C, from the totals of kernels/measure/measure.h that it takes."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.measurements import PIECE_BITS, is_long, parsed, pieces_of
from clarray_ops.core.elements import BOOL, FLOAT16, FLOAT64, bits_of, memory_type
from clarray_ops.core.profile import DeviceProfile

POSITION = -1  # in place of an axis

# A fixed-point sum: its words, with the one for infinities, and the exponent of its lowest bit. Each has room
# for 2^40 terms. The first holds any float32 or integer times a coordinate exactly. Terms of the usual
# sizes, or near the largest, lie within one pair of words.
_WHOLE_RANGE = 14, "-184"
_BELOW_LARGEST = 8, "(int){exponent} - 1023 - 120"
_SQUARES_BELOW_LARGEST = 8, "2 * ((int){exponent} - 1023) - 172"


class Total(NamedTuple):
    kind: str  # "WHOLE", "REAL" or "TOP"; or "DERIVED" from others, once for each label
    type: str
    term: str
    words: int = 2
    base: str = "0"


def from_bits(x: str, dtype: DType) -> str:
    """The value that an unsigned integer has the bits of."""
    if dtype == BOOL:
        return f"(uchar)({x} != 0)"
    return f"FROM_HALF(1, {x})" if dtype == FLOAT16 else f"as_{memory_type(dtype)}({x})"


class Totals:
    """Collects what some statistics need. A method of a statistic's name gives its expression.

    In the shared table of a GPU every word has 32 bits. `wide` is for counts and positions that need more.
    """

    def __init__(self, dtype: DType, profile: DeviceProfile, *, wide: bool, nan_is_least: bool) -> None:
        self.dtype, self.wide, self.nan_is_least = dtype, wide, nan_is_least
        self.shared, self.has_doubles = profile.gpu, profile.float64
        self.found: dict[str, Total] = {}  # each after those that it needs
        self.axes: list[int] = []  # whose coordinates are the forms from 2 on
        self.x = from_bits("raw", dtype)
        self.order = "ulong" if dtype.itemsize == 8 else "uint"

    def spelled(self, statistic: str) -> str:
        stem, numbers = parsed(statistic)
        return str(getattr(self, stem)(*numbers))

    def needs(self, *texts: str) -> list[str]:
        return [name for name in dict.fromkeys(re.findall(r"\w+", " ".join(texts))) if name in self.found]

    def passes(self) -> list[dict[str, Total]]:
        """A term can use only what earlier passes have found."""
        numbers: dict[str, int] = {}
        for name, total in self.found.items():
            latest = max([numbers[other] for other in self.needs(total.term, total.base)], default=-1)
            numbers[name] = latest + (total.kind != "DERIVED")
        return [
            {name: total for name, total in self.found.items() if numbers[name] == number}
            for number in range(max(numbers.values()) + 1)
        ]

    def count(self) -> str:
        if self.wide or not self.shared:
            return self._whole("count", "SPAN")
        return self._named("count", Total("WHOLE", "uint", "SPAN", 1))

    def start(self, axis: int) -> str:
        return self._least(f"start_{axis}", self._at(axis))

    def stop(self, axis: int) -> str:
        return self._greatest(f"stop_{axis}", f"{self._at(axis)} + 1", self._index)

    def coordinates(self, axis: int) -> str:
        return self._whole(f"coordinates_{axis}", self._at(axis))

    def products(self, one: int, other: int) -> str:
        return self._whole(
            f"products_{one}_{other}", f"(ulong)(uidx){self._at(one)} * (uidx){self._at(other)}"
        )

    def equal(self, number: int) -> str:
        return self._whole(f"equal_{number}", f"{self.x} == {number}")

    def wrapped(self) -> str:
        return self._whole("wrapped", self.x)

    def piece(self, number: int) -> str:
        return self._piece(self.x, number, pieces_of(self.dtype))

    def sum(self) -> str:
        if self.dtype.kind == "f":
            return self._real("sum", self.x, self._range)
        top, shift, rest = self._exact_sum(self.x, pieces_of(self.dtype))
        return f"((double){top} * 0x1p{shift} + {rest})"

    def single(self) -> str:
        """Without doubles, the terms are integers that reach 61 bits below the label's largest."""
        if self.has_doubles:
            return f"(float){self.sum()}"
        exponent = self._greatest("exponent", f"as_uint({self.x}) >> 23 & 0xff", "uint")
        unit = f"((int){exponent} - 127 - 61)"
        top, shift, rest = self._exact_sum(f"convert_long_sat(ldexp({self.x}, -{unit}))", 3)
        small, large = f"(float)({top} * (1L << {shift}) + {rest})", f"{top} * 0x1p{shift}f + {rest}"
        finite = f"ldexp(abs({top}) >> {62 - shift} ? {large} : {small}, {unit})"
        up = self._greatest("upward", f"!({self.x} < INFINITY)", "uint")
        down = self._greatest("downward", f"!({self.x} > -INFINITY)", "uint")
        return f"({up} && {down} ? NAN : {up} ? INFINITY : {down} ? -INFINITY : {finite})"

    def moment(self, axis: int) -> str:
        return self._real(f"moment_{axis}", f"(double){self.x} * {self._at(axis)}", self._range)

    def mean(self) -> str:
        return f"{self.sum()} / {self.count()}"

    def centre(self) -> str:
        total = self._real("excess", self._above_least(), _WHOLE_RANGE) if is_long(self.dtype) else self.sum()
        return self._named("centre", Total("DERIVED", "double", f"{total} / {self.count()}"))

    def deviations(self) -> str:
        form = _BELOW_LARGEST if self.dtype.kind == "f" else _WHOLE_RANGE
        return self._real("deviations", self._deviation(), form)

    def squares(self) -> str:
        form = _SQUARES_BELOW_LARGEST if self.dtype.kind == "f" else _WHOLE_RANGE
        return self._real("squares", f"{self._deviation()} * {self._deviation()}", form)

    def variance(self) -> str:
        return f"{self.squares()} / {self.count()}"

    def standard_deviation(self) -> str:
        return f"sqrt({self.variance()})"

    def minimum(self) -> str:
        return self._value_at(f"~{self._extreme('least')}")

    def maximum(self) -> str:
        return self._value_at(self._extreme("greatest"))

    def minimum_position(self) -> str:
        return self._position("least")

    def maximum_position(self) -> str:
        return self._position("greatest")

    @property
    def _index(self) -> str:
        return "ulong" if self.wide else "uint"

    @property
    def _range(self) -> tuple[int, str]:
        return _BELOW_LARGEST if self.dtype == FLOAT64 else _WHOLE_RANGE

    @property
    def _spare_bits(self) -> int:
        return max(32 - 8 * self.dtype.itemsize, 0)

    def _named(self, name: str, total: Total) -> str:
        """The name has a prefix that the kernels' own do not."""
        self.found.setdefault(f"t_{name}", total if self.shared else total._replace(words=2))
        return f"t_{name}"

    def _at(self, axis: int) -> str:
        self.axes += [axis] * (axis not in self.axes)
        return f"AT({2 + self.axes.index(axis)})"

    def _whole(self, name: str, term: str) -> str:
        return self._named(name, Total("WHOLE", "ulong", term))

    def _piece(self, x: str, number: int, pieces: int) -> str:
        """The highest has the sign."""
        mask = f" & {2**PIECE_BITS - 1}" if number < pieces - 1 else ""
        return self._whole(f"piece_{number}", f"{x} >> {number * PIECE_BITS}{mask}")

    def _exact_sum(self, x: str, pieces: int) -> tuple[str, int, str]:
        """As top * 2^shift + rest. With the carries passed up, no piece cancels one that has been rounded."""
        top, rest = f"(long){self._piece(x, 0, pieces)}", "0"
        for number in range(1, pieces):
            rest = f"{rest} + (({top} & {2**PIECE_BITS - 1}) << {(number - 1) * PIECE_BITS})"
            top = f"((long){self._piece(x, number, pieces)} + ({top} >> {PIECE_BITS}))"
        return top, (pieces - 1) * PIECE_BITS, f"({rest})"

    def _real(self, name: str, term: str, form: tuple[int, str]) -> str:
        words, base = form if self.shared else (2, "0")
        if "{exponent}" in base:
            largest = self._greatest("exponent", f"as_ulong((double){self.x}) >> 52 & 0x7ff", "uint")
            base = base.format(exponent=largest)
        return self._named(name, Total("REAL", "double", term, words, base))

    def _greatest(self, name: str, term: str, kind: str) -> str:
        """Atomics find the upper half of 64 bits first, and the lower in another pass."""
        if kind == "uint" or not self.shared:
            return self._named(name, Total("TOP", kind, term, 1))
        upper = self._greatest(f"{name}_upper", f"(ulong)({term}) >> 32", "uint")
        lower = self._greatest(f"{name}_lower", f"(ulong)({term}) >> 32 == {upper} ? ({term}) : 0", "uint")
        return self._named(name, Total("DERIVED", kind, f"upsample({upper}, {lower})"))

    def _least(self, name: str, term: str) -> str:
        """Of coordinates, among which -1 does not count."""
        inverted = self._greatest(name, f"~({self._index})({term})", self._index)
        return f"({inverted} ? ~{inverted} : 0)"

    def _rank(self, which: str) -> str:
        """An unsigned integer that is greatest for that extreme."""
        if self.dtype.kind == "f":
            infinity = int(np.array(np.inf, self.dtype).view(bits_of(self.dtype))) << self._spare_bits
            nan = "1" if which == "least" and self.nan_is_least else "~(ORDER)0"
            place = f"place_of_float((ORDER)raw << {self._spare_bits}, {infinity:#x}, {nan})"
        else:
            place = f"((ORDER){self.x}{' ^ SIGN' * (self.dtype.kind == 'i')})"
        return f"({place} ^ (ORDER)p.ones)" if which == "least" else place

    def _extreme(self, which: str) -> str:
        return self._greatest(which, self._rank(which), self.order)

    def _value_at(self, place: str) -> str:
        """As its bits."""
        bits = f"{place}{' ^ SIGN' * (self.dtype.kind == 'i')}"
        bits = f"float_at({place}) >> {self._spare_bits}" if self.dtype.kind == "f" else bits
        return f"({self.count()} ? {bits} : 0)"

    def _position(self, which: str) -> str:
        term = f"{self._rank(which)} == {self._extreme(which)} ? {self._at(POSITION)} : -1"
        return self._least(f"{which}_position", term)

    def _deviation(self) -> str:
        return f"({self._above_least() if is_long(self.dtype) else self.x} - {self.centre()})"

    def _above_least(self) -> str:
        return f"(double)({self._extreme('least')} - {self._rank('least')})"
