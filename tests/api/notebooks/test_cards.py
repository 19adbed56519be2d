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
from clarray_ops.arrays.display import card, png
from clarray_ops.arrays.display.framing import framing_of
from clarray_ops.runtime.pool import Pool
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
        assert page.texts[2] == str(a)
    assert not page.pictures
    assert page.rise["bytes_to_host"] <= 100


def test_an_array_of_very_many_axes_shows_no_values():
    page = Page(clo.broadcast_to(clo.asarray(1), (2,) * 40))
    assert page.texts[2:] == ["Too many axes to show values", "Whole array: least 1, greatest 1"]
    assert page.rise["bytes_to_host"] == 16


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
def test_a_thumbnail_is_the_mean_of_its_pixels_and_all_that_is_downloaded(backend):
    a = noise(256, 512, 3)
    x = clo.asarray(a)
    with clo.config_context(backend=backend):
        page = Page(x)
    assert_allclose(page.pictures[0], a.reshape(64, 4, 128, 4, 3).mean((1, 3)), atol=0.51)
    assert page.rise["bytes_to_host"] == 64 * 128 * 3 + 2  # and the least and the greatest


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


@pytest.mark.parametrize(
    "a",
    [RAMP * 1e30 - 1e32, RAMP * 1e300 - 1e302, RAMP * 1e-300, RAMP * (3 + 4j), RAMP * (3e200 + 4e200j)],
    ids=["float64", "huge", "tiny", "complex128", "huge complex128"],
)
@pytest.mark.parametrize("gpu", [True, False], ids=["gpu", "cpu"])
def test_a_device_without_float64_shows_it_too(a, gpu):
    x = clo.asarray(a)
    with forced("gpu" if gpu else "cpu", None, float64=False):
        page = Page(x)
    assert_array_equal(page.pictures[0], RAMP)
    assert page.rise["fallbacks"] == 0


def marked(picture):
    return np.argwhere((picture == (255, 0, 255, 255)).all(-1)) if picture.shape[2:] == (4,) else []


@pytest.mark.parametrize("place", [(0, 0), (1234, 567), (1999, 2002), (1999, 8), (8, 2002)])
def test_a_lone_nan_is_counted_and_marked_where_it_is(place):
    x = clo.zeros((2000, 2003), "f4")
    assert Page(x).texts[-1] == "Whole array: least 0, greatest 0; no NaN"
    x[place] = np.nan
    page = Page(x)
    assert page.texts[-1] == "Whole array: least 0, greatest 0; 1 NaN"
    assert "magenta if lone" in page.text
    marks = marked(page.pictures[0])
    assert 4 <= len(marks) <= 36
    assert abs(marks - np.array(place) * 128 / 2000).max() <= 6


def test_a_lone_large_value_is_the_greatest_and_white():
    x = clo.zeros((2000, 2000), "f4")
    x[1234, 567] = 1e6
    assert Page(x).texts[-2:] == ["black is 0, white 1e+06", "Whole array: least 0, greatest 1e+06; no NaN"]


def test_the_rim_of_a_transparent_region_has_no_marks_but_a_lone_infinity_has():
    y, x = np.ogrid[:1500, :1500]
    a = np.where(np.hypot(y - 500, x - 500) < 333, np.nan, y + x).astype("f4")
    assert picture_of(a).shape[-1] == 2
    a[1400, 1400] = np.inf
    marks = marked(picture_of(a))
    assert len(marks)
    assert marks.min() > 110


def test_many_scattered_nans_leave_the_picture_visible():
    a = np.ones((1024, 1024), "f4")
    a[:512:32, ::16] = np.nan
    grey, alpha = np.moveaxis(picture_of(a), -1, 0)
    assert_array_equal(grey, 255)
    assert 128 < np.median(alpha[:60]) < 192
    assert_array_equal(alpha[70:], 255)


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("shape", [(40, 30, 30), (40, 30, 30, 3), (36000,), (2, 2, 9000), (2,) * 12])
def test_the_summary_has_what_the_card_does_not_show(shape, backend):
    a = np.ones(shape, "f4")
    a.flat[[50, 51, 52, 53]] = -7.5, 900, np.nan, np.nan
    x = clo.asarray(a)
    with clo.config_context(backend=backend):
        page = Page(x)
    assert page.texts[-1] == "Whole array: least -7.5, greatest 900; 2 NaN"
    assert page.rise["bytes_to_host"] < a.nbytes / 4


