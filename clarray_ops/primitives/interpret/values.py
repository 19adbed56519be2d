"""Typed arithmetic as the interpreter's commands. It has only the operations whose results are exact."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.core.elements import BOOL, FLOAT32, FLOAT64, bits_of
from clarray_ops.core.profile import DeviceProfile
from clarray_ops.primitives.interpret import nans
from clarray_ops.primitives.interpret.nans import Origin
from clarray_ops.primitives.interpret.programs import NotInterpretedError, Program

INT32, INT64, UINT64 = np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.uint64)
_BITWISE = {"&": "AND", "|": "OR", "^": "XOR"}
_ARITHMETIC = {"+": "ADD", "-": "SUBTRACT", "*": "MULTIPLY", "/": "DIVIDE"}


class Value(NamedTuple):
    number: int  # in its program
    dtype: DType


class Values:
    def __init__(self, program: Program, profile: DeviceProfile) -> None:
        self.program, self._profile = program, profile
        self._reals = (FLOAT32, FLOAT64)[: 1 + profile.float64]
        self._origins: defaultdict[Value, Origin] = defaultdict(lambda: Origin.NONE)

    def stored(self, x: Value) -> int:
        """Its bits, if they are sure."""
        if x.dtype.kind == "f" and Origin.UNSURE in self._origins[x]:
            raise NotInterpretedError
        return x.number

    def of_bits(self, bits: int, dtype: DType, origin: Origin = Origin.LOADED) -> Value:
        """An element as it was loaded."""
        self._check(dtype)
        if dtype.kind == "f":
            return self._noted(Value(bits, dtype), origin)
        if dtype == BOOL:
            return Value(self.program.do("LESS", self.program.constant(0), bits), BOOL)
        return self._wrapped(bits, dtype) if dtype.kind == "i" else Value(bits, dtype)

    def constant(self, number: float, dtype: DType) -> Value:
        """An integer wraps."""
        self._check(dtype)
        if dtype.kind == "f":
            bits = self.program.constant(int(np.array(number, dtype).view(bits_of(dtype))))
            return self.of_bits(bits, dtype, Origin.MOVABLE)
        lowest = 0 if dtype.kind != "i" else -(1 << 8 * dtype.itemsize - 1)
        return Value(self.program.constant((int(number) - lowest) % 256**dtype.itemsize + lowest), dtype)

    def cast(self, x: Value, dtype: DType) -> Value:
        """As `core.elements.cast` spells it."""
        self._check(dtype)
        if x.dtype == dtype:
            return x
        if dtype == BOOL:
            return self.compare("!=", x, self.constant(0, x.dtype))
        origin = Origin.MOVABLE if x.dtype == BOOL else self._origins[x]  # a bool is one of two constants
        if (x.dtype, dtype) == (FLOAT64, FLOAT32):
            return self._noted(self._do("NARROW", dtype, x), nans.of_narrowing(origin))
        if (x.dtype, dtype) == (FLOAT32, FLOAT64):  # a GPU may keep payloads in only one of the two
            origin = nans.of_rounding(origin) | (Origin.MOVABLE if self._profile.gpu else Origin.NONE)
            return self._noted(self._do("WIDEN", dtype, x), origin)
        if dtype.kind == "f":
            return self._noted(self._as_real(x, dtype), origin & Origin.MOVABLE)
        if x.dtype.kind == "f":
            x, origin = self._truncated(x, dtype), Origin.NONE
        whole = Value(x.number, dtype) if np.can_cast(x.dtype, dtype) else self._wrapped(x.number, dtype)
        return self._noted(whole, origin)

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        origin = nans.of_choice(self._origins[yes], self._origins[no])
        return self._noted(self._do("SELECT", yes.dtype, condition, yes, no), origin)

    def inverse(self, condition: Value) -> Value:
        return self._do("XOR", BOOL, condition, self.constant(1, BOOL))

    def compare(self, sign: str, a: Value, b: Value) -> Value:
        kind = _prefix(a.dtype)
        if sign in (">", ">="):
            return self.compare(sign.replace(">", "<"), b, a)
        if sign in ("==", "!="):
            equal = self._do(f"{kind}EQUAL", BOOL, a, b)
            return equal if sign == "==" else self.inverse(equal)
        if sign == "<=":
            return self._do("OR", BOOL, self.compare("<", a, b), self.compare("==", a, b))
        if a.dtype == UINT64:
            a, b = (self._do("XOR", INT64, x, self.constant(2**63, INT64)) for x in (a, b))
        return self._do(f"{kind}LESS", BOOL, a, b)

    def combine(self, sign: str, a: Value, b: Value) -> Value:
        """By one of C's operators. Only a shift takes two dtypes."""
        dtype, do = a.dtype, self.program.do
        if dtype.kind == "f":
            if sign not in _ARITHMETIC:
                raise NotInterpretedError
            has_one_nan = self._profile.ptx and dtype == FLOAT32  # NVIDIA's arithmetic drops these payloads
            swaps = a != b and (sign in "+*" or self._profile.gpu) and not has_one_nan
            origin = nans.of_arithmetic(self._origins[a], self._origins[b], swaps=swaps)
            return self._noted(self._do(_prefix(dtype) + _ARITHMETIC[sign], dtype, a, b), origin)
        if sign in _BITWISE:
            return self._do(_BITWISE[sign], dtype, a, b)
        if sign in ("<<", ">>"):
            count = do("AND", b.number, self.program.constant(8 * dtype.itemsize - 1))
            name = "LEFT" if sign == "<<" else "RIGHT" if dtype.kind == "i" else "UNSIGNED_RIGHT"
            return self._wrapped(do(name, a.number, count), dtype)
        if sign == "*":
            return self._wrapped(do("MULTIPLY_ADD", a.number, b.number, self.program.constant(0)), dtype)
        if sign == "%":
            return self.combine("-", a, self.combine("*", self.combine("/", a, b), b))
        if sign == "/" and dtype == UINT64:
            raise NotInterpretedError
        return self._wrapped(do(_ARITHMETIC[sign], a.number, b.number), dtype)

    def floored(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Python's `divmod` of integers, with NumPy's zeros for a divisor of 0."""
        zero = self.constant(0, a.dtype)
        quotient, rest = self.combine("/", a, b), self.combine("%", a, b)
        is_opposite = self.compare("<", self.combine("^", a, b), zero)
        is_over = self.combine("&", self.compare("!=", rest, zero), is_opposite)
        quotient = self.combine("-", quotient, Value(is_over.number, a.dtype))
        rest = self.select(is_over, self.combine("+", rest, b), rest)
        return self.select(b, quotient, zero), self.select(b, rest, zero)

    def negative(self, x: Value) -> Value:
        if x.dtype.kind == "f":
            return self._signed(self._do("XOR", x.dtype, x, self.constant(-0.0, x.dtype)), x)
        return self.combine("-", self.constant(0, x.dtype), x)

    def extreme(self, name: str, a: Value, b: Value) -> Value:
        """The "min" or the "max" of integers."""
        return self.select(self.compare("<" if name == "min" else ">", a, b), a, b)

    def call(self, name: str, x: Value, *others: Value) -> Value:
        """One of OpenCL's functions, of arguments with one dtype."""
        dtype = x.dtype
        match name, dtype.kind, others:
            case ("min" | "max", "i" | "u", [other]):
                return self.extreme(name, x, other)
            case ("clamp", "i" | "u", [low, high]):
                return self.extreme("min", self.extreme("max", x, low), high)
            case ("abs", "i", []):
                return self.cast(self.extreme("max", x, self.negative(x)), bits_of(dtype))
            case ("sqrt" | "floor" | "rint", "f", []):
                origin = (nans.of_arithmetic if name == "sqrt" else nans.of_rounding)(self._origins[x])
                return self._noted(self._do(_prefix(dtype) + name.upper(), dtype, x), origin)
            case ("ceil", "f", []):
                return self.negative(self.call("floor", self.negative(x)))
            case ("fabs", "f", []):
                return self._signed(self._do("AND", dtype, x, Value(self._magnitudes(dtype), dtype)), x)
            case ("copysign", "f", [other]):
                return self._signed(self._do("OR", dtype, self.call("fabs", x), self._sign(other)), x)
            case ("signbit", "f", []):
                return self.cast(Value(self._sign(x).number, INT64), BOOL)
            case ("isnan", "f", []):
                return self.compare("!=", x, x)
            case ("isinf" | "isfinite", "f", []):
                sign = "==" if name == "isinf" else "<"
                return self.compare(sign, self.call("fabs", x), self.constant(np.inf, dtype))
        raise NotInterpretedError

    def _check(self, dtype: DType) -> None:
        if dtype.kind not in "biu" and dtype not in self._reals:
            raise NotInterpretedError

    def _do(self, operation: str, dtype: DType, *reads: Value) -> Value:
        return Value(self.program.do(operation, *[x.number for x in reads]), dtype)

    def _noted(self, x: Value, origin: Origin) -> Value:
        self._origins[x] = origin
        return x

    def _signed(self, result: Value, x: Value) -> Value:
        """`result` is `x` with another sign."""
        return self._noted(result, nans.of_new_sign(self._origins[x], self._profile.gpu))

    def _magnitudes(self, dtype: DType) -> int:
        return self.program.constant(256**dtype.itemsize // 2 - 1)

    def _sign(self, x: Value) -> Value:
        if self._origins[x] & (Origin.COMPUTED | Origin.UNSURE):  # a compiler takes a square for positive
            raise NotInterpretedError
        return self._do("AND", x.dtype, x, self.constant(-0.0, x.dtype))

    def _wrapped(self, number: int, dtype: DType) -> Value:
        program, spare = self.program, 64 - 8 * dtype.itemsize
        if spare and dtype.kind == "i":
            number = program.do("EXTEND", number, program.constant(spare))
        elif spare:
            number = program.do("AND", number, program.constant(256**dtype.itemsize - 1))
        return Value(number, dtype)

    def _as_real(self, x: Value, dtype: DType) -> Value:
        """A uint64 with its top bit is halved first. Its lowest bit stays, so that it rounds the same way."""
        operation = f"{_prefix(dtype)}FROM_INTEGER"
        plain = self._do(operation, dtype, x)
        if x.dtype != UINT64:
            return plain
        one = self.constant(1, UINT64)
        half = self._do(
            operation, dtype, self.combine("|", self.combine(">>", x, one), self.combine("&", x, one))
        )
        is_high = self.compare("<", Value(x.number, INT64), self.constant(0, INT64))
        return self.select(is_high, self.combine("+", half, half), plain)

    def _truncated(self, x: Value, dtype: DType) -> Value:
        """TRUNCATED or WHOLE of kernels/elements.h."""
        if dtype.kind == "u" and dtype.itemsize >= 4:
            turn, half = self.constant(2.0**64, x.dtype), self.constant(2.0**63, x.dtype)
            x = self.select(self.call("isnan", x), self.constant(0, x.dtype), x)
            lower = self.select(self.compare(">=", x, half), self.combine("-", x, turn), x)
            return self._truncated(
                self.select(self.compare(">=", x, turn), self.constant(-1, x.dtype), lower), INT64
            )
        result, limit = (INT64, 2.0**63) if dtype.itemsize == 8 else (INT32, 2.0**31)
        fits = self.compare("<", self.call("fabs", x), self.constant(limit, x.dtype))
        return self._do(
            f"{_prefix(x.dtype)}TO_INTEGER", result, self.select(fits, x, self.constant(-limit, x.dtype))
        )


def _prefix(dtype: DType) -> str:
    return f"F{dtype.itemsize}_" if dtype.kind == "f" else ""
