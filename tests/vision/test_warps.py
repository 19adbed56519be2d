"""Warps and grids: both plans against the twin, and that against OpenCV and PyTorch."""

import itertools

import cv2
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage import data as photographs

import clarray_ops as clo
from clarray_ops import vision
from clarray_ops.reference import vision as twins
from clarray_ops.runtime import pending
from clarray_ops.testing import assert_matches_reference
from tests.api.support import counting
from tests.kernels.machines import H100, forced, planned_for

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
METHODS = ("nearest", "linear", "cubic")
MODES = ("constant", "edge", "renormalize", "reflect", "symmetric", "wrap")
PADDINGS = ("zeros", "border", "reflection")
ODD_VALUES = [np.nan, np.inf, -np.inf, 1e30, -3e9, 1e6, 0]
SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
fewer = settings(max_examples=settings().max_examples // 4)


def noise(random, shape, dtype):
    """Integers of the whole range; floats, now and then with some that are not finite."""
    if np.dtype(dtype).kind != "f":
        return random.integers(0, 256, (*shape, np.dtype(dtype).itemsize), np.uint8).view(dtype)[..., 0]
    odd = random.random(shape) < random.choice([0, 0, 0.02])
    return np.where(odd, random.choice(ODD_VALUES[:3], shape), random.uniform(-9, 9, shape)).astype(dtype)


def embedded(random, values, axes):
    """On the device, as a crop of an array that is longer along those axes."""
    margins = [random.integers(0, 3, 2) * (k in axes) for k in range(values.ndim)]
    whole = clo.asarray(np.pad(values, margins, constant_values=99))
    return whole[tuple(slice(low, low + n) for (low, _), n in zip(margins, values.shape, strict=True))]


def images(random, layout, channels, dtype):
    lengths = {"N": 2, "C": channels, "D": random.integers(1, 6)} | dict(
        zip("HW", random.integers(2, 45, 2), strict=True)
    )
    values = noise(random, [lengths[k] for k in layout], dtype)
    return embedded(random, values, [layout.index("H"), layout.index("W")])


def rotation(degrees, scale=1.0, centre=(15, 12)):
    return cv2.getRotationMatrix2D(centre, degrees, scale)


def matrix(random, rows):
    """A rotation, or with simple fractions and so with ties; some are steep, singular or not finite."""
    m = np.vstack([rotation(random.uniform(0, 360), 2 ** random.uniform(-2, 2)), (0, 0, 1)])
    if random.random() < 0.3:
        m[:2] = random.integers(-6, 7, (2, 3)) / random.choice([1, 2, 3, 4]) * (1, 1, 5)
    if rows == 3:
        m[2, :2] = random.integers(-4, 5, 2) / random.choice([16, 64, 1000])
    if random.random() < 0.2:
        m[random.integers(rows), random.integers(3)] = random.choice([*ODD_VALUES[:3], 300, 0, 1e6, -3e9])
    return m[:2] if rows == 2 else m * random.choice([1, -3, 2.0**-60])


@KINDS
@pytest.mark.parametrize(
    ("rows", "layout", "channels", "dtype", "result", "method", "changes"),
    [
        (2, "NHWC", 3, "u1", "u1", "linear", {"small": False}),
        (2, "NHWC", 4, "u1", "f2", "cubic", {}),
        (3, "NCHW", 5, "f4", "f4", "linear", {"float64": False}),
        (3, "HWC", 3, "f4", "i2", "cubic", {"cpu_lanes": 4}),
        (2, "NHW", 1, "f2", "f2", "nearest", {"float64": False}),
        (2, "NHWC", 9, "f8", "f8", "cubic", {"wide_indices": True}),
        (3, "NHWC", 2, "u2", "u1", "nearest", {}),
        (2, "NHWC", 3, "i8", "i8", "nearest", {}),
        (2, "WH", 1, "u8", "u8", "linear", {}),
        (2, "HWC", 3, "f2", "f2", "linear", {"max_group_size": 1}),
        (2, "CHW", 3, "i1", "i4", "linear", {}),
    ],
)
@pytest.mark.one_in(2)
@fewer
@given(random=SEEDS, mode=st.sampled_from(MODES), inverse=st.booleans(), has_out=st.booleans())
def test_both_plans_warp_as_the_twin(
    kind, rows, layout, channels, dtype, result, method, changes, random, mode, inverse, has_out
):
    a, shape = images(random, layout, channels, dtype), tuple(random.integers(2, 75, 2).tolist())
    matrices = np.array([matrix(random, rows), matrix(random, rows)])[random.choice([0, slice(None)])]
    function = vision.warp_affine if rows == 2 else vision.warp_perspective
    cval = random.choice([0, 7.5, -3, 300, np.nan], channels).tolist()
    keywords = {
        "layout": layout,
        "method": method,
        "mode": mode,
        "cval": cval,
        "inverse": inverse,
        "dtype": result,
    }
    if has_out:
        zeros = np.zeros_like(getattr(twins, function.__name__)(a.get(), matrices, shape, **keywords))
        keywords["out"] = embedded(random, zeros, [zeros.ndim - len(layout) + layout.index(k) for k in "HW"])
    with forced(kind, None, **changes):
        assert_matches_reference(function, a, matrices, shape, **keywords)


@KINDS
@pytest.mark.parametrize(
    ("layout", "channels", "dtype", "grid_dtype", "mode"),
    [
        ("NCHW", 4, "f4", "f4", "bilinear"),
        ("NHWC", 3, "u1", "f2", "nearest"),
        ("NCDHW", 2, "f8", "f8", "nearest"),
        ("NHWC", 8, "f2", "f8", "bicubic"),
        ("NDHWC", 2, "f4", "f4", "bilinear"),
        ("NCDHW", 1, "i2", "f4", "bicubic"),
    ],
)
@pytest.mark.one_in(2)
@fewer
@given(random=SEEDS, padding=st.sampled_from(PADDINGS), aligns=st.booleans())
def test_both_plans_sample_a_grid_as_the_twin(
    kind, layout, channels, dtype, grid_dtype, mode, random, padding, aligns
):
    a, rank = images(random, layout, channels, dtype), len(layout) - 2
    shape = (random.integers(1, 3), *[2] * (rank - 2), *random.choice([1, 5, 17, 40], 2), rank)
    grid = random.uniform(-1, 1, shape) * random.choice([0.5, 1.2, 7])
    grid = np.round(grid * 8) / 8 if random.random() < 0.5 else grid
    with np.errstate(over="ignore"):
        grid = np.where(random.random(shape) < 0.01, random.choice(ODD_VALUES, shape), grid).astype(
            grid_dtype
        )
    with forced(kind, None):
        assert_matches_reference(
            vision.grid_sample, a, embedded(random, grid, [1, 2]), mode, padding, aligns, layout=layout
        )


@KINDS
@pytest.mark.parametrize(
    "view",
    [lambda x: x[..., 2::-1], lambda x: x[::-1, ::-2, :3], lambda x: x[..., 1:2], lambda x: x[:1, :1, :3]],
    ids=["BGR of BGRA", "reversed", "one channel", "one pixel"],
)
@pytest.mark.one_in(2)
def test_views_of_pixels(kind, view):
    a = view(clo.asarray(noise(np.random.default_rng(0), (33, 47, 4), "u1")))
    with forced(kind, None):
        assert_matches_reference(
            vision.warp_affine, a, rotation(25), (30, 41), layout="HWC", mode="symmetric"
        )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("dtype", "changes"), [("f4", {}), ("f4", {"float64": False}), ("u1", {}), ("i8", {})]
)
@pytest.mark.one_in(3)
def test_shifts_flips_and_quarter_turns_are_exact(method, dtype, changes):
    a = noise(np.random.default_rng(1), (101, 101), dtype)
    a[40, 50:53] = ODD_VALUES[:3] if dtype == "f4" else 0
    cases = [(rotation(90 * k, 1, (50, 50)), np.rot90(a, k)) for k in range(4)]
    cases += [([[-1, 0, 100], [0, 1, 0]], a[:, ::-1]), ([[1, 0, 7], [0, 1, -9]], np.roll(a, (-9, 7), (0, 1)))]
    with forced("cpu", None, small=False, **changes):
        found = vision.warp_affine(
            clo.asarray(a), [m for m, _ in cases], layout="HW", method=method, mode="wrap"
        )
    assert_array_equal(found.get(), [expected for _, expected in cases])