@pytest.mark.parametrize(
    ("dtype", "rest", "some", "summary"),
    [
        ("u1", 9, [3, 250], "least 3, greatest 250"),
        ("i8", 0, [-(2**63), 2**63 - 1], f"least {-(2**63)}, greatest {2**63 - 1}"),
        ("?", False, [True], "least False, greatest True"),
        ("f2", 1, [np.inf, 2], "least 1, greatest inf (finite from 1 to 2); no NaN; 1 infinite"),
        ("f4", np.nan, [], "1,200 NaN"),
        ("f4", np.inf, [np.nan], "least inf, greatest inf; 1 NaN; 1,199 infinite"),
        (
            "c8",
            3 + 4j,
            [5e30 - 12e30j, complex(np.inf, np.nan)],
            "least 5, greatest 1.3e+31 in magnitude; 1 NaN",
        ),
    ],
)
def test_the_summary_of_a_colour_image(dtype, rest, some, summary):
    a = np.full((20, 20, 3), rest, dtype)
    a.flat[77 : 77 + len(some)] = some
    assert Page(clo.asarray(a)).texts[-1] == f"Whole array: {summary}"


@pytest.mark.parametrize(
    ("rest", "some", "summary"),
    [
        (1.0, [1 + 2.0**-40], "least 1, greatest 1.000000000001; no NaN"),
        (1e-310, [-1e300, -np.nan], "least -1e+300, greatest 1e-310; 1 NaN"),
        (-2.0, [-np.inf, np.inf, 5], "least -inf, greatest inf (finite from -2 to 5); no NaN; 2 infinite"),
        (np.nan, [], "400 NaN"),
        (3 - 4j, [5e300 + 12e300j, 3e-310j - 4e-310], "least 5e-310, greatest 1.3e+301 in magnitude; no NaN"),
        (
            0j,
            [complex(np.inf, np.nan), complex(1, -np.inf), 1e-200 + 7j],
            "least 0, greatest inf (finite from 0 to 7) in magnitude; 1 NaN; 1 infinite",
        ),
    ],
)
@pytest.mark.parametrize("float64", [True, False])
def test_the_summary_of_float64_does_not_need_it(rest, some, summary, float64):
    a = np.full((20, 20), rest)
    a.flat[77 : 77 + len(some)] = some
    x = clo.asarray(a)
    with forced("gpu", None, **{} if float64 else {"float64": False}):
        page = Page(x)
    assert (page.texts[-1], page.rise["fallbacks"]) == (f"Whole array: {summary}", 0)
    assert len(page.pictures) == 1


def test_a_huge_broadcast_view_is_read_once():
    row = clo.arange(5000, dtype="f4")
    row[4321] = np.nan
    page = Page(clo.broadcast_to(row, (10**6, 10**6, 5000))[..., None])
    assert page.texts[-1] == "Whole array: least 0, greatest 4999; 1,000,000,000,000 NaN"
    assert page.pictures[0][0, [0, 10], 1].tolist() == [255, 153]


def test_endless_sliding_windows_are_only_sampled_and_the_card_says_so():
    windows = np.lib.stride_tricks.sliding_window_view(clo.arange(2 * 10**6, dtype="f4"), 10**6)
    page = Page(windows)
    assert page.texts[-1].startswith("Too many overlapping elements")
    assert_allclose(page.pictures[0][[0, -1], [0, -1]], [0, 255], atol=3)


def test_the_largest_card_downloads_little_and_makes_no_copy(monkeypatch):
    x = clo.zeros((6, 2000, 2000, 4), "f2")
    x[:, 777, 888, 1] = np.nan
    sizes, take = [], Pool.take
    monkeypatch.setattr(Pool, "take", lambda pool, nbytes: sizes.append(nbytes) or take(pool, nbytes))
    page = Page(x)
    assert all(len(marked(picture)) for picture in page.pictures)
    assert page.rise["bytes_to_host"] < MOST_BYTES
    assert max(sizes) < x.size / 4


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


@pytest.mark.parametrize("dtype", ["i4", "i8", "u2"])
def test_labels_have_distinct_colours(dtype):
    labels = np.arange(900).reshape(30, 30).repeat(64, 0).repeat(64, 1).astype(dtype)
    page = Page(clo.asarray(labels))
    colours = np.unique(page.pictures[0].reshape(-1, 3), axis=0)
    assert (len(colours), "labels in colours" in page.text) == (900, True)
    assert not page.pictures[0][0, 0].any()
    assert page.rise["bytes_to_host"] < MOST_BYTES


def test_other_integers_stay_grey():
    stripes = np.arange(64).repeat(64).reshape(64, 64)
    for image in (
        noise(64, 64).astype("u2"),
        noise(64, 64).astype("i4") * (stripes > 50),
        stripes,
        stripes.T,
    ):
        assert picture_of(image).ndim == 2
