"""The ufuncs, one row each. NumPy chooses the loop; a row spells that loop in OpenCL C.

>>> clo.hypot(clo.asarray([3, 5]), [4, 12])
Array([ 5., 13.])
"""

import numpy as np

from clarray_ops.arguments.spellings import ADD, MULTIPLY, SQRT, SUBTRACT
from clarray_ops.core.formulas import HYPOT
from clarray_ops.ops.loops import SQUARE
from clarray_ops.ops.universal import PairUfunc, Ufunc

_PI = "3.14159265358979323846"
_NEGATED = "convert_T(-convert_U(a))"
# Division by 0, and of the lowest integer by -1, is undefined, so such lanes divide by 1.
_UNSIGNED = "(b == (T)0 ? (T)1 : b)"
_SIGNED = "(b == (T)0 || b == (T)-1 ? (T)1 : b)"
_ROUNDED_UP = f"(a % {_SIGNED} != (T)0 && (a ^ b) < (T)0)"  # C's quotient is one more than Python's
_QUOTIENT = {
    "i": f"b == (T)0 ? b : b == (T)-1 ? {_NEGATED} : a / {_SIGNED} - ({_ROUNDED_UP} ? (T)1 : (T)0)",
    "u": f"b == (T)0 ? b : a / {_UNSIGNED}",
    "f": "real_floor_divide(a, b)",
}
_REMAINDER = {
    "i": f"a % {_SIGNED} + ({_ROUNDED_UP} ? b : (T)0)",
    "u": f"a % {_UNSIGNED}",
    "f": "real_remainder(a, b)",
}
_BEYOND = "(VEC(int, n))4096"  # every exponent. Oclgrind misreads scalar limits of an integer vector.
_TRUNCATED = "copysign(floor(fabs(a)), a)"  # a third of the time of trunc in Intel's CPU runtime
# The fields of a float, where a subnormal one is scaled first. The built-in frexp is very slow on CPUs.
_IS_USUAL, _FIELD = "isfinite(a) && a != (T)0", "as_I((T)INFINITY)"
_IS_TINY = f"(as_I(a) & {_FIELD}) == (I)0"
_NORMAL = f"as_I(({_IS_TINY} ? a * (T)0x1p64f : a))"
_FRACTION = f"as_T(({_NORMAL} & ({_FIELD} ^ (I)-1)) | as_I((T)0.5))"
_EXPONENT = (
    f"((({_NORMAL} & {_FIELD}) - as_I((T)0.5)) >> (I)(BITS == 64 ? 52 : 23)) - ({_IS_TINY} ? (I)64 : (I)0)"
)
_A, _B = "any(isnotequal(a, (T)0))", "any(isnotequal(b, (T)0))"  # whether a complex argument is true

# Arithmetic
add = Ufunc(np.add, **ADD)
subtract = Ufunc(np.subtract, **SUBTRACT)
multiply = Ufunc(np.multiply, **MULTIPLY)
divide = Ufunc(np.divide, f="a / b", c="complex_divide(a, b)")
floor_divide = Ufunc(np.floor_divide, **_QUOTIENT)
remainder = Ufunc(np.remainder, **_REMAINDER)
divmod = PairUfunc(np.divmod, identity=None, **{kind: (_QUOTIENT[kind], _REMAINDER[kind]) for kind in "iuf"})
fmod = Ufunc(np.fmod, i=f"a % {_SIGNED}", u=f"a % {_UNSIGNED}", f="real_fmod(a, b)")
negative = Ufunc(np.negative, iu=_NEGATED, fc="-a")
positive = Ufunc(np.positive, iufc="a")
absolute = Ufunc(np.absolute, bu="a", i="abs(a)", f="fabs(a)", c="complex_absolute(a)")
fabs = Ufunc(np.fabs, f="fabs(a)")
sign = Ufunc(
    np.sign,
    i="clamp(a, (T)-1, (T)1)",
    u="min(a, (T)1)",
    f="a > (T)0 ? (T)1 : a < (T)0 ? (T)-1 : a == (T)0 ? (T)0 : a",
    c="complex_sign(a)",
)
heaviside = Ufunc(np.heaviside, f="a > (T)0 ? (T)1 : a < (T)0 ? (T)0 : a == (T)0 ? b : a")
conjugate = Ufunc(np.conjugate, iuf="a", c="(T)(a.s0, -a.s1)")
reciprocal = Ufunc(
    np.reciprocal,
    i="a == (T)1 || a == (T)-1 ? a : a == (T)0 ? convert_T((U)(BITS >= 32) << (BITS - 1)) : (T)0",
    u="a == (T)1 ? a : (T)0",
    f="(T)1 / a",
    c="complex_reciprocal(a)",
)
square = Ufunc(np.square, **SQUARE, c="complex_square(a)")
gcd = Ufunc(np.gcd, iu="whole_gcd(a, b)", identity="0")
lcm = Ufunc(np.lcm, iu="whole_lcm(a, b)", identity="1")

