"""Products of matrices and vectors, against NumPy."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.functions.twins import check, check_refused, lines, refusals

PRODUCTS = lines("""
    xp.matmul(x, fortran.T)  xp.matmul(m, m[0])  xp.matmul(m[:, 0], x)  xp.matmul(v, v)  xp.matmul(empty.T, m)
    xp.matmul(empty, empty.T)  xp.matmul(x[:, None], turned.mT)  xp.matmul(spread, stepped.T)
    xp.matmul(m[:, :3], m, out)  xp.matmul(m[:, :3], m, out=(m,))  xp.matmul(m[0], m.T[:, :1], out=out[:, :1])
    xp.matmul(small, small.T, dtype='f4')  xp.matmul(v, v, out=...)  np.matmul(m, m.T, order='F')
    m @ m.T  [1, 2, 3] @ m  np.ones(3) @ m  mask @ mask.T  small @ small.T  ints @ half.T  z @ m.T
    xp.vecdot(z, z)  xp.vecdot(x, m[0])  xp.vecdot(x, m, axis=-2)
    xp.vecdot(m, m, row, axis=0)  np.vecdot(v, v)
    xp.dot(x, turned.mT)  xp.dot(m, m[0])  xp.dot(v, v)  xp.dot(small, 3)  xp.dot(scalar, m)  m.dot(m.T)
    xp.dot(empty, empty.T)  np.inner(x, m)  np.inner(v, 2)  np.vdot(z, z.T)  np.vdot(scalar, 2)
    xp.tensordot(x, m)  xp.tensordot(x, turned, 3)  xp.tensordot(v, m, 0)  xp.tensordot(x, m, (1, 0))
    xp.tensordot(x, m.T, ([2, 1], [0, 1]))  xp.tensordot(scalar, scalar, 0)
    xp.tensordot(empty, empty, (1, 1))
    np.linalg.matmul(m, m.T)  np.linalg.vecdot(m, m, axis=0)  np.linalg.tensordot(x, m, axes=2)
""")


@pytest.mark.parametrize("line", PRODUCTS)
def test_as_numpy(line):
    check(line)


@refusals(
    ValueError="""
        xp.matmul(m, m)  xp.matmul(m, 2)  xp.matmul(x, x.T)  xp.matmul(m, m.T, out)  xp.matmul(m[:, :1], m)
        xp.vecdot(m, v)  xp.vecdot(m, m[:, :1])  xp.dot(m, m)  xp.dot(m, m.T, out)  xp.tensordot(x, m.T)
        xp.tensordot(x, m, ([1], [0, 1]))  xp.tensordot(x, x, ([1, 1], [1, 1]))
    """,
    TypeError="xp.matmul(z[:, :3], m, out)  xp.matmul(m, m.T, dtype='i4')  xp.matmul(m, m.T, where=True)",
    AxisError="xp.vecdot(m, m, axis=2)",
)
def test_refusals(line, error):
    check_refused(line, error)


@pytest.mark.parametrize("shape", [(3,), (3, 1), (2, 3, 3)])
def test_an_in_place_product_must_keep_the_shape(shape):
    x = clo.ones((3, 3))
    with pytest.raises(ValueError, match=r"^matmul: "):
        x @= clo.ones(shape)
    assert x.tolist() == [[1] * 3] * 3


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (16, 16)])
def test_a_long_sum_does_not_stall(rows, columns):
    """One running float32 sum would stop at 2^24."""
    count, one = 2**24 + 2**22, clo.ones((), "f4")
    found = clo.broadcast_to(one, (rows, count)) @ clo.broadcast_to(one, (count, columns))
    assert found.tolist() == [[count] * columns] * rows


def test_a_long_sum_of_a_small_matrix_is_as_accurate_as_sum():
    count = 2**16
    found = clo.full((16, count), 0.1, "f4") @ clo.ones((count, 16), "f4")
    np.testing.assert_allclose(found.get(), count * float(np.float32(0.1)), rtol=1e-5)


@pytest.mark.parametrize("backend", ["opencl", "auto", "numpy"])
@pytest.mark.parametrize("place", [np.asarray, clo.asarray])
def test_an_out_with_a_longer_stack_gets_the_product_in_each_place(backend, place):
    a, out = np.arange(4.0).reshape(2, 2), place(np.zeros((3, 2, 2)))
    with clo.config_context(backend=backend):
        clo.matmul(a, a, out=out)
    assert out.tolist() == [[[2, 3], [6, 11]]] * 3


def test_the_keywords_without_a_kernel_take_the_fallback():
    m = clo.asarray(np.arange(6.0).reshape(2, 3))
    with pytest.raises(clo.UnsupportedError, match="matmul with axes has no kernel"):
        np.matmul(m, m, axes=[(1, 0), (0, 1), (0, 1)])
    with clo.config_context(backend="auto"), pytest.warns(clo.FallbackWarning):
        assert np.vecdot(m, m, axis=0, keepdims=True).tolist() == [[9, 17, 29]]
