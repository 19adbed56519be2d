"""Fourier transforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from clarray_ops.arguments.common import check_out, shape_of
from clarray_ops.arguments.fourier import NORMS, check_axes, check_axis, check_norm, check_transforms
from clarray_ops.core.elements import FLOAT16
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data, Operand, Out, operand, output
from clarray_ops.dispatch.views import as_ours
from clarray_ops.hints import Result
from clarray_ops.ops import ufuncs as u
from clarray_ops.ops.universal import Steps
from clarray_ops.primitives.fourier import Fourier

Lengths: TypeAlias = Sequence[int] | None


@operation
def fft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.fft`.

    >>> np.fft.fft(clo.asarray([1, 0, -1, 0], "float32")).real
    Array([0., 2., 0., 2.], dtype=float32)
    """
    return _along_one("fft", a, n, axis, norm, out)


@operation
def ifft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.ifft`."""
    return _along_one("ifft", a, n, axis, norm, out, inverse=True)


@operation
def rfft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.rfft`."""
    return _along_one("rfft", a, n, axis, norm, out, real=True)


@operation
def irfft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.irfft`. Give `n` if the signal's length may be odd."""
    return _along_one("irfft", a, n, axis, norm, out, inverse=True, real=True)


@operation
def fft2(
    a: Data, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.fft2`."""
    return _along_several("fft2", a, s, axes, norm, out)


@operation
def ifft2(
    a: Data, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.ifft2`."""
    return _along_several("ifft2", a, s, axes, norm, out, inverse=True)


@operation
def rfft2(
    a: Data, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.rfft2`."""
    return _along_several("rfft2", a, s, axes, norm, out, real=True)


@operation
def irfft2(
    a: Data, s: Lengths = None, axes: Lengths = (-2, -1), norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.irfft2`."""
    return _along_several("irfft2", a, s, axes, norm, out, inverse=True, real=True)


@operation
def fftn(
    a: Data, s: Lengths = None, axes: Lengths = None, norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.fftn`."""
    return _along_several("fftn", a, s, axes, norm, out)


@operation
def ifftn(
    a: Data, s: Lengths = None, axes: Lengths = None, norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.ifftn`."""
    return _along_several("ifftn", a, s, axes, norm, out, inverse=True)


@operation
def rfftn(
    a: Data, s: Lengths = None, axes: Lengths = None, norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.rfftn`."""
    return _along_several("rfftn", a, s, axes, norm, out, real=True)


@operation
def irfftn(
    a: Data, s: Lengths = None, axes: Lengths = None, norm: str | None = None, out: Out = None
) -> Result:
    """`numpy.fft.irfftn`. Give `s` if the signal's last length may be odd."""
    return _along_several("irfftn", a, s, axes, norm, out, inverse=True, real=True)


@operation
def hfft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.hfft`."""
    data, opposite = operand("hfft", a), _opposite("hfft", norm)
    mirrored = u.conjugate(data) if data.dtype.kind == "c" else data
    return _along_one("hfft", mirrored, n, axis, opposite, out, inverse=True, real=True)


@operation
def ihfft(a: Data, n: int | None = None, axis: int = -1, norm: str | None = None, out: Out = None) -> Result:
    """`numpy.fft.ihfft`."""
    return _along_one("ihfft", a, n, axis, _opposite("ihfft", norm), out, real=True, conjugated=True)


def _opposite(name: str, norm: Any) -> str:
    return NORMS[-1 - NORMS.index(check_norm(name, norm))]


def _along_one(
    name: str, a: Data, n: Any, axis: Any, norm: Any, out: Out, *, inverse: bool = False, real: bool = False,
    conjugated: bool = False,
) -> Any:  # fmt: skip
    data = operand(name, a)
    axes = check_axis(name, data, on_host(name, n), axis, real and inverse)
    return _transformed(name, data, axes, norm, out, inverse, real, conjugated)


def _along_several(
    name: str, a: Data, s: Any, axes: Any, norm: Any, out: Out, *, inverse: bool = False, real: bool = False
) -> Any:
    data = operand(name, a)
    chosen = check_axes(name, data, on_host(name, s), on_host(name, axes), real and inverse)
    return _transformed(name, data, chosen, norm, out, inverse, real)


def _transformed(
    name: str, data: Operand, axes: Sequence[tuple[int, int]], norm: Any, out: Out, inverse: bool, real: bool,
    conjugated: bool = False,
) -> Any:  # fmt: skip
    target = output(name, out)
    requests, factor = check_transforms(name, data, axes, check_norm(name, norm), inverse=inverse, real=real)
    if not requests and target is None:
        return as_ours(data)
    last: Any = requests[-1] if requests else data
    keeps_half = real and inverse and len(axes) == 1 and data.dtype == FLOAT16  # as in NumPy
    dtype = FLOAT16 if keeps_half else last.dtype
    check_out(name, target, shape_of(last), dtype)
    is_final = factor == 1 and not (conjugated or keeps_half)
    for request in requests:
        data = bind(Fourier(request, "like"), data, out=target if is_final and request is last else None)
    if requests and is_final:
        return data

    steps = Steps(name)
    term = steps.term(data)
    term = steps(u.conjugate, term) if conjugated else term
    term = term if factor == 1 else steps(u.multiply, term, factor)
    return steps.run(term.cast(dtype), target)
