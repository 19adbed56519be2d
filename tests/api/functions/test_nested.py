"""Device arrays inside lists and keyword arguments."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.support import counting


def test_a_list_of_device_arrays_is_stacked_on_the_device():
    host = np.arange(6, dtype=np.float32).reshape(2, 3)
    x = clo.asarray(host)
    with counting() as counted:
        found = clo.asarray([[x[1], x[0, ::-1]], [[7, 8, 9], [x.max(), 0.5, x[0, 1]]]])
    expected = np.asarray([[host[1], host[0, ::-1]], [[7, 8, 9], [host.max(), 0.5, host[0, 1]]]])
    np.testing.assert_array_equal(found.get(), expected, strict=True)
    assert counted["bytes_to_host"] == 0


def test_a_list_of_elements_can_be_appended():
    x = clo.arange(3)
    assert np.append(x, [x[0]]).tolist() == [0, 1, 2, 0]


def test_a_ragged_list_is_refused():
    with pytest.raises(ValueError, match=r"asarray: .* \(2,\) and \(3,\)"):
        clo.asarray([clo.zeros(2), clo.zeros(3)])


def test_a_view_takes_a_device_scalar_by_keyword():
    host = np.arange(12).reshape(3, 4)
    assert np.diagonal(clo.asarray(host), offset=clo.asarray(1)).tolist() == host.diagonal(1).tolist()


def test_a_norm_takes_its_order_from_the_device():
    assert float(np.linalg.norm(clo.asarray([3.0, -4.0]), clo.asarray(1))) == 7
