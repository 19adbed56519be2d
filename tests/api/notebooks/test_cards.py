"""What a notebook shows for an Array and a Plan."""

import base64
import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import clarray_ops as clo
from clarray_ops.array.display import card, png
from clarray_ops.array.display.framing import framing_of
from tests.api.support import counting
from tests.kernels.machines import forced

MARKUP = '<script>alert("&lt;")</script>'
RAMP = np.arange(256).reshape(16, 16)
MOST_BYTES = 2**17


class Page(HTMLParser):
    """The tags, the pieces of text and the decoded pictures of an object's HTML."""

    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts, self.pictures = [], [], []
        with counting() as self.rise:
            self.feed(shown._repr_html_())
        self.text = "\n".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "img":
            data = dict(attributes)["src"].removeprefix("data:image/png;base64,")
            self.pictures.append(decoded(base64.b64decode(data)))

    def handle_data(self, data):
        self.texts.append(data)


def decoded(data):
    Image.open(io.BytesIO(data)).verify()
    return np.asarray(Image.open(io.BytesIO(data)))


def picture_of(a):
    (picture,) = Page(clo.asarray(a)).pictures
    return picture


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8)


def test_a_card_names_the_shape_dtype_size_and_device():
    page = Page(clo.asarray(noise(40, 64, 3)))
    assert page.texts[0] == "Array (40, 64, 3) uint8"
    assert page.texts[1].startswith(f"7.5 KiB on {clo.get_queue().device.name.strip()}")


@pytest.mark.parametrize(
    ("shape", "spatial", "colour", "images"),
    [
        ((480, 640), (0, 1), None, 1),
        ((5, 10**6), (0, 1), None, 1),
        ((480, 640, 1), (0, 1), None, 1),
        ((480, 640, 2), (0, 1), None, 2),
        ((480, 640, 3), (0, 1), 2, 1),
        ((480, 640, 4), (0, 1), 2, 1),
        ((480, 640, 21), (0, 1), None, 21),
        ((3, 480, 640), (1, 2), 0, 1),
        ((4, 480, 640), (1, 2), None, 4),
        ((60000, 28, 28), (1, 2), None, 60000),
        ((3, 32, 32, 3), (1, 2), 3, 3),
        ((3, 1, 32, 32), (2, 3), None, 3),
        ((8, 3, 224, 224), (2, 3), 1, 8),
        ((8, 56, 56, 64), (1, 2), None, 512),
        ((2, 5, *[1] * 59, 9, 9, 3), (61, 62), 63, 10),
    ],
)
def test_shapes_that_are_images(shape, spatial, colour, images):
    framing = framing_of(shape)
    assert (framing.spatial, framing.colour, framing.images) == (spatial, colour, images)
    shown = [np.broadcast_to(0, shape)[index].shape for index in framing.indices]
    assert shown == [tuple(shape[k] for k in sorted({*spatial, colour} - {None}))] * min(images, 6)
    assert len(set(map(str, framing.indices))) == len(shown)


@pytest.mark.parametrize("shape", [(), (0,), (0, 32, 32, 3), (7,), (10, 10), (5000,), (900, 3), (2, 2, 900)])
def test_other_arrays_show_their_values(shape):
    a = noise(*shape)
    with np.printoptions(threshold=10**9):
        page = Page(clo.asarray(a))
    with np.printoptions(threshold=100):
        assert page.texts[-1] == str(a)
    assert not page.pictures
    assert page.rise["bytes_to_host"] <= 100


def test_an_array_of_very_many_axes_shows_no_values():
    page = Page(clo.broadcast_to(clo.asarray(1), (2,) * 40))
    assert (page.texts[2:], page.rise["bytes_to_host"]) == (["Too many axes to show values"], 0)


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_a_thumbnail_is_the_mean_of_its_pixels_and_all_that_is_downloaded(backend):
    a = noise(256, 512, 3)
    x = clo.asarray(a)
    with clo.config_context(backend=backend):
        page = Page(x)
    assert_allclose(page.pictures[0], a.reshape(64, 4, 128, 4, 3).mean((1, 3)), atol=0.51)
    assert page.rise["bytes_to_host"] == 64 * 128 * 3


def test_views_of_a_batch():
    a = noise(12, 20, 30, 3)
    page = Page(clo.asarray(a).transpose(0, 3, 1, 2)[:, :, ::-1])
    assert_array_equal(page.pictures, a[1::2, ::-1])
    assert page.texts[2:8] == [f"[{k}]" for k in range(1, 12, 2)]
    assert "6 of 12 images" in page.text


@pytest.mark.parametrize("shape", [(10**6, 10**6, 3), (10**5, 10**5, 10**5, 4), (10**12, 5, 3)])
def test_a_huge_array_costs_no_more(shape):
    colour = noise(shape[-1])
    page = Page(clo.broadcast_to(clo.asarray(colour), shape))
    assert page.rise["bytes_to_host"] <= MOST_BYTES
    assert np.all(page.pictures == colour)
    assert min(page.pictures[0].shape[:2]) >= 5


