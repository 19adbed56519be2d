"""Images at the points of matrices or grids, tap by tap in float64."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.vision.warps import FARTHEST, Remapping

Points: TypeAlias = list[NDArray[np.float64]]  # x, y and any z

SINGULAR = 2.0**-40  # a determinant this small beside its terms is only their rounding
SLACK = 2.0**-36  # a point this close to an element, or to a tie, is on it
CUBIC_A = -0.75


class Tap(NamedTuple):
    element: NDArray[np.int64]  # -1 for the constant
    weight: NDArray[np.float64]


def compute(request: Remapping, images: NDArray[Any], maps: NDArray[Any]) -> NDArray[Any]:
    result = np.empty(request.shape, request.dtype)
    with np.errstate(all="ignore"):
        for target, image, map in by_image(request, result, images, maps):
            target[...] = sampled(request, image, points_of(request, map, image, target.shape[1:]))
    return result


def by_image(request: Remapping, result: NDArray[Any], images: NDArray[Any], maps: NDArray[Any]) -> Any:
    """Each image of the result and of the input, as (channels, ..., width), and their matrix or grid."""
    if not result.size:
        return []
    order = f"NC{request.space[::-1]}"
    targets, sources = (in_order(x, request.letters_of(x.ndim), order) for x in (result, images))
    maps = maps if "N" in request.letters_of(maps.ndim, is_map=True) else maps[None]
    return [(target, sources[k % len(sources)], maps[k % len(maps)]) for k, target in enumerate(targets)]


def in_order(x: NDArray[Any], letters: str, order: str) -> NDArray[Any]:
    """A view, with a new axis for each letter that it lacks."""
    letters += "".join(set(order) - set(letters))
    return x[(..., *[None] * (len(letters) - x.ndim))].transpose([letters.index(k) for k in order])


def points_of(request: Remapping, map: NDArray[Any], image: NDArray[Any], shape: Any) -> Points:
    if not request.rows:
        real = request.real_dtype(image.dtype)
        return [_scaled(request, map[..., k].astype(real), n) for k, n in enumerate(image.shape[:0:-1])]
    y, x = np.ogrid[: shape[0], : shape[1]]
    *sums, w = [row[2] + row[0] * x + row[1] * y for row in backward(request, map)]
    points, unit = [one / w for one in sums], 2 if request.method == "nearest" else 1
    return [np.where(abs(p - np.rint(p * unit) / unit) <= SLACK, np.rint(p * unit) / unit, p) for p in points]


def backward(request: Remapping, matrix: NDArray[Any]) -> NDArray[np.float64]:
    """The 3x3 matrix from the result to the input, times any factor; NaN if there is none."""
    m = np.vstack([matrix.astype(np.float64), (0, 0, 1)])[:3]
    if not np.isfinite(m).all():
        return np.full((3, 3), np.nan)
    m = np.ldexp(m, -np.frexp(abs(m).max())[1]) if request.rows == 3 else m
    if request.inverse:
        return m
    adjugate = np.cross(m[[1, 2, 0]], m[[2, 0, 1]]).T
    terms = abs(m[2] * m[0, [1, 2, 0]] * m[1, [2, 0, 1]]).sum()
    return adjugate if abs(m[2] @ adjugate[:, 2]) > SINGULAR * terms else np.full((3, 3), np.nan)


def _scaled(request: Remapping, given: NDArray[Any], n: int) -> NDArray[np.float64]:
    """A grid's coordinates in pixels, with the two roundings that they have in its dtype."""
    half = given.dtype.type((n - request.align_corners) / 2)
    exact = (given + 1).astype(np.longdouble) * half - (0 if request.align_corners else 0.5)
    places = exact.astype(given.dtype).astype(np.float64)
    return np.asarray(np.clip(places, -2, n + 1) if request.mode == "edge" else places)


def sampled(request: Remapping, image: NDArray[Any], points: Points) -> NDArray[Any]:
    """The channels of that image at those points, rounded to the request's dtype."""
    lost = ~np.all([abs(p) < FARTHEST for p in points], axis=0)
    axes = [_taps(request, np.where(lost, 0, p), n) for p, n in zip(points, image.shape[:0:-1], strict=True)]
    for taps in axes:
        lost |= np.all([tap.element < 0 for tap in taps], axis=0)
    cvals = request.cvals.reshape(-1, *[1] * len(points))
    if request.method == "nearest":
        found = rounded(image[_channels([taps[0].element for taps in axes[::-1]])], request.dtype)
    elif image.dtype == request.dtype and image.dtype.kind in "iu" and image.itemsize == 8:
        found = _wide_integers(image, axes, cvals)
    else:
        found = rounded(
            _sum(axes, lambda at, inside: np.where(inside, image[_channels(at)], cvals)), request.dtype
        )
    return np.where(lost, fills_of(request).reshape(cvals.shape), found)


