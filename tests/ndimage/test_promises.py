"""Faults that other libraries have shipped, SciPy among them, and what a call may cost."""

import warnings

import numpy as np
import pytest
import scipy.ndimage
import scipy.special
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import ndimage
from clarray_ops.testing import assert_matches_reference
from tests.devices.restrictions import least_compiler
from tests.kernels.machines import H100, forced, planned_for

BIG = 2**60
RNG = np.random.default_rng(0)
IMAGE = RNG.random((40, 70), np.float32)
LONGS, LINEAR, CONSTANT = BIG + np.array([1, 5, 3, 7]), {"order": 1, "cval": 9}, {"mode": "constant"}
KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
TIED = (np.arange(20) * 51 + 23 + 32) // 64  # the last point is 15.5
ANSWERS = [
    ("affine_transform", [8.0, 4, 12], ([[1]], 0.25, None, None, 1, "constant", -4), {}, [7, 6, -4]),
    ("affine_transform", [8.0, 4, 12], ([[1]], 0.25, None, None, 1, "grid-constant", -4), {}, [7, 6, 8]),
    ("median_filter", [40, 7, 19, 88, 3, 61, 25], (7,), {"mode": "constant"}, [7, 7, 19, 25, 19, 19, 3]),
    ("correlate", [0.0, 0, 1, 0, 0], ([1, 10],), {}, [0, 0, 10, 1, 0]),
    ("convolve", [0.0, 0, 1, 0, 0], ([1, 10],), {}, [0, 1, 10, 0, 0]),
    # A value that is not finite reaches only the results that use it.
    ("uniform_filter", [3, nan, 3, 6, 9, 3, 0], (3,), {}, [nan, nan, nan, 6, 6, 4, 1]),
    ("uniform_filter", [inf] + [2.0] * 40, (17,), {}, [inf] * 9 + [2] * 32),
    ("sobel", [1, 2, nan, 5, 7], (), {}, [1, nan, 3, nan, 2]),
    ("minimum_filter", [3, nan, 3, 6, -inf, 3], (2,), {}, [3, nan, nan, 3, -inf, -inf]),
    ("maximum_filter", [3, -nan, 3, 6, inf, 3], (2,), {}, [3, nan, nan, 6, inf, inf]),
    ("median_filter", [3, -nan, 1, 6, nan, nan], (3,), {}, [3, 3, 6, 6, nan, nan]),
    ("rank_filter", [3, nan, 1, 6], (0, 3), {}, [3, 1, 1, 1]),
    ("shift", [1, 2, 3, nan, 5, inf, 7, 8], (1,), {"order": 1}, [0, 1, 2, 3, nan, 5, inf, 7]),
    ("map_coordinates", [1.0, 2], ([[nan, inf, -inf, 1e300]],), {**LINEAR, "mode": "mirror"}, [9] * 4),
    ("map_coordinates", [1.0, 2], ([[nan, inf, -inf]],), {**LINEAR, "mode": "nearest"}, [9, 2, 1]),
    ("affine_transform", [1.0, 2], ([[nan]],), {"order": 1, "cval": 9}, [9, 9]),
    # Nothing passes through a double, and no sum overflows on the way.
    ("minimum_filter", LONGS, (3,), {}, BIG + np.array([1, 1, 3, 3])),
    ("median_filter", LONGS, (3,), {}, BIG + np.array([1, 3, 5, 7])),
    ("correlate", LONGS, ([-1, 1, 1],), {}, BIG + np.array([5, 7, 5, 11])),
    ("uniform_filter", 7 * BIG + np.array([1, 5, 3, 7]), (3,), {}, 7 * BIG + np.array([2, 3, 5, 5])),
    ("uniform_filter", -7 * BIG - np.array([1, 5, 3, 7]), (3,), {}, -7 * BIG - np.array([2, 3, 5, 5])),
    ("uniform_filter", [-BIG - 1] * 3, (2,), {**CONSTANT, "cval": 0.5}, [-BIG // 2] + [-BIG - 1] * 2),
    ("shift", LONGS, (1,), {"order": 0, "cval": BIG + 9}, BIG + np.array([9, 1, 5, 3])),
    ("shift", LONGS, (0.5,), {"order": 1, "mode": "nearest"}, BIG + np.array([1, 3, 4, 5])),
    ("uniform_filter", np.full(4, 2.0**127, "f4"), (3,), {}, [2.0**127] * 4),
    # SciPy drops small weights, fills a footprint's holes on one axis, and rounds its last point outside.
    ("correlate", [1.0, 2], ([2.0**-70],), {}, [2.0**-70, 2.0**-69]),
    ("median_filter", [1, 9, 2, 8, 3], (None, [1, 1, 0, 0, 1]), {"mode": "wrap"}, [3, 3, 3, 2, 8]),
    ("affine_transform", np.arange(20), ([51 / 64], 15.5 - 19 * 51 / 64, (20,), None, 0), {}, TIED),
    ("zoom", np.ones(30), (1.6,), {"order": 0}, np.ones(48)),
    ("shift", np.ones((8, 8), bool), (0,), {}, np.ones((8, 8))),
    ("grey_erosion", [10, 20, 30], (), {"structure": [0.5] * 3}, [9, 9, 19]),
    ("grey_erosion", [10, 20, 30], (), {"structure": [0.5] * 3, "output": float}, [9.5, 9.5, 19.5]),
    ("grey_erosion", np.array([10, 50, 90], "u1"), (), {"structure": [0, -inf, -inf]}, [10, 10, 50]),
    ("grey_erosion", np.float32(3), (), {"structure": np.array(1.0)}, 2),
    ("median_filter", np.array([10, 50, 90], "u1"), (3,), {**CONSTANT, "cval": -1}, [10, 50, 50]),
    ("affine_transform", [8.0, 4, 12], ([[1, 1], [0, 1]], None), {"order": 0}, [4, 12, 0]),
    ("gaussian_filter", np.full(9, 255, "u1"), (1.7,), {}, [255] * 9),
    ("minimum_filter", np.array([7, 9], "u1"), (3,), {"mode": "constant", "cval": inf}, [7, 7]),
    ("minimum_filter", np.array([7, 9], "u1"), (2, None, "f4"), {**CONSTANT, "cval": -0.5}, [-0.5, 7]),
]  # fmt: skip


@pytest.mark.parametrize("kind", ["gpu", "cpu", "reference"])
@pytest.mark.parametrize(("name", "data", "args", "keywords", "right"), ANSWERS)
def test_right_answers(kind, name, data, args, keywords, right):
    if kind == "reference":
        found = getattr(clo.reference.ndimage, name)(data, *args, **keywords)
    else:
        with forced(kind, None):
            found = getattr(ndimage, name)(clo.asarray(data), *args, **keywords).get()
    assert_array_equal(found, np.asarray(right).astype(found.dtype), strict=True)


def test_an_output_may_be_the_input_or_overlap_it():
    x = clo.asarray([9, 2, 7, 8, 5, 6])
    assert ndimage.grey_erosion(x, footprint=[1, 0, 1], output=x) is x
    assert x.tolist() == [2, 7, 2, 5, 6, 5]
    for name, args in [("gaussian_filter", (2,)), ("white_tophat", (5,)), ("rotate", (30, (1, 0), False))]:
        x = clo.asarray(IMAGE)
        expected = getattr(ndimage, name)(x[1:], *args).get()
        assert_array_equal(getattr(ndimage, name)(x[1:], *args, output=x[:-1]).get(), expected)


def test_a_broadcast_structure_is_like_its_copy():
    heights = clo.broadcast_to(clo.asarray(np.float32(2.5)), (3,))
    assert ndimage.grey_erosion(clo.asarray([9, 1, 9, 9], "u1"), structure=heights).tolist() == [6, 6, 255, 6]


def test_the_transform_of_a_very_large_disk():
    a = np.ones((9, 16))
    assert_allclose(ndimage.fourier_ellipsoid(a, 1e7), scipy.ndimage.fourier_ellipsoid(a, 1e7), 0, 1e-15)


def test_the_transform_of_a_very_small_ball():
    found = ndimage.fourier_ellipsoid(clo.ones((1, 1, 500), "f8"), 0.4, n=1000).get()[0, 0, 1:]
    radii = np.pi * 0.4 * np.arange(1, 500) / 1000
    assert_allclose(found, 3 * scipy.special.spherical_jn(1, radii) / radii, 1e-14)


def test_a_border_many_reflections_away():
    a = RNG.integers(0, 99, (3, 4))
    padded = np.pad(a, 16, "symmetric")
    assert_array_equal(
        ndimage.median_filter(clo.asarray(a), 33).get(),
        scipy.ndimage.median_filter(padded, 33)[16:-16, 16:-16],
    )
    assert_array_equal(ndimage.generic_filter(a, np.sum, 33), ndimage.correlate(a, np.ones((33, 33))))


@KINDS
def test_new_parameters_build_nothing(kind):
    x = clo.asarray(IMAGE)

    def calls(number):
        weights = RNG.random((5, 5)).round(number % 3)
        ndimage.correlate(x, weights, mode=["wrap", "constant"][number % 2], cval=number)
        ndimage.gaussian_filter(x, 0.4 * 2**number, order=number % 3)
        ndimage.rotate(x, 30 * number, reshape=False)
        ndimage.affine_transform(x, np.eye(2) + number * RNG.random((2, 2)), number, order=1)
        ndimage.shift(x, (number, 0.5), order=1)

    with forced(kind, None, small=False):
        calls(0)
        before = clo.stats()["builds"]
        for number in range(1, 9):
            calls(number)
    assert clo.stats()["builds"] == before


def test_host_weights_go_up_once_and_their_changes_count():
    x, weights = clo.asarray(IMAGE), np.ones((31, 31), np.float32)
    first = ndimage.correlate(x, weights)
    before = clo.stats()["bytes_to_device"]
    ndimage.correlate(x, weights)
    assert clo.stats()["bytes_to_device"] == before
    weights *= 2
    assert_array_equal(ndimage.correlate(x, weights).get(), 2 * first.get())


def test_parameters_on_the_device_are_not_downloaded():
    x, weights, matrix = map(clo.asarray, (IMAGE, IMAGE[:3, :3], np.array([[1, 0.2, 3], [0, 1, 0.5]], "f4")))
    before = clo.stats()["bytes_to_host"]
    found = ndimage.affine_transform(
        ndimage.grey_erosion(ndimage.convolve(x, weights), structure=weights), matrix
    )
    moved = ndimage.shift(x, matrix[:, 2], order=1)
    assert clo.stats()["bytes_to_host"] == before
    assert_allclose(moved.get(), scipy.ndimage.shift(IMAGE, (3, 0.5), order=1), atol=1e-6)
    assert clo.explain(ndimage.affine_transform, x, clo.ArraySpec((3, 3), "f4")).shape == x.shape
    eroded = scipy.ndimage.grey_erosion(scipy.ndimage.convolve(IMAGE, IMAGE[:3, :3]), structure=IMAGE[:3, :3])
    assert_allclose(found.get(), scipy.ndimage.affine_transform(eroded, matrix.get()), atol=2e-5)


@KINDS
def test_a_long_axis_without_float64(kind):
    """In float32, a coordinate near 50,000 is off by up to 0.002, and so would these values be."""
    a, points = RNG.random((2, 50_000), np.float32), RNG.uniform(0, [[1], [49_999]], (2, 999))
    with least_compiler(), forced(kind, None, small=False, float64=False):
        x = clo.asarray(a)
        for name, args in [
            ("affine_transform", ([1, 0.9999871], [0, 0.3137])),
            ("map_coordinates", (points,)),
        ]:
            found = getattr(ndimage, name)(x, *args, order=1, mode="nearest").get()
            assert_allclose(found, getattr(scipy.ndimage, name)(a, *args, order=1, mode="nearest"), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "args", "keywords"),
    [
        ("correlate", (np.ones((3, 3)) / 9,), {"output": "i4"}),
        ("gaussian_gradient_magnitude", (1,), {"output": "i4"}),
        ("correlate", (np.full((9, 9), 1j),), {}),
        ("uniform_filter", (5,), {"mode": "constant", "cval": 0.5}),
        ("grey_opening", (), {"structure": np.ones((2, 2))}),
        ("rotate", (10,), {"mode": "nearest"}),
        ("zoom", (1.5,), {}),
        ("fourier_ellipsoid", (3,), {"output": "f4"}),
    ],
)
def test_narrow_data_needs_no_float64(name, args, keywords):
    with least_compiler(), forced("cpu", None, float64=False):
        assert_matches_reference(
            getattr(ndimage, name), clo.asarray((IMAGE * 999).astype("u2")), *args, **keywords
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ndimage.median_filter(x, 5000),
        lambda x: ndimage.grey_erosion(x, footprint=np.broadcast_to(True, (10**6, 10**6))),
        lambda x: ndimage.grey_erosion(x, structure=np.broadcast_to(1.0, (10**6, 10**6))),
        lambda x: ndimage.correlate(x, np.broadcast_to(1.0, (10**6, 10**6))),
        lambda x: ndimage.binary_opening(x, np.broadcast_to(True, (10**6, 10**6))),
        lambda x: ndimage.uniform_filter(x, 10**12),
        lambda x: ndimage.gaussian_filter(x, 1e12),
        lambda x: ndimage.generic_filter1d(x.get(), np.copyto, 2**62),
        lambda x: ndimage.iterate_structure(np.ones((3, 3)), 10**9),
        lambda x: ndimage.generate_binary_structure(10**9, 1),
    ],
)
def test_a_window_beyond_the_limit_is_refused(call):
    with pytest.raises(ValueError, match=r"ndimage\.\w+: .* limit of 16,777,216"):
        call(clo.asarray(IMAGE))


