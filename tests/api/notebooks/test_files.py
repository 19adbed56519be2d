"""NumPy's functions that write files. Warnings are errors here, and so is the fallback."""

import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import counting, images

VIEWS = [np.copy, np.transpose, lambda a: a[::-1, 1::2], lambda a: a[1, 2], lambda a: a[:0]]
A = images((4, 6))


@pytest.mark.parametrize("pick", VIEWS)
@pytest.mark.parametrize("backend", ["auto", "opencl"])
def test_save(pick, backend, tmp_path):
    x = pick(clo.asarray(A))
    with clo.config_context(backend=backend), counting() as rise:
        assert np.save(tmp_path / "x", x) is None
    assert_array_equal(np.load(tmp_path / "x.npy"), pick(A), strict=True)
    assert (rise["bytes_to_host"], rise["fallbacks"]) == (x.nbytes, 0)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_savez_of_host_and_device_arrays(save):
    x, file = clo.asarray(A), io.BytesIO()
    save(file, x.T, A, row=x[1], name="text")
    file.seek(0)
    with np.load(file) as found:
        for key, expected in {"arr_0": A.T, "arr_1": A, "row": A[1], "name": "text"}.items():
            assert_array_equal(found[key], expected, strict=True)


def test_savetxt_with_keywords():
    file = io.StringIO()
    np.savetxt(fname=file, X=clo.asarray([[1, 2], [3, 4]]).T, fmt="%d", delimiter=",")
    assert file.getvalue() == "1,3\n2,4\n"


def test_an_error_of_the_file_is_passed_on(tmp_path):
    with pytest.raises(FileNotFoundError):
        np.save(tmp_path / "missing" / "x", clo.asarray(A))
