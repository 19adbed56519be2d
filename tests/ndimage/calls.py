"""Drawn calls of each family, and how far their results may lie from SciPy's.

Data are small whole numbers and weights are quarters, so that most sums are exact in any order and precision.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.ndimage
from hypothesis import strategies as st

from clarray_ops.arguments.ndimage.common import FILTER_MODES
from tests.kernels.strategies import lengths

MODES = st.sampled_from(sorted(FILTER_MODES))
SEEDS = st.integers(0, 2**16).map(np.random.default_rng)


class Call(NamedTuple):
    name: str
    data: np.ndarray
    keywords: dict
    roundings: float = 0  # of the data's largest value, in the precision of the work
    casts: int = 0  # to an integer, each of which may fall either way

    def expected(self):
        """SciPy has no float16, forgets `grid_mode` for complex data, and divides offsets by a 1-D matrix."""
        if np.ndim(matrix := self.keywords.get("matrix")) == 1:
            return self._replace(keywords=self.keywords | {"matrix": np.diag(matrix)}).expected()
        if self.name == "zoom" and self.data.dtype.kind == "c":
            keywords = self.keywords | {"cval": 0}
            imaginary = self._replace(data=self.data.imag, keywords=keywords).expected()
            return self._replace(data=self.data.real).expected() + 1j * imaginary
        data = self.data.astype("f4") if self.data.dtype == "f2" else self.data
        result = getattr(scipy.ndimage, self.name)(data, **self.keywords)
        return result.astype("f2") if self.data.dtype == "f2" and result.dtype == "f4" else result

    def check(self, found):
        expected = self.expected()
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        if not self.roundings:
            np.testing.assert_array_equal(found, expected)
            return
        work = "f4" if np.can_cast(self.data.dtype, "c8") and np.can_cast(found.dtype, "c8") else "f8"
        epsilon = np.finfo("f2" if found.dtype == "f2" else work).eps
        largest = max(np.abs(self.data.astype(complex)).max(initial=0), abs(self.keywords.get("cval", 0)))
        bound = self.roundings * epsilon * largest + self.casts * (found.dtype.kind in "iu")
        np.testing.assert_allclose(found.astype(complex), expected.astype(complex), 0, bound)


@st.composite
def arrays(draw, dtype, ranks=(1, 2, 2, 2, 3, 3, 4), high=100):
    rank = draw(st.sampled_from(ranks))
    longest = {1: 700, 2: 70, 3: 20}.get(rank, 7)
    shape = [draw(lengths(1, longest)) for _ in range(rank)]
    rng, dtype = draw(SEEDS), np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(shape) < draw(st.sampled_from([0.03, 0.5, 0.97]))
    values = rng.integers(-high * (dtype.kind != "u"), draw(st.sampled_from([3, high])), shape)
    return (values + 1j * values[::-1] if dtype.kind == "c" else values).astype(dtype)


@st.composite
def _windows(draw, shape, cells, *, count=None):
    """The axes, sizes and origins. Beyond twice an axis's length, SciPy's reflections read other memory."""
    axes = draw(st.lists(st.integers(0, len(shape) - 1), min_size=1, max_size=count, unique=True))
    axes = sorted(axes) if count or draw(st.booleans()) else list(range(len(shape)))
    longest = max(2, round(cells ** (1 / len(axes))))
    sizes = [draw(lengths(1, min(longest, 2 * shape[axis]))) for axis in axes]
    return axes, sizes, [draw(st.just(0) | st.integers(-(n // 2), (n - 1) // 2)) for n in sizes]


def _border(draw):
    return {"mode": draw(MODES), "cval": draw(st.sampled_from([0, 7, 101]))}


def _footprint(draw, sizes):
    cells = draw(SEEDS).random(sizes) < draw(st.sampled_from([0.3, 0.9]))
    cells.flat[draw(st.integers(0, cells.size - 1))] = True
    return cells


@st.composite
def correlations(draw, dtype, ranks=(1, 2, 2, 3, 4), cells=60):
    a = draw(arrays(dtype, ranks, high=20))
    axes, sizes, origins = draw(_windows(a.shape, cells))
    weights = draw(SEEDS).integers(draw(st.sampled_from([-4, 1])), 5, sizes) / 4
    weights = weights + 1j * weights[::-1] if a.dtype.kind == "c" and draw(st.booleans()) else weights
    name, keywords = draw(st.sampled_from(["correlate", "convolve"])), {"weights": weights, **_border(draw)}
    if len(axes) == 1 and draw(st.booleans()):
        return Call(f"{name}1d", a, {**keywords, "axis": axes[0], "origin": origins[0]})
    return Call(name, a, {**keywords, "axes": axes, "origin": origins})


@st.composite
def derivatives(draw, dtype):
    a, name = draw(arrays(dtype, high=20)), draw(st.sampled_from(["sobel", "prewitt", "laplace"]))
    keywords = _border(draw) | {"mode": [draw(MODES) for _ in a.shape]}
    return Call(name, a, keywords | ({} if name == "laplace" else {"axis": draw(st.integers(-a.ndim, 0))}))


@st.composite
def gaussians(draw, dtype):
    a = draw(arrays(dtype, (1, 2, 2, 3)))
    keywords = {"sigma": [draw(st.sampled_from([0, 1, 1.3, 4])) for _ in a.shape], **_border(draw)}
    name = "gaussian_filter"
    if a.dtype.kind == "f":
        name = draw(st.sampled_from([name, name, "gaussian_laplace", "gaussian_gradient_magnitude"]))
        keywords |= {"order": [draw(st.integers(0, 3)) for _ in a.shape]} if name == "gaussian_filter" else {}
    # Each axis has at most 33 terms, whose magnitudes add up to less than 2.
    return Call(name, a, keywords, 16 * 2**a.ndim, a.ndim)


@st.composite
def boxes(draw, dtype, names=("minimum_filter", "maximum_filter", "uniform_filter")):
    a, name = draw(arrays(dtype)), draw(st.sampled_from(names))
    axes = draw(st.lists(st.integers(0, a.ndim - 1), min_size=1, unique=True))
    sizes = [draw(lengths(1, 9) | lengths(1, 90) | st.just(400)) for _ in axes]
    origins = [draw(st.integers(-(n // 2), (n - 1) // 2)) for n in sizes]
    keywords = {**_border(draw), "mode": [draw(MODES) for _ in axes]}
    is_rounded = name == "uniform_filter" and a.dtype.kind in "fc"
    roundings = is_rounded * sum(2 + math.sqrt(n) for n in sizes)
    return Call(name, a, {**keywords, "size": sizes, "axes": axes, "origin": origins}, roundings)


@st.composite
def grey_morphology(draw, dtype, structures=False):
    a = draw(arrays(dtype))
    names = ["grey_erosion", "grey_dilation", "grey_opening", "grey_closing", "white_tophat", "black_tophat"]
    names += ["morphological_gradient", "morphological_laplace"] * (a.dtype != bool)
    axes, sizes, origins = draw(_windows(a.shape, 20 if structures else 300))
    keywords = {"footprint": _footprint(draw, sizes), "axes": axes, "origin": origins, **_border(draw)}
    if structures:
        keywords["structure"] = draw(SEEDS).integers(-8, 9, sizes) / (1 if a.dtype.itemsize == 8 else 4)
    if a.dtype == bool:
        keywords["cval"] = keywords["cval"] % 2
    return Call(draw(st.sampled_from(names)), a, keywords)


@st.composite
def ranks(draw, dtype, cells=150):
    """SciPy's own way for one axis ignores the holes of a footprint."""
    a = draw(arrays(dtype, (2, 2, 3, 4)))
    axes, sizes, origins = draw(_windows(a.shape, cells))
    footprint = _footprint(draw, sizes) if draw(st.booleans()) else np.ones(sizes, bool)
    count = int(footprint.sum())
    name, own = draw(
        st.just(("median_filter", {}))
        | st.integers(-count, count - 1).map(lambda rank: ("rank_filter", {"rank": rank}))
        | st.floats(-100, 100).map(lambda share: ("percentile_filter", {"percentile": round(share, 3)}))
    )
    return Call(name, a, {**own, "footprint": footprint, "axes": axes, "origin": origins, **_border(draw)})


