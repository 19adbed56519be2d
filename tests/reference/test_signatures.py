"""The reference can stand in for the public functions."""

import inspect

import pytest

import clarray_ops as clo
from clarray_ops import reference


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


@pytest.mark.parametrize("name", reference.__all__)
def test_same_name_and_parameters(name):
    assert parameters(getattr(reference, name)) == parameters(getattr(clo, name))
