"""Against the recorded outputs of PyTorch, TensorFlow, TensorFlow Lite and Pillow 12."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.compat.promises import promises_of
from tests.compat.record import FOLDER, NAMES, checksum, recorded_calls, sample
from tests.compat.support import ours

VERSIONS = {
    "pillow12": "12.3",
    "torch": "2.13",
    "tensorflow": "2.22",
    "tensorflow1": "2.22",
    "tflite": "2.22",
}


def recorded(name, key):
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return arrays[key]


@pytest.mark.parametrize("name", NAMES)
def test_records_are_of_the_pinned_version(name):
    assert str(recorded(name, "version")).startswith(VERSIONS[name] + ".")


@pytest.mark.parametrize("promise", promises_of(*NAMES), ids=str)
def test_results_are_as_recorded(promise):
    records = recorded(promise.compat, str(promise))
    for (a, keywords), expected in zip(recorded_calls(promise), records, strict=True):
        for result in ours(a, **keywords):
            call = f"{a.shape} {keywords}"
            if promise.steps == 0:
                assert checksum(result) == expected, call
            else:
                assert_allclose(sample(result), expected, 0, promise.tolerance(a, result.shape), err_msg=call)