# Powers and logarithms
power = Ufunc(np.power, iu="whole_power(a, b)", f="MENDED(pow)(a, b)", c="complex_power(a, b)")
float_power = Ufunc(np.float_power, f="MENDED(pow)(a, b)", c="complex_power(a, b)")
sqrt = Ufunc(np.sqrt, **SQRT)
cbrt = Ufunc(np.cbrt, f="cbrt(a)")
hypot = Ufunc(np.hypot, f=HYPOT, identity="0")
exp = Ufunc(np.exp, f="MENDED(exp)(a)", c="complex_exp(a)")
exp2 = Ufunc(np.exp2, f="exp2(a)", c="complex_exp2(a)")
expm1 = Ufunc(np.expm1, f="expm1(a)", c="complex_expm1(a)")
log = Ufunc(np.log, f="log(a)", c="complex_log(a)")
log2 = Ufunc(np.log2, f="log2(a)", c="complex_log2(a)")
log10 = Ufunc(np.log10, f="log10(a)", c="complex_log10(a)")
log1p = Ufunc(np.log1p, f="log1p(a)", c="complex_log1p(a)")
logaddexp = Ufunc(
    np.logaddexp, f="fmax(a, b) + log1p(exp(a == b ? (T)0 : -fabs(a - b)))", identity="-INFINITY"
)
logaddexp2 = Ufunc(
    np.logaddexp2,
    f="fmax(a, b) + (a == b ? (T)1 : 1.44269504088896340736 * log1p(exp2(-fabs(a - b))))",
    identity="-INFINITY",
)

# Trigonometry
sin = Ufunc(np.sin, f="MENDED(sin)(a)", c="complex_sin(a)")
cos = Ufunc(np.cos, f="MENDED(cos)(a)", c="complex_cos(a)")
tan = Ufunc(np.tan, f="MENDED(tan)(a)", c="complex_tan(a)")
arcsin = Ufunc(np.arcsin, f="asin(a)", c="complex_arcsin(a)")
arccos = Ufunc(np.arccos, f="acos(a)", c="complex_arccos(a)")
arctan = Ufunc(np.arctan, f="atan(a)", c="complex_arctan(a)")
arctan2 = Ufunc(np.arctan2, f="atan2(a, b)")
sinh = Ufunc(np.sinh, f="sinh(a)", c="complex_sinh(a)")
cosh = Ufunc(np.cosh, f="cosh(a)", c="complex_cosh(a)")
tanh = Ufunc(np.tanh, f="tanh(a)", c="complex_tanh(a)")
arcsinh = Ufunc(np.arcsinh, f="asinh(a)", c="complex_arcsinh(a)")
arccosh = Ufunc(np.arccosh, f="acosh(a)", c="complex_arccosh(a)")
arctanh = Ufunc(np.arctanh, f="atanh(a)", c="complex_arctanh(a)")
degrees = Ufunc(np.degrees, f=f"a * (180.0 / {_PI})")
rad2deg = Ufunc(np.rad2deg, f=f"a * (180.0 / {_PI})")
radians = Ufunc(np.radians, f=f"a * ({_PI} / 180.0)")
deg2rad = Ufunc(np.deg2rad, f=f"a * ({_PI} / 180.0)")

