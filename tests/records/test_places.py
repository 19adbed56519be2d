"""Every operation with its operands in every place, on every back end, and on Dask arrays."""

import dask
import dask.array as da
import numpy as np
import pyopencl.array as cla
import pytest
import xarray

import clarray_ops as clo
from tests.api.functions.twins import as_pyopencl, leaves, on_host
from tests.api.support import counting, plain, second_queue
from tests.chunked.support import computed, never
from tests.records.ndimage import BY_SCIPY
from tests.records.record import Sample
from tests.records.support import (
    SAMPLES,
    WITH_ARRAYS,
    arrays_of,
    by_reference,
    firsts,
    judged,
    over,
    placed,
    written_by,
)
from tests.records.uses import FALLBACKS


def new_arrays(result, arrays):
    return [x for x in arrays_of(result) if not any(x is given for given in arrays.values())]


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@over(SAMPLES)
def test_plain_pyopencl_operands_give_our_arrays(sample, backend):
    arrays = placed(sample.arrays, as_pyopencl)
    with clo.config_context(backend=backend):
        result = judged(sample, arrays)
    assert sample.record.summarises or {type(x) for x in new_arrays(result, arrays)} <= {clo.Array}


@pytest.mark.parametrize("backend", ["auto", "opencl", "numpy"])
@over(WITH_ARRAYS)
def test_host_operands_give_host_results(sample, backend):
    expected = by_reference(sample, placed(sample.arrays, on_host))
    with clo.config_context(backend=backend), counting() as rise:
        result = judged(sample, placed(sample.arrays, on_host))
    assert list(map(type, arrays_of(result))) == list(map(type, arrays_of(expected)))
    assert backend != "numpy" or not any(rise.values())


@over([sample for sample in WITH_ARRAYS if len(sample.arrays) > 1 and not sample.record.summarises])
def test_one_device_operand_decides_where_the_result_is(sample):
    queue = second_queue()
    for name, a in sample.arrays.items():
        arrays = placed(sample.arrays, on_host) | {name: clo.asarray(plain(a, queue))}
        for x in new_arrays(judged(sample, arrays), arrays):
            if isinstance(x, cla.Array):
                assert (type(x), x.queue) == (clo.Array, queue)
            else:
                assert any(np.shares_memory(x, a) for a in arrays.values() if isinstance(a, np.ndarray))


@over([*map(Sample, [*FALLBACKS, "np.linalg.norm(m, 2)"]), *firsts(BY_SCIPY)])
@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
def test_an_option_without_a_kernel_takes_the_fallback(sample):
    function, arrays = sample.as_function(), placed(sample.arrays).values()
    with pytest.raises(clo.UnsupportedError, match="no kernel"):
        function(*arrays)
    with clo.config_context(backend="auto"), counting() as rise:
        assert {type(x) for x in leaves(function(*arrays))} <= {clo.Array, type(None)}
    assert rise["fallbacks"] == 1


def needs_out(sample):
    """A lazy call can write to no array, and a ufunc's `where` leaves the rest of one as it is."""
    return bool(written_by(sample)) or "where=" in sample.line


@over([sample for sample in WITH_ARRAYS if not sample.record.summarises])  # see tests/chunked for those
def test_a_dask_array_gives_a_lazy_result_or_is_refused(sample):
    """With each operand alone in chunks, and with all of them."""
    sample, function = sample.without_out(), sample.record.own
    for names in {tuple(sample.arrays), *((name,) for name in sample.arrays)}:
        arrays = placed(sample.arrays, on_host)
        args, keywords = sample.arguments(arrays | {name: da.from_array(arrays[name], 2) for name in names})
        with clo.config_context(backend="numpy"), dask.config.set(scheduler=never):
            try:
                lazy = function(*args, **keywords)
            except TypeError as error:
                lazy = error
        if isinstance(lazy, TypeError):
            assert ".compute()" in str(lazy) or ("out" in str(lazy) and needs_out(sample))
            continue
        with clo.config_context(backend="numpy"), dask.config.set(scheduler="synchronous"):
            found = [computed(x) for x in leaves(lazy)]
        judged(sample, arrays, lambda *_, found=found, **__: found)


@over(WITH_ARRAYS)
def test_an_xarray_stands_for_the_device_array_that_it_holds(sample):
    def call(arrays):
        args, keywords = sample.arguments(arrays)
        return [clo.asnumpy(x) for x in arrays_of(sample.record.own(*args, **keywords))]

    expected = call(placed(sample.arrays))
    found = call({name: xarray.DataArray(x) for name, x in placed(sample.arrays).items()})
    assert [(x.shape, x.dtype) for x in found] == [(x.shape, x.dtype) for x in expected]
    if "empty" not in sample.record.name:
        np.testing.assert_equal(found, expected)
