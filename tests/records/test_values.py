"""Every operation gives its reference's answer: for any dtype and layout, into `out`, and when repeated."""

import inspect

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops.testing.operations import operation_of
from tests.api.functions.twins import leaves, moving_strides, on_device, on_host
from tests.api.support import DTYPES, counting
from tests.arguments.outcomes import check
from tests.arguments.values import SAMPLES as ALL_ARRAYS
from tests.records import support
from tests.records.record import Sample
from tests.records.support import arrays_of, assert_unchanged, by_reference, firsts, judged, over, placed
from tests.records.table import OPERATIONS, UFUNCS, USES

# tests/api/elementwise has every loop of the ufuncs, and they share one kernel for each layout.
_PLAIN_UFUNCS = [record.samples[0] for record in UFUNCS if not record.samples[1:]]
DISTINCT = [sample for sample in support.WITH_ARRAYS if sample not in _PLAIN_UFUNCS]
_IMAGE_MODULES = "clo.ndimage.", "clo.segmentation.", "clo.vision."
OF_IMAGES = [sample for sample in firsts() if sample.line.startswith(_IMAGE_MODULES)]
# In elements. A call is first planned, then kept, and then served from what was kept.
OFFSETS = [0, 0, 0, 64, 32, 1, 0]


@over(support.SAMPLES)
def test_it_gives_the_references_answer(sample):
    judged(sample, placed(sample.arrays), sample.record.function)


def with_data_as(sample, dtype):
    """The data is the float32 arrays, or else the first array."""
    arrays = sample.arrays
    names = [name for name, a in arrays.items() if a.dtype == np.float32] or list(arrays)[:1]
    if dtype == "?" and "definite" in arrays:  # of truths, only the identity is definite
        arrays = arrays | {"definite": arrays["definite"] > 2}
    return {name: a.astype(dtype) if name in names else a for name, a in arrays.items()}


@pytest.mark.parametrize("dtype", DTYPES)
@over([sample for sample in firsts() if sample in DISTINCT and sample not in OF_IMAGES])
@pytest.mark.one_in(14)
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning", "ignore:Converting input from bool")
def test_each_of_its_dtypes(sample, dtype):
    sample = sample.without_out()
    if dtype in sample.record.without_kernel:
        with pytest.raises(clo.UnsupportedError, match="no kernel"):
            judged(sample, placed(with_data_as(sample, dtype)))
    elif dtype in sample.record.dtypes:
        judged(sample, placed(with_data_as(sample, dtype)))
    else:
        with pytest.raises(sample.record.refusal):
            by_reference(sample, with_data_as(sample, dtype))


@pytest.mark.parametrize("dtype", DTYPES)
@over(OF_IMAGES)
@pytest.mark.one_in(28)  # neighbours share their kernels
@pytest.mark.filterwarnings("ignore:promoting specified output dtype", "ignore:.*Did you mean to give a bool")
def test_each_dtype_of_images(sample, dtype):
    test_each_of_its_dtypes(sample, dtype)


@over([sample for sample in firsts() if len(sample.record.dtypes) < len(DTYPES)])
def test_any_other_dtype_is_refused_by_name(sample):
    sample, function = sample.without_out(), sample.record.function
    for dtype in set(DTYPES) - set(sample.record.dtypes):
        args, keywords = sample.arguments(placed(with_data_as(sample, dtype)))
        with pytest.raises(sample.record.refusal, match=rf"^(\w+\.)?{function.__name__}: "):
            function(*args, **keywords)


def spread(a):
    """The first row or element, broadcast."""
    return a[:1].copy(), lambda base: np.broadcast_to(base, a.shape)


def owners(result, arrays):
    """For each array of the result that is a view, the names of the operands that it may be a view of."""

    def shares(a, b):
        if isinstance(a, np.ndarray):
            return np.may_share_memory(a, b)
        return isinstance(a, clo.Array) and a.size and b.size and a.base_data.int_ptr == b.base_data.int_ptr

    found = [(x, [name for name, a in arrays.items() if shares(x, a)]) for x in arrays_of(result)]
    return [(names, moving_strides(x)) for x, names in found if names]


