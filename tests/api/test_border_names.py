"""SciPy's names for borders, and the one that SciPy and NumPy disagree on."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import clarray_ops as clo
from clarray_ops import reference
from tests.api.support import assert_on_device
from tests.reference.data import noise

NUMPYS = {"mirror": "reflect", "nearest": "edge"}
scipys_names = pytest.mark.parametrize("mode", NUMPYS)
IMAGE = noise((9, 13), "f8")
BYTES = noise((9, 13), "u1")
ROUNDING = 100 * np.finfo(float).eps  # of up to 34 terms below 1.5


def everywhere(name, a, *args, **keywords):
    """The results on a device, on the host, in the reference and in Dask."""
    function = getattr(clo, name)
    return [
        function(clo.asarray(a), *args, **keywords).get(),
        function(a, *args, **keywords),
        getattr(reference, name)(a, *args, **keywords),
        function(da.from_array(a, 4), *args, **keywords).compute(scheduler="synchronous"),
    ]


def zoomed(a, mode):
    return ndimage.zoom(a.astype(float), 2, order=1, mode=mode, grid_mode=True)


@scipys_names
def test_a_blur(mode):
    for result in everywhere("gaussian_filter", IMAGE, 2, mode=mode):
        assert_allclose(result, ndimage.gaussian_filter(IMAGE, 2, mode=mode), rtol=0, atol=ROUNDING)


@scipys_names
def test_a_resize(mode):
    batches = [library.resize_batch([IMAGE], (18, 26), mode=mode)[0] for library in (clo, reference)]
    for result in [*everywhere("resize", IMAGE, scale=2, mode=mode.upper()), *batches]:
        assert_allclose(result, zoomed(IMAGE, mode), rtol=0, atol=ROUNDING)


@scipys_names
@pytest.mark.parametrize("library", [clo, reference])
def test_a_quantised_resize(library, mode):
    a = BYTES & 0xF0  # so that sixteenths of it are whole
    found = library.quantized.resize(a, scale=2, q=clo.quantized.Params(0.5, 3), mode=mode)
    assert_array_equal(found, np.rint(zoomed(a, mode)))


@scipys_names
@pytest.mark.parametrize("library", [clo, reference])
def test_a_pyramid(library, mode):
    row = np.array([1, 4, 6, 4, 1])
    expected = ndimage.correlate(BYTES.astype(int), np.outer(row, row), mode=mode)[::2, ::2] >> 8
    assert_array_equal(library.gaussian_pyramid(BYTES, 2, mode=mode)[1], expected)


@scipys_names
def test_padding(mode):
    a = np.arange(5) ** 2
    expected = ndimage.map_coordinates(a, [np.arange(-11, 8)], order=0, mode=mode)
    assert_on_device(clo.pad(clo.asarray(a), (11, 3), mode), expected)
    assert_array_equal(reference.pad(a, (11, 3), mode), expected, strict=True)
    with pytest.raises(ValueError, match=f"pad: mode '{mode}' does not take constant_values"):
        clo.pad(a, 1, mode, constant_values=0)


def test_an_odd_mirror_is_numpys():
    found = clo.pad([1, 2, 4], 2, "mirror", reflect_type="odd")
    assert_array_equal(found, [-2, 0, 1, 2, 4, 6, 7])


@pytest.mark.parametrize("compat", ["opencv", "torch", "tensorflow1", "tflite"])
def test_a_library_takes_either_name_of_its_own_border_and_no_other_border(compat):
    expected = reference.resize(BYTES, (20, 7), mode="edge", compat=compat)
    assert_array_equal(reference.resize(BYTES, (20, 7), mode="nearest", compat=compat), expected)
    with pytest.raises(ValueError, match="has no mode='mirror'"):
        clo.resize(BYTES, (20, 7), mode="mirror", compat=compat)


def test_a_library_without_the_edge_refuses_its_other_name():
    with pytest.raises(ValueError, match=r"has no mode='nearest'.* it has mode='renormalize'"):
        clo.resize(BYTES, (20, 7), mode="nearest", compat="pillow")


@pytest.mark.parametrize("mode", ["reflect", "Reflect"])
@pytest.mark.parametrize(
    ("library", "make"),
    [(clo, clo.asarray), (clo, np.asarray), (clo, da.from_array), (reference, np.asarray)],
)
def test_a_blur_asks_which_reflection_is_meant(library, make, mode):
    with pytest.raises(
        ValueError, match=r'gaussian_filter: .*"symmetric" for SciPy.*"mirror" for numpy\.pad'
    ):
        library.gaussian_filter(make(IMAGE), 1, mode=mode)


def test_a_blur_does_not_offer_what_it_refuses():
    with pytest.raises(ValueError, match="'mirror'") as caught:
        clo.gaussian_filter(IMAGE, 1, mode="bounce")
    assert "reflect" not in str(caught.value)


def test_elsewhere_reflect_is_numpys():
    assert_array_equal(*[reference.resize(IMAGE, scale=2, mode=mode) for mode in ("reflect", "mirror")])