def test_iterations_stop_when_the_result_settles_or_cycles():
    seed = clo.asarray(np.arange(700) == 0)
    assert ndimage.binary_dilation(seed, iterations=10**12).all()
    assert int(ndimage.binary_dilation(seed, iterations=300).sum()) == 301
    blinker, hollow = clo.asarray([True, False]), [1, 0, 1]
    assert ndimage.binary_dilation(blinker, hollow, 10**12 + 1).tolist() == [False, True]
    with pytest.raises(ValueError, match="cycles"):
        ndimage.binary_dilation(blinker, hollow, -1)


def test_a_python_function_for_each_element_is_a_visible_fallback():
    x = clo.asarray([2.0, 8, 0, 4])
    with pytest.raises(clo.UnsupportedError, match="generic_filter"):
        ndimage.generic_filter(x, np.ptp, 3)
    with (
        clo.config_context(backend="auto"),
        warnings.catch_warnings(action="ignore", category=clo.FallbackWarning),
    ):
        assert ndimage.generic_filter(x, np.ptp, 3, output=x) is x
    assert x.tolist() == [6, 8, 8, 4]


@pytest.mark.parametrize(
    ("name", "args", "variants"),
    [
        ("uniform_filter", (31,), ["slide", "sweep"]),
        ("maximum_filter", (1001,), ["slide", "sweep"]),
        ("minimum_filter", (5,), ["chords"]),
        ("median_filter", (5,), ["network"]),
        ("sobel", (), ["weighted"]),
    ],
)
def test_the_variants_of_a_large_image(name, args, variants):
    with planned_for(H100):
        plan = clo.explain(getattr(ndimage, name), clo.ArraySpec((4096, 4096), "u2"), *args)
    assert [launch.variant for launch in plan.launches] == variants


def test_a_window_far_taller_than_a_tile():
    a, weights = RNG.integers(0, 9, (3900, 40)), np.zeros((8001, 1), int)
    weights[[0, -1]] = 1
    with forced("cpu", None, small=False):
        found = ndimage.correlate(clo.asarray(a), weights, mode="wrap").get()
    assert_array_equal(found, np.roll(a, 4000, 0) + np.roll(a, -4000, 0))


def test_a_footprint_far_wider_than_the_array_makes_no_padded_copies():
    footprint = np.arange(20_001)[None] % 1000 != 1
    plan = clo.explain(ndimage.grey_erosion, clo.ArraySpec((60_000, 40), "i8"), footprint=footprint)
    assert [launch.variant for launch in plan.launches] == ["chords"]


def test_a_zoom_is_resampled_along_the_axes_that_change():
    plan = clo.explain(ndimage.zoom, clo.ArraySpec((400, 600, 3), "u1"), (2, 2, 1))
    assert [launch.kernel.partition("/")[0] for launch in plan.launches] == ["stencil", "stencil", "resample"]