# Rounding, and the parts of a float
floor = Ufunc(np.floor, biu="a", f="floor(a)")
ceil = Ufunc(np.ceil, biu="a", f="ceil(a)")
trunc = Ufunc(np.trunc, biu="a", f=_TRUNCATED)
rint = Ufunc(np.rint, fc="rint(a)")
modf = PairUfunc(np.modf, f=(f"copysign(isinf(a) ? (T)0 : a - {_TRUNCATED}, a)", _TRUNCATED))
frexp = PairUfunc(np.frexp, f=(f"{_IS_USUAL} ? {_FRACTION} : a", f"{_IS_USUAL} ? {_EXPONENT} : (I)0"))
ldexp = Ufunc(np.ldexp, f=f"MENDED(ldexp)(a, clamp(TO_SATURATED(int, n, b), -{_BEYOND}, {_BEYOND}))")
copysign = Ufunc(np.copysign, f="copysign(a, b)")
signbit = Ufunc(np.signbit, f="signbit(a)")
nextafter = Ufunc(np.nextafter, e="real_next_half(a, b)", f="nextafter(a, b)")
spacing = Ufunc(
    np.spacing,
    e="isinf(a) ? NAN : real_next_half(a, INFINITY) - a",
    f="isnan(a) ? a : as_T(as_I(a + (T)0) + (I)1) - a",
)
isfinite = Ufunc(np.isfinite, biu="a == a", f="isfinite(a)", c="all(isfinite(a))")
isinf = Ufunc(np.isinf, biu="a != a", f="isinf(a)", c="any(isinf(a))")
isnan = Ufunc(np.isnan, biu="a != a", f="isnan(a)", c="any(isnan(a))")

# Order
equal = Ufunc(np.equal, biuf="a == b", c="all(isequal(a, b))")
not_equal = Ufunc(np.not_equal, biuf="a != b", c="any(isnotequal(a, b))")
less = Ufunc(np.less, biuf="a < b", c="complex_less(a, b)")
less_equal = Ufunc(np.less_equal, biuf="a <= b", c="complex_less_equal(a, b)")
greater = Ufunc(np.greater, biuf="a > b", c="complex_less(b, a)")
greater_equal = Ufunc(np.greater_equal, biuf="a >= b", c="complex_less_equal(b, a)")
maximum = Ufunc(np.maximum, biu="max(a, b)", f="a > b || isnan(a) ? a : b", c="complex_maximum(a, b)")
minimum = Ufunc(np.minimum, biu="min(a, b)", f="a < b || isnan(a) ? a : b", c="complex_minimum(a, b)")
fmax = Ufunc(np.fmax, biu="max(a, b)", f="a > b || isnan(b) ? a : b", c="complex_fmax(a, b)")
fmin = Ufunc(np.fmin, biu="min(a, b)", f="a < b || isnan(b) ? a : b", c="complex_fmin(a, b)")

# Logic and bits
logical_and = Ufunc(np.logical_and, biuf="a != (T)0 && b != (T)0", c=f"{_A} && {_B}")
logical_or = Ufunc(np.logical_or, biuf="a != (T)0 || b != (T)0", c=f"{_A} || {_B}")
logical_xor = Ufunc(np.logical_xor, biuf="(a != (T)0) != (b != (T)0)", c=f"{_A} != {_B}", identity="0")
logical_not = Ufunc(np.logical_not, biuf="a == (T)0", c=f"!{_A}")
bitwise_and = Ufunc(np.bitwise_and, biu="a & b", identity="-1")
bitwise_or = Ufunc(np.bitwise_or, biu="a | b", identity="0")
bitwise_xor = Ufunc(np.bitwise_xor, biu="a ^ b", identity="0")
invert = Ufunc(np.invert, b="a == (T)0", iu="~a")
left_shift = Ufunc(np.left_shift, iu="convert_U(b) < (U)BITS ? convert_U(a) << convert_U(b) : (U)0")
right_shift = Ufunc(
    np.right_shift,
    i="a >> convert_T(min(convert_U(b), (U)(BITS - 1)))",
    u="b < (T)BITS ? a >> b : (T)0",
)
bitwise_count = Ufunc(np.bitwise_count, i="popcount(abs(a))", u="popcount(a)")

# NumPy's other names for them
abs, conj, mod, pow, true_divide = absolute, conjugate, remainder, power, divide
acos, acosh, asin, asinh, atan, atan2, atanh = arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh
bitwise_invert = bitwise_not = invert
bitwise_left_shift, bitwise_right_shift = left_shift, right_shift
