"""Labels, and the morphology that runs to its end, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import ndimage as scipys

import clarray_ops as clo
from clarray_ops import ndimage
from tests.kernels.machines import forced
from tests.ndimage import masks
from tests.ndimage.test_variants import KINDS, placed


@KINDS
@pytest.mark.parametrize("changes", [{}, {"wide_indices": True, "racy_words": False}])
@given(data=st.data())
def test_labels_are_scipys(kind, changes, data):
    shape = data.draw(masks.shapes())
    mask, structure = data.draw(masks.masks(shape)), data.draw(st.none() | masks.structures(len(shape)))
    values = (mask * -3).astype(data.draw(st.sampled_from(["?", "i1", "f4"])))
    expected, count = scipys.label(values, structure)
    source = placed(data, values, writable=True)
    with forced(kind, None, **changes):
        labels, found = ndimage.label(source.device, structure)
    assert_array_equal(labels.get(), expected, strict=True)
    assert (type(found), found) == (int, count)
    assert_array_equal(clo.reference.ndimage.label(values, structure)[0], expected, strict=True)


@KINDS
@given(data=st.data())
def test_floods_are_scipys(kind, data):
    shape = data.draw(masks.shapes())
    mask, seeds = data.draw(masks.masks(shape)), data.draw(masks.masks(shape)) & data.draw(masks.masks(shape))
    structure = data.draw(masks.structures(len(shape), symmetric=data.draw(st.booleans())))
    structure.flat[structure.size // 2] = True
    border = data.draw(st.integers(0, 1))
    for call in (
        lambda of, put: of.binary_fill_holes(put(mask), structure),
        lambda of, put: of.binary_propagation(put(seeds), structure, put(mask), border_value=border),
        lambda of, put: of.binary_erosion(put(~seeds), structure, -1, put(mask), border_value=border),
    ):
        with forced(kind, None):
            assert_array_equal(call(ndimage, clo.asarray).get(), call(scipys, np.array), strict=True)
        assert_array_equal(call(clo.reference.ndimage, np.array), call(scipys, np.array), strict=True)


@KINDS
@pytest.mark.parametrize("small", [True, False])
def test_hard_shapes(kind, small):
    for name, mask in masks.hard(301).items():
        for structure in (None, np.ones((3, 3))):
            with forced(kind, None, small=small):
                labels = ndimage.label(clo.asarray(mask), structure)[0]
                filled = ndimage.binary_fill_holes(clo.asarray(mask), structure)
            assert_array_equal(labels.get(), scipys.label(mask, structure)[0], name)
            assert_array_equal(filled.get(), scipys.binary_fill_holes(mask, structure), name)


def test_the_launches_do_not_depend_on_the_picture():
    def launches(mask):
        image, before = clo.asarray(mask), clo.stats()["launches"]
        ndimage.label(ndimage.binary_fill_holes(image))
        return clo.stats()["launches"] - before

    assert scipys.label(masks.spiral(64))[1] == 1
    assert len(set(map(launches, masks.hard(64).values()))) == 1


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1, 1), (2, 1, 2, 1, 2, 1, 2)])
@pytest.mark.parametrize("put", [clo.asarray, np.asarray])
def test_odd_shapes(shape, put):
    labels, count = ndimage.label(put(np.ones(shape, bool)))
    assert_array_equal(clo.asnumpy(labels), np.ones(shape, np.int32), strict=True)
    assert count == min(labels.size, 1)


@pytest.mark.parametrize(("dtype", "most"), [("u1", 255), ("i1", 127), ("?", 1), ("f2", 2048)])
def test_too_many_labels_leave_the_output_as_it_was(dtype, most):
    mask = np.arange(2 * most + 2) % 2 == 0
    out = clo.ones(mask.shape, dtype)
    with pytest.raises(RuntimeError, match=f"holds {most:,} labels, not {most + 1:,}"):
        ndimage.label(clo.asarray(mask), output=out)
    assert out.get().all()
    mask[-2] = False
    assert ndimage.label(clo.asarray(mask), output=out) == most
    assert_array_equal(out.get(), scipys.label(mask)[0])


def test_the_output_may_be_the_input():
    image = np.array([[7, 0, 7], [0, 7, 7]], np.int32)
    device = clo.asarray(image)
    assert ndimage.label(device, output=device) == 2
    assert_array_equal(device.get(), scipys.label(image)[0])


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"structure": np.ones(3)}, RuntimeError, "equal rank"),
        ({"structure": np.ones((3, 5))}, ValueError, "equal to 3"),
        ({"structure": np.tri(3)}, AssertionError, "not symmetric"),
        ({"output": np.zeros(3)}, ValueError, "output shape"),
        ({"output": complex}, TypeError, "must be real"),
    ],
)
def test_refusals(keywords, error, words):
    for label in (ndimage.label, clo.reference.ndimage.label):
        with pytest.raises(error, match=f"^ndimage.label: .*{words}"):
            label(np.ones((4, 4)), **keywords)
