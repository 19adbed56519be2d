"""The ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.testing.differences import Verdict, equal, unfit, within
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, widened

# The errors that section 7.4 of the OpenCL 1.2 specification allows.
ULPS: dict[str, float] = {
    "arccos": 4, "arccosh": 4, "arcsin": 4, "arcsinh": 4, "arctan": 5, "arctan2": 6, "arctanh": 5, "cbrt": 2,
    "cos": 4, "cosh": 4, "exp": 3, "exp2": 3, "expm1": 3, "float_power": 16, "hypot": 4, "log": 3, "log10": 3,
    "log1p": 2, "log2": 3, "power": 16, "sin": 4, "sinh": 4, "tan": 5, "tanh": 5,
    # A rounded constant and a product.
    "deg2rad": 2, "degrees": 2, "rad2deg": 2, "radians": 2,
    # exp, log1p, and the roundings of three more steps, in ulps of the larger term.
    "logaddexp": 7, "logaddexp2": 7,
    # exp twice, a sum and a quotient. A difference and a quotient, which log1p magnifies twofold, and itself.
    "expit": 9, "logit": 9,
    # The specification leaves lgamma open, and it is held to the same as the other two.
    "erf": 16, "erfc": 16, "gammaln": 16,
}  # fmt: skip
# For float32 on a device that cannot round these correctly.
LOOSE_ULPS = {"divide": 2.5, "floor_divide": 2.5, "divmod": 2.5, "reciprocal": 2.5, "sqrt": 3}
# A complex function chains at most three real ones. Its error is measured against the larger part.
COMPLEX_ULPS = 16
EXACT_ON_COMPLEX = {"add", "subtract", "negative", "positive", "conjugate", "rint"}
IN_DOUBLES = {"erf", "erfc", "gammaln"}  # SciPy has no wider loop
EXTREMES = {"maximum", "minimum", "fmax", "fmin"}
NUMPYS_ULPS = 4 * bool(np.finfo(np.longdouble).eps == np.finfo(float).eps)  # where it has nothing wider


def judge(outcome: Outcome) -> list[Verdict]:
    named, name = outcome.named, outcome.name.removesuffix(".outer")
    ufunc: Any = outcome.reference if isinstance(outcome.reference, np.ufunc) else getattr(np, name)
    inputs = named.get("args")
    if inputs is None:
        left, right = np.asarray(named["a"]), np.asarray(named["b"])
        inputs = left[(..., *[None] * right.ndim)], right
    options = {key: named[key] for key in ("dtype", "signature", "casting") if named.get(key) is not None}
    where, out = np.asarray(named.get("where", True), np.bool_), named.get("out")
    outs = out if isinstance(out, tuple) else (out,)
    own = ufunc(*inputs, out=(None,) * ufunc.nout, where=where, **options)  # in the loop's dtypes
    verdicts = []
    for k, (found, expected) in enumerate(zip(outcome.found, outcome.expected, strict=True)):
        result = np.asarray(own[k] if ufunc.nout > 1 else own)
        verdict = _judged(ufunc, k, inputs, result, found, expected, outcome.rounds_correctly)
        kept = k < len(outs) and isinstance(outs[k], np.ndarray)
        wrong = np.where(where, verdict.wrong, kept and equal(found, expected, signed_zeros=True).wrong)
        verdicts.append(verdict._replace(wrong=wrong, expected=np.where(where, verdict.expected, expected)))
    return verdicts


def _judged(
    ufunc: np.ufunc, k: int, inputs: tuple[Any, ...], result: NDArray[Any], found: NDArray[Any],
    expected: NDArray[Any], rounds_correctly: bool,
) -> Verdict:  # fmt: skip
    """Result k, which is right if it is NumPy's, or as near the true value as OpenCL promises."""
    name, loop = ufunc.__name__, result.dtype
    same = equal(found, expected, signed_zeros=name not in EXTREMES and name != "nextafter")
    same = same.excusing(unfit(result, found.dtype))
    if name == "absolute" and np.iscomplexobj(inputs[0]):
        loop = np.promote_types(loop, np.complex64)
    if name == "reciprocal" and loop.kind in "iu":  # NumPy casts 1 / 0.0 to an integer
        return same.excusing(np.equal(inputs[0], 0))
    ulps = ulps_of(name, loop, rounds_correctly)
    if not ulps or not same.wrong.any():
        return same

    wide = [widened(np.asarray(x).astype(loop)) for x in inputs]
    if name in IN_DOUBLES:
        wide = [x.astype(np.complex128 if loop.kind == "c" else np.float64) for x in wide]
    exact = ufunc(*wide)[k] if ufunc.nout > 1 else ufunc(*wide)
    if name == "gammaln":  # SciPy takes the reciprocal of a subnormal, which overflows
        exact = np.where(abs(wide[0]) < np.finfo(float).tiny, -np.log(abs(wide[0])), exact)
    size, is_double = error_scale(name, wide, exact, loop), arithmetic(loop).bits == 64
    error = (ulps + NUMPYS_ULPS * is_double) * epsilon(loop) * size
    if found.dtype != result.dtype:
        error = error + float(np.finfo(loop).eps) * size + float(np.finfo(loop).smallest_subnormal)
    if loop.kind == "c":  # formulas differ in what they make of an infinite part
        finite = np.isfinite(result) & np.isfinite(np.broadcast_arrays(*wide)).all(axis=0)
        error = np.where(finite, error, np.inf)
    return within(found, exact, error).excusing(~same.wrong)


def error_scale(name: str, inputs: list[NDArray[Any]], exact: Any, loop: DType) -> NDArray[Any]:
    """The size in whose last place an error is counted."""
    size, tiny = magnitudes(exact), float(arithmetic(loop).tiny)
    if name.startswith("logaddexp"):  # its terms may cancel
        size = np.fmax(size, magnitudes(np.fmax(*inputs)))
    if name == "gammaln":  # so may those of the reflection formula, and in SciPy's doubles those near 1 and 2
        x = inputs[0]
        size = size + (x < -2) * magnitudes(x * np.log(abs(x))) + (x < 3) * (loop == np.float64)
    if name == "erfc" and loop == np.float64:  # SciPy's exp magnifies a square's rounding
        size = size * (1 + np.clip(inputs[0], 0, 30) ** 2 / ULPS[name])
        tiny /= epsilon(loop) * ULPS[name]  # and it gives 0 for a subnormal
    if loop.kind == "c" and name in ("power", "float_power", "exp2"):  # exp magnifies its argument's rounding
        size = size * (1 + magnitudes(inputs[-1] * np.log(2 if name == "exp2" else inputs[0])))
    return np.asarray(np.fmax(size, tiny))


def ulps_of(name: str, loop: DType, rounds_correctly: bool) -> float:
    if loop.kind == "c":
        return 0 if name in EXACT_ON_COMPLEX | EXTREMES else COMPLEX_ULPS
    if loop.kind != "f":
        return 0
    return ULPS.get(name, 0 if rounds_correctly or loop.itemsize == 8 else LOOSE_ULPS.get(name, 0))
