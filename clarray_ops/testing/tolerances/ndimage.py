"""`ndimage`: the reference's steps are made again, and each carries a bound for the device's values."""

from __future__ import annotations

import functools
import inspect
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.components import Selection
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.host import host_array
from clarray_ops.arguments.ndimage.steps import OPERANDS, Repeated, Step, evaluate, norm, total
from clarray_ops.arguments.resampling import Resampling
from clarray_ops.arguments.stencils import BINARY, Stencil, is_narrow
from clarray_ops.arguments.warps import Warp
from clarray_ops.reference import components, resampling, stencils, warps
from clarray_ops.reference.ndimage import callback_steps, repeat
from clarray_ops.testing.differences import Verdict
from clarray_ops.testing.tolerances import distances, exact, measurements
from clarray_ops.testing.tolerances.bounds import Bounded, of_formula
from clarray_ops.testing.tolerances.common import Outcome, arithmetic, epsilon, magnitudes, unless_overflowing

_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)
# A coordinate's error in elements, 2e-5 in float32: a warp counts up to 256 from a point it has precisely.
_COORDINATE_EPSILONS = 168
_OF_DERIVATIVES = {"ndimage.generic_laplace": total, "ndimage.generic_gradient_magnitude": norm}


def judge(outcome: Outcome) -> list[Verdict]:
    is_recipe = inspect.unwrap(outcome.reference).__module__.startswith("clarray_ops.arguments.")
    if not is_recipe and outcome.name not in _OF_DERIVATIVES:
        return (distances.RULES | measurements.RULES).get(outcome.name, exact.same_values)(outcome)
    (found,), (expected,) = outcome.found, outcome.expected
    if not found.size:
        return [Bounded.exactly(expected).verdict(found)]
    bounded = evaluate(_steps(outcome), functools.partial(_apply, outcome), _repeat)
    return [bounded._replace(value=expected).verdict(found)]


def _steps(outcome: Outcome) -> Step:
    """What a callback gives counts as exact."""
    call = inspect.signature(outcome.reference).bind(**outcome.named)
    call.apply_defaults()
    given = call.arguments
    given |= {
        key: host_array(outcome.name, x) for key, x in given.items() if key in OPERANDS and x is not None
    }
    if outcome.name not in _OF_DERIVATIVES:
        return inspect.unwrap(outcome.reference)(*call.args, **call.kwargs)  # type: ignore[no-any-return]
    data, function, output, mode, cval, extras, keywords, axes = given.values()
    combine = _OF_DERIVATIVES[outcome.name]
    return callback_steps(combine, data, function, output, mode, axes, (cval, *extras), keywords)


def _apply(outcome: Outcome, request: Any, inputs: list[Any]) -> Bounded:
    operands = [x if isinstance(x, Bounded) else Bounded.exactly(x) for x in inputs]
    if isinstance(request, Formula):
        return of_formula(request, operands, outcome.rounds_correctly)
    if isinstance(request, Selection):
        return Bounded.exactly(components.compute(request, *[x.value for x in operands]))
    if isinstance(request, Resampling):
        return _zoomed(request, outcome.has_float64, operands[0].unwrapped())
    x, others = operands[0].unwrapped(), [one.value for one in operands[1:]]
    is_single = isinstance(request, Stencil) and request.single and not outcome.has_float64
    work = _work(_SINGLE if is_single else x.value.dtype, request.dtype, outcome.has_float64)
    if isinstance(request, Warp):
        return _warped(request, work, x, *others)
    if request.kind in BINARY:
        return Bounded.exactly(stencils.compute(request, x.value, *others))
    if request.kind in ("weighted", "mean"):
        return _summed(request, work, x, *others)
    return _chosen(request, x, *others)


def _repeat(node: Repeated, inputs: list[Any]) -> Bounded:
    return Bounded.exactly(repeat(node, [x.value if isinstance(x, Bounded) else x for x in inputs]))


def _work(data: DType, result: DType, has_float64: bool) -> DType:
    fits = is_narrow(result) or not (has_float64 or result == _DOUBLE)
    return _SINGLE if fits and is_narrow(data) else _DOUBLE


def _is_whole(*arrays: Any) -> bool:
    return all((np.asarray(x, float) % 1 == 0).all() for x in arrays)


def _summed(request: Stencil, work: DType, x: Bounded, weights: NDArray[Any] | None = None) -> Bounded:
    """Each weight, product and addition is rounded. Before a cast, a sum is nudged by its likely error."""
    value, terms = stencils.compute(request, x.value, weights), math.prod(request.sizes)
    absolute = None if weights is None else magnitudes(weights)

    def summed(a: NDArray[Any], by: NDArray[Any] | None, cval: float = 0) -> NDArray[Any]:
        return stencils.compute(request._replace(dtype=_DOUBLE, cval=cval), a, by)

    cval = float(magnitudes(request.cval))
    sizes = summed(magnitudes(x.value) + x.reach, absolute, cval)
    is_long = stencils.is_beyond_floats(x.value) and value.dtype.kind != "f"
    unit = epsilon(work) ** 2 if is_long else epsilon(work)  # such sums are compensated
    error = (terms + 2 + math.sqrt(terms)) * (unit * sizes + float(arithmetic(work).tiny))
    if x.value.dtype.kind != "f" and _is_whole(request.cval):
        if weights is None and value.dtype.kind != "f" and x.is_exact:
            return Bounded.exactly(value)
        if request.exact or (weights is not None and _is_whole(weights)):
            error = np.where(sizes * unit <= 2, 0, error)
    largest = np.maximum(sizes, max(cval, 0 if absolute is None else absolute.max()))
    error = unless_overflowing(error + summed(x.error, absolute), largest, work)
    shift = summed(x.shift, weights)
    if is_long:
        reach = (np.abs(shift) + error) * (1 + terms * epsilon(_DOUBLE))  # which is a rounded sum itself
        return Bounded(value, np.zeros(value.shape), np.ceil(reach))
    return Bounded.cast(value, summed(x.value, weights, request.cval) + shift, error)