@pytest.mark.parametrize("layout", [support.stepped, support.turned, spread])
@over(DISTINCT)
@pytest.mark.one_in(3)
def test_any_layout_gives_the_same_and_a_view_where_numpy_does(sample, layout):
    def place(how):
        views = placed(sample.arrays, how, layout)
        written = {name: a for name, a in sample.arrays.items() if name in support.written_by(sample)}
        return views | placed(written, how, support.stepped if layout is spread else layout)

    ours, theirs = place(on_device), place(on_host)
    assert owners(judged(sample, ours), ours) == owners(by_reference(sample, theirs), theirs)


@pytest.mark.parametrize("axis", [0, -1])
@over(firsts())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_arrays_without_elements_are_answered_or_refused_as_by_the_reference(sample, axis):
    sample = sample.without_out()
    arrays = {name: a.take([], axis) for name, a in sample.arrays.items()}
    try:
        by_reference(sample, arrays)
    except (ValueError, IndexError) as error:
        with pytest.raises(IndexError if isinstance(error, IndexError) else ValueError):
            sample.as_function()(*placed(arrays).values())
    else:
        judged(sample, placed(arrays))


def takes_out(record):
    operation = operation_of(record.function)
    return operation.returns_outs and operation.out_name in inspect.signature(record.own).parameters


@over(firsts(filter(takes_out, OPERATIONS)))
def test_out_gets_what_would_be_returned(sample):
    sample, function = sample.without_out(), sample.record.function
    args, keywords = sample.arguments(placed(sample.arrays))
    expected = [x.get() for x in leaves(function(*args, **keywords))]

    def call(values):
        outs = tuple(map(clo.asarray, values))
        given = {operation_of(function).out_name: outs if outs[1:] else outs[0]}
        return outs, lambda: function(*args, **keywords, **given)

    outs, run = call([np.logical_not(x).astype(x.dtype) for x in expected])
    assert list(map(id, leaves(run()))) == list(map(id, outs))
    assert_unchanged(outs, dict(enumerate(expected)))

    misshapen = [np.ones((*x.shape[:-1], 11), x.dtype) for x in expected]
    outs, run = call(misshapen)
    if expected[0].ndim:  # a result without axes may be broadcast
        with pytest.raises(ValueError, match=rf"^(\w+\.)?{function.__name__}: "):
            run()
        assert_unchanged(outs, dict(enumerate(misshapen)))


def turns(sample, offsets):
    """The sample with new floats, new values in its arrays and a new layout, for each of the offsets."""
    for turn, offset in enumerate(offsets):
        arrays = support.other_values(sample.arrays, turn)
        again = sample.with_floats_times(1 - max(turn - 2, 0) / 16)
        yield again, arrays, lambda a, offset=offset: support.shifted(a, offset)


@over(support.SAMPLES)
def test_a_repeated_call_takes_its_new_values_offsets_and_numbers(sample):
    results = []
    for again, arrays, layout in turns(sample, OFFSETS if sample in DISTINCT else OFFSETS[:4]):
        results += [(x, clo.asnumpy(x)) for x in arrays_of(judged(again, placed(arrays, layout=layout)))]
    assert all(clo.asnumpy(x).tobytes() == first.tobytes() for x, first in results)


@pytest.mark.parametrize("line", [*USES["ufunc methods"], *USES["indexing"], *USES["operators"]])
def test_so_does_a_repeated_operator(line):
    for _, arrays, layout in turns(Sample(line), OFFSETS[:5]):
        assert check(line, samples=ALL_ARRAYS | {name: layout(a) for name, a in arrays.items()}) is None


@over(support.SAMPLES)
def test_a_repeated_call_builds_nothing_and_downloads_no_data(sample):
    function = sample.as_function()
    function(*placed(sample.arrays).values())
    arrays = placed(sample.arrays)
    with counting() as rise:
        function(*arrays.values())
    assert rise["builds"] == rise["fallbacks"] == 0
    # A truth, or the total, the least and the greatest of some values; or 256 counts.
    assert rise["bytes_to_host"] <= (24 + 2048 if sample.record.summarises else 24)
