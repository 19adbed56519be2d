"""A chain into a resize and a crop of one take the resize's own launches, and give the same bits."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.fusion.support import MEAN, STD, assert_fuses, counted, noise
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])
profiles = pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])

TABLE = np.linspace(-1, 1, 256, dtype="f4") ** 3
FRAMES = clo.ArraySpec((16, 1080, 1920, 3), "u1")
FLOATS = clo.ArraySpec(FRAMES.shape, "f4")


def resize(x, size, **keywords):
    return clo.resize(x, size, layout="NHWC", **keywords)


def blur(x, sigma, **keywords):
    return clo.gaussian_filter(x, sigma, axes=(1, 2), **keywords)


def cases(**named):
    return pytest.mark.parametrize("case", named.values(), ids=named.keys())


def planned(profile, function, *args):
    with planned_for(profile):
        return clo.explain(clo.fuse(function), *args).launches


@kinds
@cases(
    growing=("f4", lambda x: x * 2 + 1, lambda x: resize(x, (41, 150))),
    cast=("u1", lambda x: x.astype("f4") / 255, lambda x: resize(x, (7, 19), antialias=True)),
    normalized=("f4", lambda x: (x - MEAN) / STD, lambda x: resize(x, (30, 90), method="cubic", mode="wrap")),
    table=("u1", lambda x: clo.asarray(TABLE)[x], lambda x: resize(x, (9, 31), mode="constant", cval=2)),
    nearest=("f4", lambda x: x * -0.0 / np.floor(x), lambda x: resize(x, (30, 41), method="nearest")),
    mask=("f4", lambda x: x > 0, lambda x: resize(x, (9, 99), method="nearest")),
    small_integers=("f4", lambda x: abs(x * 50).astype("u1"), lambda x: resize(x, (41, 150))),
    pillow=("u1", lambda x: 255 - x, lambda x: resize(x, (9, 31), compat="pillow")),
    views_between=(
        "f2",
        lambda x: (x[:, 1:] * 3)[::-1, 2:, :0:-1],
        lambda x: resize(x, (9, 31), method="area"),
    ),
    blur=("f4", lambda x: x * 3 % 2, lambda x: blur(x, 1.5)),
)
def test_a_chain_into_a_resize(kind, case):
    dtype, chain, resampling = case
    x = noise(2, 21, 67, 3, dtype=dtype)
    with forced(kind, None, small=False):
        launches, _ = counted("launches", resampling, chain(x))
        assert_fuses(lambda x: resampling(chain(x)), x, launches=launches)


@kinds
@cases(
    middle=lambda x: resize(x, (9, 31), antialias=True)[:, 2:7, 4:27] * 2,
    copy=lambda x: resize(x, (41, 150))[:, 3:-3, 16:-16].copy(),
    one_row=lambda x: resize(x, (41, 150), method="cubic")[1, 40].astype("f2"),
    steps_and_flips=lambda x: resize(x, (41, 150), mode="constant", cval=2)[::-1, 1::3, -2::-2] + 1,
    one_channel=lambda x: resize(x, (9, 19), antialias=True)[..., 4] * 2,
    reshaped=lambda x: resize(x, (9, 31)).reshape(2, -1)[:, 186:-372] * 2,
    nearest=lambda x: resize(x, (41, 150), method="nearest")[1:, 5:9, :, 1:3].copy(),
    blur=lambda x: blur(x, 1.5)[:, 2:-2, 3:-3] * 2,
    narrow_blur=lambda x: blur(x, 1.5)[:, :, 20:25] * 2,
    steps_of_a_blur=lambda x: blur(x, 1.5)[:, :, 1::2] * 2,
    chains_and_a_reduction=lambda x: (resize(x * 2 + 1, (41, 150))[1:, 3:-3, 16:-16, 1:] * 3).argmax(3),
)
def test_a_crop_of_a_resize(kind, case):
    with forced(kind, None, small=False):
        assert_fuses(case, noise(2, 21, 67, 6), launches=1)


@kinds
def test_every_pass_makes_only_what_a_crop_needs(kind):
    def whole(x):
        return resize(x, (40, 31), compat="pillow")

    def crop(x):
        return whole(x)[1:, 8:16, 4:20].astype("f4")

    x = noise(2, 45, 67, 3, dtype="u1")
    with forced(kind, None, small=False):
        first, second = clo.explain(assert_fuses(crop, x, launches=2), x).launches
    assert first.operands[1].layout.shape == (1, 11, 16, 3)
    assert second.operands[1].layout.shape == (1, 8, 16, 3)


@cases(
    diagonal=lambda x: resize(x, (9, 9)).diagonal(0, 1, 2) * 2,
    part_of_two_rows=lambda x: resize(x, (9, 9)).reshape(-1)[5:40] * 2,
    nearest_of_long_integers=lambda x: resize(x.astype("i8") + 2**60, (9, 9), method="nearest"),
    complex_numbers=lambda x: resize(x * 1j, (9, 9)),
)
def test_what_would_give_other_bits_stays_apart(case):
    with forced("cpu", None, small=False):
        assert_fuses(case, noise(2, 21, 67, 3), launches=2)


@profiles
@cases(
    cast=(FRAMES, lambda x: resize(x.astype("f4") / 255, (224, 224), antialias=True)),
    normalized=(FLOATS, lambda x: resize((x - MEAN) / STD, (224, 224), antialias=True)),
    blur=(FLOATS, lambda x: blur(x * 2 + 1, 3)),
    crop=(FRAMES, lambda x: resize(x, (256, 455), antialias=True)[:, 16:240, 115:339] / np.float32(255)),
)
def test_cheap_steps_fuse_at_full_size(profile, case):
    assert len(planned(profile, case[1], case[0])) == 1


@profiles
@cases(
    costly_chain=lambda x, size: resize(np.exp(np.sin(x)), size, method="cubic", antialias=True),
    strided_operand=lambda x, size: clo.resize(
        x.transpose(0, 3, 1, 2).copy("C") * 2, size, antialias=True, layout="NCHW"
    ),
    reduction_after_shrinking=lambda x, size: resize(x, size, antialias=True).max(0),
    nearest_of_bytes=lambda x, size: resize(x.view("u1") + 1, (x.shape[1] * 2, x.shape[2]), method="nearest"),
)
def test_costly_steps_fuse_only_on_small_arrays(profile, case):
    assert len(planned(profile, case, FLOATS, (224, 224))) == 2
    assert len(planned(profile, case, clo.ArraySpec((2, 24, 32, 3), "f4"), (5, 7))) == 1


def test_a_crop_to_few_columns_keeps_the_sums_of_a_long_filter():
    with forced("cpu", None, small=False):
        assert_fuses(lambda x: clo.resize(x, 9, axes=0, antialias=True)[:, :3] * 2, noise(6000, 40))