def _chosen(request: Stencil, x: Bounded, structure: NDArray[Any] | None = None) -> Bounded:
    """A rank moves no further than the elements of its window. A structure is rounded, and so is its sum."""
    value, data = stencils.compute(request, x.value, structure), x.value.dtype
    is_long = data.kind in "iu" and data.itemsize == 8  # which take a structure as integers
    if x.is_exact and (structure is None or is_long) and (data.kind != "f" or value.dtype.kind == "f"):
        return Bounded.exactly(value)
    greatest = request._replace(dtype=_DOUBLE, kind="maximum", cval=0)
    error = stencils.compute(greatest, x.reach)
    if structure is not None:
        work = _SINGLE if is_narrow(data) else _DOUBLE
        sizes = stencils.compute(greatest._replace(cval=float(magnitudes(request.cval))), magnitudes(x.value))
        rounding = epsilon(work) * (sizes + magnitudes(structure).max())
        if data.kind == "f":
            is_exact = value.dtype == work and np.array_equal(structure.astype(work), structure)
        else:  # the cast drops a fraction that no rounding takes to a whole number
            fractions = np.abs(structure - np.rint(structure.astype(float)))
            is_exact = not fractions[
                fractions <= (np.inf if value.dtype.kind == "f" else rounding.max())
            ].any()
        error = error if is_exact else unless_overflowing(error + rounding, rounding / epsilon(work), work)
    exact = stencils.compute(request._replace(dtype=_DOUBLE), x.value, structure)
    return Bounded.cast(value, exact, error)


def _zoomed(request: Resampling, has_float64: bool, x: Bounded) -> Bounded:
    """As in a warp, the weights are positive and add up to 1; but they come from exact coordinates."""
    work, cval = _work(x.value.dtype, request.dtype, has_float64), np.frombuffer(request.cval, float)[0]
    wide = request._replace(dtype=_DOUBLE, stages=(request.stages[0]._replace(dtype=_DOUBLE),))

    def zoomed(a: NDArray[Any], border: float) -> NDArray[Any]:
        return resampling.compute(wide._replace(cval=np.complex128(border).tobytes()), a)

    sizes, roundings = zoomed(magnitudes(x.value) + x.reach, abs(cval)), 8 * len(request.samplings)
    error = unless_overflowing(
        roundings * (epsilon(work) * sizes + float(arithmetic(work).tiny)), sizes, work
    )
    value = resampling.compute(request, x.value)
    return Bounded.cast(value, zoomed(x.value, cval), error + zoomed(x.reach, 0), saturates=True)


def _warped(request: Warp, work: DType, x: Bounded, *maps: NDArray[Any]) -> Bounded:
    """A spline's weights are positive and add up to 1. Its slope along an axis is at most the range."""
    value = warps.compute(request, x.value, *maps)
    if request.order == 0 or not x.value.size:
        return Bounded.exactly(value)
    seen = np.append(x.value, [float(request.cval)] * (request.mode == "grid-constant")).astype(float)
    seen = seen[np.isfinite(seen)] if np.isfinite(seen).any() else np.zeros(1)
    largest, spread, rank = np.abs(seen).max(), np.ptp(seen), len(request.axes)
    is_long = stencils.is_beyond_floats(x.value) and value.dtype.kind != "f"
    roundings = (request.order + 1) ** rank + 4 * request.order * rank  # of the sum, and of a tap's weight
    off = _COORDINATE_EPSILONS * epsilon(work)
    if maps[1:]:  # an affine map is summed in float64
        farthest = magnitudes(maps[0]).sum() * max(request.shape) + magnitudes(maps[1]).max()
        off += (len(request.shape) + 1) * epsilon(_DOUBLE) * farthest
    # Integers beyond 2^40 are interpolated as their differences from one of them.
    size = spread + 2**40 if is_long else largest
    error = roundings * (epsilon(work) * size + float(arithmetic(work).tiny)) + rank * off * spread
    error = unless_overflowing(error, largest, work) + warps.compute(
        request._replace(dtype=_DOUBLE, cval=0), x.reach, *maps
    )
    if is_long:
        return Bounded(value, np.zeros(value.shape), np.ceil(error))
    exact = warps.compute(request._replace(dtype=_DOUBLE), x.value, *maps)
    return Bounded.cast(value, exact, error, saturates=True)