RAMPS = {
    "labels": (RAMP // 86).astype("u1"),
    "bool": RAMP > 99,
    "the ends of int8": (RAMP - 128).astype("i1"),
    "far from zero": RAMP.astype("u8") + 2**63,
    "the ends of float16": ((RAMP - 127.5) * 512).astype("f2"),
    "the ends of float32": ((RAMP - 127.5) * 2.6e36).astype("f4"),
    "tiny": (RAMP * 1e-30).astype("f4"),
    "close together": 1 + RAMP * 2.0**-50,
    "complex": (RAMP * (0.6 - 0.8j)).astype("c8"),
}


@pytest.mark.parametrize("name", RAMPS)
def test_grey_goes_from_the_least_value_to_the_greatest(name):
    a = RAMPS[name]
    values = (abs(a) if a.dtype.kind == "c" else a).astype(object)
    expected = (values - values.min()) / (values.max() - values.min()) * 255
    assert_allclose(picture_of(a), expected.astype(float), atol=0.51)


@pytest.mark.parametrize(
    ("low", "high", "levels"), [(0.2, 0.6, (51, 153)), (-2.0, 0.6, (0, 255)), (10.0, 900.0, (0, 255))]
)
def test_colours_are_stretched_only_if_they_leave_the_usual_range(low, high, levels):
    picture = picture_of(np.linspace(low, high, 768, dtype="f4").reshape(16, 16, 3))
    assert (picture.min(), picture.max()) == levels


@pytest.mark.parametrize(
    ("value", "dtype", "level"),
    [(0, "f4", 0), (0.2, "f4", 51), (7, "f4", 255), (-7, "f4", 0), (90, "u1", 90)],
)
def test_a_constant_image(value, dtype, level):
    assert_array_equal(picture_of(np.full((16, 16), value, dtype)), level)


def test_what_is_not_finite_is_transparent_and_darkens_nothing():
    a = np.kron(RAMP, np.ones((16, 16))).astype("f4")
    a[16:32], a[32:48], a[48:64], a[64:80:2] = np.nan, np.inf, -np.inf, np.nan
    page = Page(clo.asarray(a))
    grey, alpha = np.moveaxis(page.pictures[0][::8, ::8], -1, 0)
    assert_allclose(alpha[:, 0], [255, 0, 0, 0, 127.5, *[255] * 11], atol=0.5)
    assert_array_equal(grey[alpha > 0], RAMP[alpha > 0])
    assert "black is 0, white 255; NaN and infinity are transparent" in page.text
    assert_array_equal(picture_of(np.full_like(a, np.nan))[..., 1], 0)


@pytest.mark.parametrize("a", [RAMP * 1e30 - 1e32, RAMP * (3 + 4j)], ids=["float64", "complex128"])
@pytest.mark.parametrize("gpu", [True, False], ids=["gpu", "cpu"])
def test_a_device_without_float64_shows_it_too(a, gpu):
    x = clo.asarray(a)
    with forced("gpu" if gpu else "cpu", None, float64=False):
        page = Page(x)
    assert_array_equal(page.pictures[0], RAMP)
    assert page.rise["fallbacks"] == 0


def test_without_memory_for_a_thumbnail_the_card_says_so(monkeypatch):
    def fail(*_):
        raise MemoryError(MARKUP)

    monkeypatch.setattr(card, "thumbnails_of", fail)
    assert Page(clo.asarray(RAMP)).texts[-1] == f"No preview: {MARKUP}"


def test_the_text_of_a_card_is_escaped(monkeypatch):
    monkeypatch.setattr(card, "describe", lambda _: MARKUP)
    with np.printoptions(formatter={"all": lambda _: MARKUP}):
        page = Page(clo.asarray([1]))
    assert page.text.count(MARKUP) == 2
    assert "script" not in page.tags


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 5, 2), (5, 3, 3), (2, 7, 4)])
def test_pillow_reads_the_png(shape):
    pixels = noise(*shape)
    assert_array_equal(decoded(png.encode(pixels)).reshape(shape), pixels)


def test_a_plan_is_a_table_of_its_launches():
    plan = clo.explain(clo.sum, clo.ArraySpec((4096, 4096), "f4"))
    page = Page(plan)
    cells = [str(x) for one in plan.launches for x in (one.kernel, one.variant, one.groups, one.group_size)]
    assert page.tags.count("tr") == 1 + len(plan.launches)
    assert page.texts[:2] == ["Plan () float32", f"by opencl: {plan.reason}"]
    assert page.texts[6:] == cells


def test_the_text_of_a_plan_is_escaped():
    plan = clo.explain(clo.sum, clo.ArraySpec(99, "f4"))
    page = Page(replace(plan, reason=MARKUP, launches=[replace(plan.launches[0], variant=MARKUP)]))
    assert page.text.count(MARKUP) == 2
    assert "script" not in page.tags


def test_a_plan_without_launches_has_no_table():
    page = Page(clo.explain(clo.transpose, clo.ArraySpec((2, 3), "f4")))
    assert page.texts[0] == "Plan (3, 2) float32"
    assert "table" not in page.tags