def fills_of(request: Remapping) -> NDArray[Any]:
    """Each channel's constant as a result."""
    fills = rounded(request.cvals, request.dtype)
    if request.dtype.kind in "iu":
        limits, pairs = np.iinfo(request.dtype), request.cval_pairs
        for k in np.flatnonzero(pairs[:, 1]):
            fills[k] = min(max(sum(map(int, pairs[k])), limits.min), limits.max)
    return fills


def rounded(x: NDArray[Any], dtype: DType) -> NDArray[Any]:
    """Half to even, and saturated. A NaN gives the integer 0."""
    with np.errstate(all="ignore"):
        if dtype.kind not in "iu" or np.can_cast(x.dtype, dtype):
            return x.astype(dtype)
        limits = np.iinfo(dtype)
        x = np.rint(np.nan_to_num(x.astype(np.float64))) if x.dtype.kind == "f" else x
        low, high = dtype.type(limits.min), dtype.type(limits.max)
        return np.where(x <= limits.min, low, np.where(x >= limits.max, high, x.astype(dtype)))


def _channels(at: Any) -> Any:
    """The index of all channels at those places."""
    return slice(None), *at


def _taps(request: Remapping, points: NDArray[np.float64], n: int) -> list[Tap]:
    if request.method == "nearest":
        if not request.rows and request.mode == "symmetric":  # PyTorch mirrors a point before it rounds it
            points = np.clip(n - 0.5 - abs((points + 0.5) % (2 * n) - n), 0, n - 1)
        places = [np.floor(points + 0.5) if request.rows else np.rint(points)]
        weights = [np.ones_like(points)]
    else:
        places = [np.floor(points) + k for k in (range(2) if request.method == "linear" else range(-1, 3))]
        weights = [_weight(request.method, abs(points - place)) for place in places]
    if request.mode == "renormalize":
        kept = [weight * ((place >= 0) & (place < n)) for place, weight in zip(places, weights, strict=True)]
        total = sum(kept)
        weights = [np.where(total > 0, a / total, b) for a, b in zip(kept, weights, strict=True)]
    return [Tap(_seen(x.astype(np.int64), n, request.mode), w) for x, w in zip(places, weights, strict=True)]


def _weight(method: str, u: NDArray[np.float64]) -> NDArray[np.float64]:
    if method == "linear":
        return 1 - u
    return np.where(u < 1, (u - 1) * ((CUBIC_A + 2) * u * u - u - 1), CUBIC_A * (u - 1) * (u - 2) ** 2)


def _seen(places: NDArray[np.int64], n: int, mode: str) -> NDArray[np.int64]:
    if mode == "constant":
        return np.where((places >= 0) & (places < n), places, -1)
    if mode in ("edge", "renormalize"):
        return np.clip(places, 0, n - 1)
    forth = np.arange(n)
    period = np.concatenate(
        [forth, {"wrap": forth[:0], "symmetric": forth[::-1], "reflect": forth[-2:0:-1]}[mode]]
    )
    return period[places % len(period)]


def _sum(axes: list[list[Tap]], read: Any, at: tuple[Any, ...] = (), inside: Any = True) -> Any:
    """Along the last of `axes`, of the sums along the others. A tap of weight 0 contributes nothing."""
    if not axes:
        return read(at, inside)
    return sum(
        weight * np.where(weight == 0, 0, _sum(axes[:-1], read, (*at, index), inside & (index >= 0)))
        for index, weight in axes[-1]
    )


def _wide_integers(image: NDArray[Any], axes: list[list[Tap]], cvals: NDArray[Any]) -> NDArray[Any]:
    """The sum of their differences from the nearest one, which is added again as a Python integer."""
    nearest = [
        np.choose(np.argmax([w for _, w in taps], axis=0), [i for i, _ in taps]) for taps in axes[::-1]
    ]
    bases = np.where(np.min(nearest, axis=0) >= 0, image[_channels(nearest)], 0).astype(object) // 2 * 2
    sums = _sum(
        axes,
        lambda at, inside: (np.where(inside, image[_channels(at)].astype(object), cvals) - bases).astype(
            float
        ),
    )
    steps = np.frompyfunc(int, 1, 1)(np.rint(np.clip(np.nan_to_num(sums), -(2.0**65), 2.0**65)))
    limits = np.iinfo(image.dtype)
    return np.asarray(
        np.where(np.isnan(sums), 0, np.clip(bases + steps, limits.min, limits.max)), image.dtype
    )
