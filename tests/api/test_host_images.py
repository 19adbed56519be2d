"""Host images as people have them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data

import clarray_ops as clo
from clarray_ops import reference

PHOTO = data.chelsea()
CALLS = {
    "resize": lambda a: clo.resize(a, (90, 130), axes=(0, 1), method="BICUBIC", antialias=True),
    "nearest": lambda a: clo.resize(a, (90, 130), axes=(0, 1), method="Nearest-Neighbor"),
    "pillow": lambda a: clo.resize(a, (90, 130), axes=(0, 1), compat="Pillow"),
    "batch": lambda a: clo.resize_batch([a, a], (90, 90), axes=(0, 1), fit="cover"),
    "blur": lambda a: clo.gaussian_filter(a, 1.5, axes=(0, 1)),
    "pyramid": lambda a: clo.gaussian_pyramid(a, 2, axes=(0, 1))[1],
}


def memory_map(folder):
    np.save(folder / "photo.npy", PHOTO)
    return np.load(folder / "photo.npy", mmap_mode="r")


IMAGES = {
    "Pillow": lambda _: Image.fromarray(PHOTO),
    "Pillow, grey": lambda _: Image.fromarray(PHOTO).convert("L"),
    "Pillow, big-endian": lambda _: Image.fromarray((PHOTO[..., 0] * np.uint16(251)).astype(">u2")),
    "reversed channels": lambda _: PHOTO[..., ::-1],
    "read-only memory map": memory_map,
    "big-endian": lambda _: (PHOTO * np.uint16(251)).astype(">u2"),
    "grey": lambda _: PHOTO[..., 1],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("make", IMAGES.values(), ids=IMAGES)
def test_it_gives_what_a_plain_array_gives(make, call, tmp_path):
    image = make(tmp_path)
    plain = np.array(image, np.asarray(image).dtype.newbyteorder("="), order="C")
    found = call(image)
    assert type(found) is np.ndarray
    assert_array_equal(found, call(clo.asarray(plain)).get(), strict=True)


@pytest.mark.parametrize("name", CALLS)
def test_the_numbers_of_a_palette_are_picked_but_never_mixed(name):
    image = Image.fromarray(PHOTO).convert("P")
    if name == "nearest":
        assert_array_equal(CALLS[name](image), CALLS[name](np.asarray(image)))
        return
    with pytest.raises(ValueError, match=r"palette; use \.convert\('RGB'\)"):
        CALLS[name](image)


def test_a_palette_is_no_quantised_data():
    with pytest.raises(ValueError, match="palette"):
        clo.quantized.resize(Image.fromarray(PHOTO).convert("P"), (9, 9), q=clo.quantized.Params(1, 0))


def test_a_method_may_be_one_of_pillows():
    ours = clo.resize(PHOTO, (50, 70), layout="HWC", method=Image.Resampling.HAMMING, compat="pillow")
    assert_array_equal(ours, Image.fromarray(PHOTO).resize((70, 50), Image.Resampling.HAMMING))


def test_a_grey_image_needs_no_axes():
    grey = Image.fromarray(PHOTO).convert("L")
    assert_array_equal(
        clo.resize(grey, (50, 70), method="nearest"), reference.resize(grey, (50, 70), method="nearest")
    )