@st.composite
def binary_morphology(draw, dtype="?"):
    a = draw(arrays("?")).astype(dtype)
    axes, sizes, origins = draw(_windows(a.shape, 200))
    structure = _footprint(draw, sizes) if draw(st.booleans()) else np.ones(sizes, bool)
    name = "binary_" + draw(st.sampled_from(["erosion", "dilation", "opening", "closing", "hit_or_miss"]))
    if name == "binary_hit_or_miss":
        return Call(name, a, {"structure1": structure, "origin1": origins, "axes": axes})
    iterations = draw(st.sampled_from([1, 1, 2, 3, 35, -1]))
    if iterations < 0:  # then it must settle
        structure[tuple(n // 2 + at for n, at in zip(sizes, origins, strict=True))] = True
    mask = draw(SEEDS).random(a.shape) < 0.7 if draw(st.booleans()) else None
    keywords = {"structure": structure, "iterations": iterations, "mask": mask, "brute_force": True}
    return Call(
        name, a, {**keywords, "border_value": draw(st.integers(0, 1)), "origin": origins, "axes": axes}
    )


@st.composite
def warps(draw, dtype, order, rank):
    """Maps are in 64ths, whose coordinates are exact; but for zooms and turns, which have no ties here."""
    a, rng = draw(arrays(dtype, [rank])), draw(SEEDS)
    keywords = {
        "order": order,
        **_border(draw),
        "prefilter": draw(st.sampled_from([True, True, False])),
    }
    if keywords["mode"] in ("reflect", "grid-mirror") and min(a.shape) < 24:
        keywords["prefilter"] = False  # SciPy 1.17 starts that recursion wrongly on a short axis
    shape = draw(arrays("?", [rank])).shape
    name = draw(
        st.sampled_from(["affine_transform", "map_coordinates", "shift", "zoom", "rotate"][: 4 + (rank > 1)])
    )
    if name == "affine_transform":
        matrix = np.eye(rank) + rng.integers(-40, 41, (rank, rank)) / 64
        matrix = matrix if draw(st.booleans()) else np.diag(matrix)
        keywords |= {"matrix": matrix, "offset": rng.integers(-300, 300, rank) / 64, "output_shape": shape}
    elif name == "map_coordinates":
        reach = draw(st.sampled_from([0.1, 4]))
        points = [rng.uniform(-reach * n, (1 + reach) * n, shape) for n in a.shape]
        keywords["coordinates"] = (np.round(np.array(points) * 4) / 4).astype(
            draw(st.sampled_from(["f4", "f8"]))
        )
    elif name == "shift":
        keywords["shift"] = rng.integers(-3, 4, rank) * draw(st.sampled_from([0.5, 1.25, 20]))
    elif name == "zoom":
        keywords |= {"zoom": np.divide(shape, a.shape), "grid_mode": draw(st.booleans())}
        keywords["mode"] = {"constant": "grid-constant", "wrap": "grid-wrap"}.get(
            keywords["mode"], keywords["mode"]
        )
    else:
        axes = tuple(draw(st.permutations(range(rank)))[:2])
        angle = draw(st.sampled_from([90, -180, 17.3, 201.7]))
        keywords |= {"angle": angle, "axes": axes, "reshape": draw(st.booleans())}
    # A coordinate is rounded at its own size in float64, and within a span in float32. Coefficients are up to
    # 4 times the data along each axis.
    place = max(64, *a.shape) if np.dtype(dtype) == "f8" else 64
    gain = (1 + 3 * keywords["prefilter"] * (order > 1)) ** rank
    return Call(name, a, keywords, 2 * place * rank * gain * (order > 0), 1)


@st.composite
def multipliers(draw, dtype):
    a = draw(arrays(dtype, (1, 2, 3)))
    name, what = draw(
        st.sampled_from(
            [("gaussian", "sigma"), ("uniform", "size"), ("ellipsoid", "size"), ("shift", "shift")]
        )
    )
    axis = draw(st.integers(-a.ndim, -1))
    keywords = {
        what: draw(SEEDS).uniform(0, 9, a.ndim),
        "axis": axis,
        "n": draw(st.sampled_from([-1, 2 * a.shape[axis]])),
    }
    if name == "ellipsoid" and a.ndim == 3:  # SciPy's formula cancels near 0; test_promises.py has that range
        keywords[what] += np.divide(a.shape, 8)
    return Call(f"fourier_{name}", a, keywords, 256)  # SciPy's own phases and Bessel function lose that much
