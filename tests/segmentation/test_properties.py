"""`regionprops_table` against scikit-image."""

import numpy as np
import pytest
import skimage.measure
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.segmentation import regionprops_table
from clarray_ops.testing import assert_matches_reference
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.ndimage.labelled import patches

SOLID = [
    "label", "area", "num_pixels", "bbox", "area_bbox", "extent", "centroid", "centroid_weighted",
    "intensity_min", "intensity_max", "intensity_mean", "intensity_std", "equivalent_diameter_area",
    "inertia_tensor", "inertia_tensor_eigvals", "axis_major_length", "axis_minor_length",
]  # fmt: skip
PLANAR = [*SOLID, "eccentricity", "orientation", "perimeter"]


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize(
    ("rank", "channels", "dtype", "spacing"),
    [(2, (), "f4", None), (2, (3,), "u1", 0.3), (3, (), "i2", (2, 0.5, 1))],
)
@settings(max_examples=max(settings().max_examples // 10, 2))
@given(data=st.data(), seed=st.integers(0, 99))
def test_as_scikit_image(kind, rank, channels, dtype, spacing, data, seed):
    shape = data.draw(st.tuples(*[st.integers(2, 40 if rank == 2 else 12)] * rank))
    intensity = clo.asarray((np.random.default_rng(seed).random(shape + channels) * 200).astype(dtype))
    labels, names = clo.asarray(patches(shape, 9, seed)), PLANAR if rank == 2 else SOLID
    with forced(kind, None):
        assert_matches_reference(regionprops_table, labels, intensity, names, spacing=spacing)


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("scale", [0, 1, 7001], ids=["none", "dense", "sparse"])
@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:skimage")
def test_the_columns_are_scikit_images(backend, scale):
    """Also for a square and a bar, whose orientations are ties."""
    labels = np.zeros((12, 16), "i4")
    labels[1:4, 1:4], labels[5:11, 2:4], labels[0, 7:], labels[3, 9], labels[11, 0] = 3, 1, 6, 7, -2
    labels[5:10, 7:12] = 4 * np.tri(5)
    labels, intensity = labels * scale, np.random.default_rng(0).random((12, 16, 2)).astype("f4")
    names = [*PLANAR[::-1], "mean_intensity"]
    expected = skimage.measure.regionprops_table(labels, intensity, names, separator="_")
    with clo.config_context(backend=backend):
        found = regionprops_table(labels, intensity, names, separator="_")
    assert list(found) == list(expected)
    for key, column in expected.items():
        np.testing.assert_allclose(found[key], column, 1e-6, 1e-9, err_msg=key, strict=True)


def test_a_nan_in_an_objects_box_does_not_reach_it():
    labels, intensity = clo.asarray([[1, 2], [0, 1]]), np.array([[1, np.nan], [np.inf, 3]], "f4")
    for function in regionprops_table, clo.reference.segmentation.regionprops_table:
        found = function(labels.get(), intensity, ["centroid_weighted"])
        np.testing.assert_array_equal(list(found.values()), [[0.75, np.nan]] * 2)
    assert_matches_reference(regionprops_table, labels, intensity, ["centroid_weighted"])


def test_only_the_table_is_downloaded():
    labels = clo.asarray(patches((200, 200), 5).astype("i8") << 50)
    with counting() as rise:
        table = regionprops_table(labels, properties=["label", "centroid"])
    assert table["label"].tolist() == [k << 50 for k in range(1, 6)]
    assert rise["bytes_to_host"] < 400


def test_a_thin_object_far_from_the_origin_keeps_its_moments():
    labels = np.zeros((1, 3_000_000), "u1")
    labels[0, -3:] = 1
    assert (
        regionprops_table(clo.asarray(labels), properties=["inertia_tensor"])["inertia_tensor-0-0"] == 2 / 3
    )


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ("x, properties=['solidity']", AttributeError, "the properties are label, area"),
        ("x, extra_properties=[len]", ValueError, "the properties are"),
        ("x, properties=['intensity_mean']", AttributeError, "intensity_image"),
        ("x[None], properties=['perimeter']", NotImplementedError, "3-D"),
        ("x, properties=['perimeter'], spacing=(1, 2)", NotImplementedError, "isotropic"),
        ("x, spacing=(1, 2, 3)", ValueError, "spacing"), ("x, x[:1]", ValueError, "shape"),
        ("x > 0", TypeError, "ambiguous"), ("x[0]", TypeError, "2-D and 3-D"),
    ],
)  # fmt: skip
def test_refusals(line, error, words):
    with pytest.raises(error, match=words):
        eval(f"f({line})", {"f": regionprops_table, "x": clo.asarray(np.eye(3, dtype="i4"))})
