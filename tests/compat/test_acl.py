"""The documented spellings of Arm Compute Library's Scale, against a model of it. The library was not run."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import quantized
from tests.compat.promises import noise
from tests.compat.support import assert_resizes_to

POLICIES = {"CENTER": "half_pixel", "TOP_LEFT": "asymmetric", "align_corners": "align_corners"}
BORDERS = {"REPLICATE": {"mode": "edge"}, "CONSTANT": {"mode": "constant", "cval": 77}}
SHAPE = (2, 9, 13, 3)
SIZES = [(4, 5), (23, 29), (1, 40)]
# To these lengths every position is a multiple of 1/8, so float32 sums of integers are exact.
EXACT_SIZES = {"CENTER": (18, 52), "TOP_LEFT": (18, 52), "align_corners": (17, 49)}

policies = pytest.mark.parametrize("policy", POLICIES)
layouts = pytest.mark.parametrize("layout", ["NHWC", "NCHW"])


def laid_out(nhwc, layout):
    return np.ascontiguousarray(nhwc.transpose(["NHWC".index(letter) for letter in layout]))


def scaled(n, m, policy):
    corners = int(policy == "align_corners" and m > 1)
    return (np.arange(m, dtype=np.float32) + 0.5 * (policy == "CENTER")) * (
        np.float32(n - corners) / np.float32(m - corners)
    )


def acl_nearest(a, size, policy):
    ys, xs = (
        scaled(n, m, policy).astype(float) + 0.5 * (policy == "align_corners")
        for n, m in zip(a.shape[1:3], size, strict=True)
    )
    return a[:, ys.astype(int)][:, :, xs.astype(int)]


def acl_bilinear(a, size, policy, border, constant=77):
    """The float32 blend of four neighbours."""
    how = {"mode": "edge"} if border == "REPLICATE" else {"constant_values": constant}
    padded = np.pad(a.astype(np.float32), [(0, 0), (1, 1), (1, 1), (0, 0)], **how)
    y, x = (
        scaled(n, m, policy) - 0.5 * (policy == "CENTER") for n, m in zip(a.shape[1:3], size, strict=True)
    )
    top, left = np.floor(y).astype(int)[:, None] + 1, np.floor(x).astype(int) + 1
    dy, dx = (y - np.floor(y))[:, None, None], (x - np.floor(x))[:, None]
    return (
        padded[:, top, left] * (1 - dy) * (1 - dx) + padded[:, top, left + 1] * (1 - dy) * dx
        + padded[:, top + 1, left] * dy * (1 - dx) + padded[:, top + 1, left + 1] * dy * dx
    )  # fmt: skip


@policies
@layouts
@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "float16", "float32"])
def test_nearest(policy, layout, dtype):
    """Also AREA where no axis shrinks, and the quantised types. From 2 to 41 and 82, float32 decides."""
    keywords = {"layout": layout, "method": "nearest", "coords": POLICIES[policy], "compat": "tensorflow1"}
    for shape, size in [*[(SHAPE, size) for size in SIZES], ((1, 2, 2, 3), (41, 82))]:
        a = noise(shape, dtype)
        assert_resizes_to(
            laid_out(acl_nearest(a, size, policy), layout), laid_out(a, layout), size, **keywords
        )


@policies
@layouts
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32"])
def test_bilinear(policy, layout, border, dtype):
    a = noise(SHAPE, dtype)
    keywords = {"layout": layout, "coords": POLICIES[policy], "rounding": "trunc", **BORDERS[border]}
    span = 77 if border == "CONSTANT" else 1
    tolerance = {"float32": (2e-6 + 2e-7 * 13) * span, "float16": 2**-10 * span}.get(dtype, 1)
    for size in [*SIZES, EXACT_SIZES[policy]]:
        expected = laid_out(acl_bilinear(a, size, policy, border).astype(dtype), layout)
        exact = size == EXACT_SIZES[policy] and a.dtype.kind != "f"
        assert_resizes_to(
            expected, laid_out(a, layout), size, tolerance=0 if exact else tolerance, **keywords
        )


@policies
def test_an_undefined_border_is_any_mode(policy):
    a = noise(SHAPE, np.float32)
    expected = acl_bilinear(a, (23, 29), policy, "CONSTANT", np.nan)
    defined = ~np.isnan(expected)
    assert defined.mean() > 0.7
    for mode in ("edge", "constant", "wrap"):
        result = clo.resize(clo.asarray(a), (23, 29), layout="NHWC", coords=POLICIES[policy], mode=mode).get()
        assert_allclose(result[defined], expected[defined], 0, 2e-6 + 2e-7 * 13)


def test_a_shrinking_area_is_the_true_mean_instead():
    a = noise((1, 3, 8, 12), np.uint8)
    expected = a.reshape(1, 3, 4, 2, 6, 2).mean(axis=(3, 5)).astype(np.uint8)
    assert_resizes_to(expected, a, (4, 6), layout="NCHW", method="area", rounding="trunc")


@policies
@layouts
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(("dtype", "zero"), [(np.uint8, 100), (np.int8, -20)], ids=["QASYMM8", "SIGNED"])
def test_quantised_bilinear(policy, layout, border, dtype, zero):
    a, q, limits = noise(SHAPE, dtype), quantized.Params(0.25, zero, dtype), np.iinfo(dtype)
    keywords = {"q": q, "layout": layout, "coords": POLICIES[policy], **BORDERS[border]}
    for out_q in (q, quantized.Params(0.125, zero + 9, dtype)):
        for size in (SIZES[1], EXACT_SIZES[policy]):
            real = acl_bilinear((a - np.float32(zero)) * q.scale, size, policy, border, (77 - zero) * q.scale)
            stored = real / out_q.scale + out_q.zero_point
            expected = laid_out(np.clip(np.rint(stored), limits.min, limits.max).astype(dtype), layout)
            clear = laid_out(abs(stored % 1 - 0.5) > 0.01, layout)  # of a tie
            on_device = quantized.resize(
                clo.asarray(laid_out(a, layout)), size, out_q=out_q, **keywords
            ).get()
            with clo.config_context(backend="numpy"):
                on_host = quantized.resize(laid_out(a, layout), size, out_q=out_q, **keywords)
            for result in (on_device, on_host):
                assert_array_equal(result[clear], expected[clear], strict=True)
                assert_allclose(result.astype(int), expected, 0, 1)
