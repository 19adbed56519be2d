"""Result dtypes and refusals, for all dtypes. Nothing here builds a kernel but the comparisons."""

import itertools
import operator

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.elementwise.values import UFUNCS, assert_like_numpy, outcome, special
from tests.api.support import DTYPES

ARRAYS = [np.array([1, 0, 3]).astype(dtype) for dtype in DTYPES]
SCALARS = [True, 2, -1, 300, 2**40, 2.5, 1e300, 1j, np.int8(2), np.float64(2), [1, 2, 3]]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def planned(function, *args, **keywords):
    found = outcome(clo.explain, function, *args, **keywords)
    return found if isinstance(found, type) else (found.shape, found.dtype)


def computed(function, *args, **keywords):
    found = outcome(function, *args, **keywords)
    found = found[0] if isinstance(found, tuple) else found
    return found if isinstance(found, type) else (found.shape, found.dtype)


@pytest.fixture
def _without_kernels():
    with clo.config_context(backend="numpy"):
        yield


@pytest.mark.usefixtures("_without_kernels")
@pytest.mark.parametrize("ufunc", UFUNCS, ids=lambda ufunc: ufunc.__name__)
def test_every_combination_of_dtypes_and_scalars(ufunc):
    ours = getattr(clo, ufunc.__name__)
    for args in itertools.product([*ARRAYS, *SCALARS], repeat=ufunc.nin):
        expected = computed(ufunc, *args)
        assert computed(ours, *args) == expected, args
        assert planned(ours, *args) == expected, args


@pytest.mark.usefixtures("_without_kernels")
@pytest.mark.parametrize("casting", ["no", "safe", "same_kind", "unsafe"])
@pytest.mark.parametrize("name", ["add", "divide", "less", "ldexp", "divmod"])
def test_dtype_out_and_casting(name, casting):
    ufunc = getattr(np, name)
    for a, b, out in itertools.product(ARRAYS[::2], [ARRAYS[1], ARRAYS[11], 2, 2.5, 1j], ARRAYS[::2]):
        assert_like_numpy(ufunc, a, b, dtype=out.dtype, casting=casting)
        assert_like_numpy(ufunc, a, b, out=(out,) * ufunc.nout, casting=casting)


def test_equiv_casting_with_a_python_number():
    assert planned(clo.add, np.ones(3), 2.5, casting="equiv") == ((3,), np.float64)
    assert planned(clo.add, np.ones(3, bool), 2, casting="equiv") is TypeError


@pytest.mark.usefixtures("_without_kernels")
def test_the_other_functions_promote_as_numpy_does():
    for a, b in itertools.product(ARRAYS, [*ARRAYS, True, 2, 2.5, 1j, np.float32(2)]):
        assert_like_numpy(np.where, ARRAYS[0], a, b)
        assert_like_numpy(np.isclose, a, b)
        for bounds in [(b, 3), (None, b), (b, None), (-1000, b)]:
            assert_like_numpy(np.clip, a, *bounds)
    for a, decimals in itertools.product(ARRAYS, [0, 1, -1]):
        assert_like_numpy(np.round, a, decimals)


@pytest.mark.parametrize(
    ("dtype", "number"), [("i1", 128), ("u1", -1), ("i8", 2**63), ("f8", 10**400)], ids=str
)
def test_a_python_integer_must_fit_in_arithmetic(dtype, number):
    x = clo.ones(3, dtype)
    for args in [(x, number), (number, x)]:
        with pytest.raises(OverflowError, match="add: "):
            operator.add(*args)


@pytest.mark.parametrize("dtype", ["i1", "u8"])
def test_any_python_integer_can_be_compared(dtype):
    info = np.iinfo(dtype)
    for compare, number in itertools.product(
        COMPARISONS, [info.min - 1, info.min, info.max, info.max + 1, 2**70]
    ):
        assert_like_numpy(compare, special(dtype), number)
    assert_like_numpy(np.less, info.min - 1, special(dtype))
    assert_like_numpy(np.less, info.max + 1, special(dtype))


@pytest.mark.parametrize("compare", COMPARISONS)
def test_signed_integers_compare_exactly_with_uint64(compare):
    signed, unsigned = np.meshgrid(special("i8"), special("u8"))
    assert_like_numpy(compare, signed, unsigned)
    assert_like_numpy(compare, unsigned, signed.astype("i1"))
