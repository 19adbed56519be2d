"""The reference can stand in for the public functions, and ours for NumPy's."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
import skimage

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.arrays.topics import TOPICS

NUMPYS = [name for name in reference.__all__ if getattr(reference, name) is getattr(np, name, None)]
UFUNCS = [
    name for name in NUMPYS if isinstance(getattr(np, name), np.ufunc) and not getattr(np, name).signature
]
UFUNC_KEYWORDS = {"out", "where", "casting", "order", "dtype", "subok", "signature"}


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def refused_arguments(ours, numpys):
    """The parameters of NumPy's function that ours does not take in the same way."""
    try:
        wanted = inspect.signature(numpys).parameters.values()
    except ValueError:  # before NumPy 2.4, the functions written in C have no signature
        return []
    own = list(inspect.signature(ours).parameters.values())
    rest = {p.kind for p in own}
    by_position = [p for p in own if p.kind <= p.POSITIONAL_OR_KEYWORD]
    by_name = {p.name: p for p in own if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}

    def taken(k, p):
        if p.kind == p.VAR_POSITIONAL:
            return p.kind in rest
        if p.kind == p.VAR_KEYWORD or p.name == "like":  # `like` only leads NumPy to our function
            return True
        if p.kind == p.KEYWORD_ONLY:
            return p.name in by_name or p.VAR_KEYWORD in rest
        if k >= len(by_position):
            return p.VAR_POSITIONAL in rest
        optional = p.default is p.empty or by_position[k].default is not p.empty
        return optional and (p.kind == p.POSITIONAL_ONLY or by_name.get(p.name) is by_position[k])

    return [p.name for k, p in enumerate(wanted) if not taken(k, p)]


@pytest.mark.parametrize("name", sorted(set(reference.__all__) - {*NUMPYS, "quantized"}))
def test_same_name_and_parameters(name):
    assert parameters(getattr(reference, name)) == parameters(getattr(clo, name))


@pytest.mark.parametrize("name", clo.quantized.__all__)
def test_same_name_and_parameters_when_quantized(name):
    assert parameters(getattr(reference.quantized, name)) == parameters(getattr(clo.quantized, name))


@pytest.mark.parametrize("name", clo.vision.__all__)
def test_same_name_and_parameters_in_vision(name):
    assert parameters(getattr(reference.vision, name)) == parameters(getattr(clo.vision, name))


@pytest.mark.parametrize("name", clo.ndimage.__all__)
@pytest.mark.parametrize("module", [clo.ndimage, reference.ndimage], ids=["public", "twin"])
def test_ndimage_has_scipys_parameters(module, name):
    own = [("dtype", inspect.Parameter.KEYWORD_ONLY, None)] * (name == "distance_transform_edt")
    assert parameters(getattr(module, name)) == parameters(getattr(scipy.ndimage, name)) + own


@pytest.mark.parametrize("name", clo.segmentation.__all__)
@pytest.mark.parametrize("module", [clo.segmentation, reference.segmentation], ids=["public", "twin"])
def test_segmentation_has_scikit_images_parameters(module, name):
    """None is our default for those that it deprecates."""
    homes = skimage.measure, skimage.segmentation, skimage.morphology, skimage.feature, skimage.filters
    theirs = parameters(next(getattr(home, name) for home in homes if hasattr(home, name)))
    expected = [(key, kind, None if key in ("min_size", "area_threshold") else x) for key, kind, x in theirs]
    assert parameters(getattr(module, name)) == expected


def test_our_functions_take_numpys_parameters():
    pairs = {getattr(np, name): getattr(clo, name) for name in NUMPYS if name not in UFUNCS}
    pairs.update(pair for topic in TOPICS.values() for pair in topic.items())
    if "newshape" in inspect.signature(np.reshape).parameters:  # deprecated, and gone from NumPy 2.4
        pairs[lambda a, /, shape, order="C", *, copy=None: None] = pairs.pop(np.reshape)
    refused = {numpys.__name__: refused_arguments(ours, numpys) for numpys, ours in pairs.items()}
    assert {name: found for name, found in refused.items() if found} == {}


def test_our_ufuncs_take_numpys_parameters():
    for name in UFUNCS:
        ours, numpys = getattr(clo, name), getattr(np, name)
        assert (ours.__name__, ours.nin, ours.nout) == (numpys.__name__, numpys.nin, numpys.nout)
        assert inspect.signature(ours).parameters.keys() >= UFUNC_KEYWORDS