def test_nearest_moves_doubles_on_a_device_without_them():
    a = noise(np.random.default_rng(0), (9, 20), "f8")
    with forced("cpu", None, float64=False):
        found = vision.warp_affine(clo.asarray(a), [[-1, 0, 19], [0, 1, 0]], layout="HW", method="nearest")
    assert_array_equal(found.get(), a[:, ::-1])


@pytest.mark.parametrize("module", [vision, twins])
def test_a_long_constant_keeps_its_digits(module):
    a, shift = np.full((1, 2), 2**62 + 1), [[1, 0, 1], [0, 1, 0]]
    found = module.warp_affine(a, shift, layout="HW", method="nearest", cval=2**62 + 3)
    assert found.tolist() == [[2**62 + 3, 2**62 + 1]]


def test_every_tie_goes_up():
    """A tenth is not a float, so these are ties only to within its rounding."""
    a = np.arange(400, dtype="i2")[None]
    found = vision.warp_affine(
        clo.asarray(a), [[10, 0, 0], [0, 1, 0]], (1, 3000), layout="HW", method="nearest"
    )
    assert_array_equal(found.get()[0], (np.arange(3000) + 5) // 10)


@KINDS
@pytest.mark.parametrize("float64", [True, False])
@pytest.mark.one_in(2)
def test_points_far_from_the_origin_keep_their_digits(kind, float64):
    """Each value is its point less 60,000, where a float32 would have steps of 0.004."""
    ramp = clo.asarray(np.broadcast_to(np.arange(-60000, 100, dtype="f4"), (2, 60100)))
    m = np.array([[0.987654321, 0, 59990.123456], [0, 1, 0], [1e-7, 0, 1]])
    x = np.arange(80)
    with forced(kind, None, small=False, float64=float64):
        found = vision.warp_perspective(ramp, np.linalg.inv(m), (1, 80), layout="HW").get()
    assert_allclose(found[0], (m[0, 0] * x + m[0, 2]) / (m[2, 0] * x + 1) - 60000, atol=2e-5, rtol=0)


@pytest.mark.parametrize("factor", [30, 1000], ids=["by vectors", "by pixels"])
def test_a_steep_shrink_is_exact(factor):
    a = noise(np.random.default_rng(0), (2, 100 * factor), "f4")
    with forced("cpu", None, small=False):
        found = vision.warp_affine(clo.asarray(a), np.diag([1 / factor, 1, 1])[:2], (2, 100), layout="HW")
    assert_array_equal(found.get(), a[:, ::factor])


@pytest.mark.parametrize("mode", MODES)
def test_points_that_do_not_exist_give_the_constant(mode):
    a, keywords = clo.ones((9, 9), "f4"), {"layout": "HW", "mode": mode, "cval": 5}
    lost = [np.zeros((3, 3)), [[1, 2, 0], [2, 4, 0], [0, 0, 1]], np.arange(9).reshape(3, 3) / 10]
    lost += [np.eye(3) + np.diag([x], 2) for x in (np.nan, np.inf, 1e30)]
    assert (vision.warp_perspective(a, clo.asarray(np.array(lost)), **keywords).get() == 5).all()
    horizon = vision.warp_perspective(a, [[0, 0, 1], [0, 0, 1], [1, 0, -4]], inverse=True, **keywords).get()
    assert (horizon[:, 4] == 5).all()
    assert_allclose(horizon[:, 5:], 1, rtol=1e-6)


BORDERS = {
    "constant": cv2.BORDER_CONSTANT, "edge": cv2.BORDER_REPLICATE, "reflect": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT, "wrap": cv2.BORDER_WRAP,
}  # fmt: skip


@pytest.mark.parametrize(("mode", "method"), [*itertools.product(BORDERS, METHODS)])
def test_the_twin_gives_opencvs_pixels(mode, method):
    photo, m = photographs.astronaut()[::5, ::4], np.vstack([rotation(33, 1.2, (60, 50)), (1e-3, -2e-3, 1)])
    flags = getattr(cv2, f"INTER_{method.upper()}")
    for ours, theirs, rows in [
        (twins.warp_affine, cv2.warpAffine, 2),
        (twins.warp_perspective, cv2.warpPerspective, 3),
    ]:
        found = ours(photo, m[:rows], (90, 140), layout="HWC", method=method, mode=mode, cval=(9, 99, 199))
        expected = theirs(
            photo, m[:rows], (140, 90), flags=flags, borderMode=BORDERS[mode], borderValue=(9, 99, 199)
        )
        differences = abs(found.astype(int) - expected)
        assert method == "nearest" or differences.max() <= 1
        assert np.mean(differences > 0) < 0.002


@pytest.mark.parametrize(
    ("mode", "padding", "aligns"),
    [*itertools.product(["nearest", "bilinear", "bicubic"], PADDINGS, [False, True])],
)
def test_the_twin_gives_pytorchs_values(mode, padding, aligns):
    torch, random = pytest.importorskip("torch"), np.random.default_rng(0)
    for shape in [(2, 3, 8, 5), (1, 2, 1, 9), (2, 2, 4, 8, 5)][: 2 if mode == "bicubic" else 3]:
        a, grid = (
            random.random(shape),
            random.uniform(-4, 4, (shape[0], *[9] * len(shape[2:]), len(shape[2:]))),
        )
        for points in (grid, np.round(grid * 8) / 8):
            expected = torch.nn.functional.grid_sample(
                torch.tensor(a), torch.tensor(points), mode, padding, aligns
            )
            assert_allclose(twins.grid_sample(a, points, mode, padding, aligns), expected, atol=1e-13)


# Of PyTorch 2.14.1.
RECORDED_GRIDS = {
    ("nearest", "reflection", False): [1, 1, 4, 32, 1],
    ("nearest", "zeros", True): [0, 8, 4, 32, 0],
    ("bilinear", "zeros", False): [0, 2.25, 2.75, 4, 0],
    ("bilinear", "border", True): [8.5, 6.25, 3.125, 32, 13.25],
    ("bilinear", "reflection", True): [5.125, 6.25, 3.125, 28.875, 5.688],
    ("bicubic", "zeros", True): [2.475, 7.082, 0.619, 30.451, 0],
    ("bicubic", "border", False): [8.5, 4.822, -0.468, 35.58, 7],
    ("bicubic", "reflection", False): [6.344, 4.582, -0.468, 41.372, 5.062],
}


@pytest.mark.parametrize("case", RECORDED_GRIDS)
def test_recorded_values_of_pytorch(case):
    a = np.array([[[[1, 8, 2, 7], [16, 0, 4, 32]]]], "f4")
    grid = np.array([[[[-1.5, 0], [-0.5, -1], [0, 0.25], [1, 1.25], [2.5, -0.5]]]], "f4")
    assert_allclose(twins.grid_sample(a, grid, *case)[0, 0, 0], RECORDED_GRIDS[case], atol=1e-3)


def test_new_matrices_cost_one_launch_and_their_upload():
    a = clo.zeros((4, 30, 40, 3), "u1")
    vision.warp_affine(a, [rotation(0)] * 4, layout="NHWC")
    for matrices, sent in [(np.array([rotation(k) for k in range(4)]), 192), (clo.ones((4, 2, 3), "f8"), 0)]:
        with counting() as counts:
            vision.warp_affine(a, matrices, layout="NHWC", mode="wrap", cval=(1, 2, 3), inverse=True)
        assert counts == {
            "builds": 0,
            "launches": 1,
            "fallbacks": 0,
            "bytes_to_device": sent,
            "bytes_to_host": 0,
        }


@pytest.mark.parametrize("wrapped", [lambda f: f, clo.fuse], ids=["plain", "fused"])
def test_a_host_matrix_may_change_as_soon_as_the_call_returns(wrapped):
    def shifted(a, m):
        found = []
        for m[0, 2] in range(5):
            found.append(vision.warp_affine(a, m, layout="HW", mode="wrap"))
        return found

    a = np.arange(200, dtype="f4").reshape(2, 100)
    found = wrapped(lambda x: shifted(x, np.eye(2, 3)))(clo.asarray(a))
    assert_array_equal([x.get() for x in found], [np.roll(a, k, 1) for k in range(5)])


def test_calls_without_a_launch_do_not_pile_their_uploads_up():
    a, before = clo.asarray(np.zeros((2, 100), "f4")), len(pending.held)
    for _ in range(20):
        vision.warp_affine(a, np.eye(2, 3), (0, 3), layout="HW").queue.finish()
    assert len(pending.held) <= before + 2


@KINDS
@pytest.mark.parametrize("order", [(0, 3, 1, 2), (0, 1, 2, 3)])
@pytest.mark.one_in(2)
def test_normalising_joins_the_launch(kind, order):
    def steps(a, matrices, mean):
        x = vision.warp_affine(a, matrices, (37, 43), layout="NHWC")
        return clo.ascontiguousarray((x / np.float32(255) - mean).transpose(order), dtype="f2")

    a, mean = clo.asarray(noise(np.random.default_rng(0), (2, 33, 47, 3), "u1")), np.float32([0.1, 0.5, 0.9])
    with forced(kind, None, small=False):
        expected = steps(a, np.array([rotation(10), rotation(200)]), mean).get()
        with counting() as counts:
            found = clo.fuse(steps)(a, np.array([rotation(10), rotation(200)]), mean)
    assert counts["launches"] == 1
    assert_array_equal(found.get(), expected)


@KINDS
@pytest.mark.parametrize(("dtype", "method"), [("u1", "linear"), ("f4", "nearest")])
@pytest.mark.one_in(2)
def test_a_formula_joins_a_warp_that_reads_little_of_it(kind, dtype, method):
    def steps(a, side):
        return vision.warp_affine(255 - a, rotation(30), (side, side), layout="HWC", method=method)

    a = clo.asarray(noise(np.random.default_rng(0), (300, 400, 3), dtype))
    with forced(kind, None, small=False):
        with counting() as counts:
            found = clo.fuse(steps)(a, 30)
        assert_array_equal(found.get(), steps(a, 30).get())
    assert counts["launches"] == 1
    with planned_for(H100):
        assert len(clo.explain(clo.fuse(steps), a, 400).launches) == 2


def test_a_large_batch_is_one_launch_with_wide_indices():
    with planned_for(H100):
        frames, matrices = clo.ArraySpec((400, 1080, 1920, 3), "u1"), clo.ArraySpec((400, 2, 3), "f4")
        (launch,) = clo.explain(vision.warp_affine, frames, matrices, layout="NHWC").launches
    assert launch.wide


def test_dask_arrays_stay_lazy():
    random = np.random.default_rng(0)
    a, matrices = random.random((5, 3, 9, 11), "f4"), np.array([rotation(k, 1, (5, 4)) for k in range(5)])
    lazy, grid = da.from_array(a, (2, 2, 5, 11)), random.uniform(-1, 1, (5, 7, 6, 2))
    found = vision.warp_affine(lazy, matrices, (8, 7), layout="NCHW", cval=(1, 2, 3))
    assert found.chunks[:2] == lazy.chunks[:2]
    assert_allclose(
        found.compute(), twins.warp_affine(a, matrices, (8, 7), layout="NCHW", cval=(1, 2, 3)), atol=1e-5
    )
    assert_allclose(
        vision.grid_sample(lazy, da.from_array(grid, 3)).compute(), twins.grid_sample(a, grid), atol=1e-5
    )
    copies = vision.warp_affine(a[0], da.from_array(matrices, 2), layout="CHW")
    assert_allclose(copies.compute(), twins.warp_affine(a[0], matrices, layout="CHW"), atol=1e-5)


def test_pillow_images():
    image = Image.fromarray(photographs.astronaut()[:9, :7])
    assert_array_equal(vision.warp_affine(image, np.eye(2, 3), layout="HWC"), image)
    with pytest.raises(ValueError, match="convert"):
        vision.warp_affine(image.convert("P"), np.eye(2, 3), layout="HW")


@pytest.mark.parametrize("module", [vision, twins])
@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"matrix": np.eye(3)}, ValueError, "warp_perspective"),
        ({"matrix": np.zeros((3, 2, 3))}, ValueError, "3 matrices for 2 images"),
        ({"matrix": np.eye(2, 3) * 1j}, TypeError, "matrix must be real"),
        ({"shape": (4, 4, 3)}, ValueError, "height, width"),
        ({"shape": (1, 2**29)}, ValueError, "more than"),
        ({"layout": "NDHW"}, ValueError, "axes HW"),
        ({"method": "lanczos"}, ValueError, "'cubic'"),
        ({"cval": (1, 2)}, ValueError, "3 channels"),
        ({"a": np.zeros((2, 0, 5, 3)), "shape": (2, 2)}, ValueError, "empty"),
        ({"a": np.zeros((2, 4, 5, 3), bool)}, TypeError, "nearest"),
    ],
)
def test_bad_warps_are_refused(module, changes, error, words):
    with pytest.raises(error, match=words):
        module.warp_affine(
            **{"a": np.zeros((2, 4, 5, 3)), "matrix": np.eye(2, 3), "layout": "NHWC"} | changes
        )
