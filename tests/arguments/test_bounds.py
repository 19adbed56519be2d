"""An array that reaches outside its buffer gets to no kernel and no transfer, whatever the call."""

import ast
import copy
import pickle
import re

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import clarray_ops as clo
from clarray_ops.runtime.arrays import ArrayBase
from tests.api.functions.twins import leaves, on_device
from tests.api.support import counting, plain
from tests.arguments.running import is_function, library_run, quietly
from tests.arguments.values import SAMPLES
from tests.records.table import FAMILIES

OUTSIDE = "past its buffer"
# These take nothing from the array but its shape, its dtype, its queue or its events.
UNREAD = re.compile(
    r"_like\(|like=|np\.(shape|ndim|size|result_type|can_cast|common_type|is\w+obj)\(|"
    r"\.(setflags|add_event|finish)\(|imag\(m\)"
)
# These may give the array itself, or a view of all of it, which the next call refuses.
PASSED_ON = re.compile(r"\.(to_device|with_queue|view|real|imag|broadcast_arrays)\(|getattr\(z")


def over(memory, like, kind=clo.Array, **changes):
    """With the layout of `like`, but for the changes."""
    layout = {"shape": like.shape, "strides": like.strides, "offset": 0, **changes}
    return kind(clo.get_queue(), dtype=like.dtype, data=memory, **layout)


def buffer_of(data):
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(clo.get_queue().context, flags, hostbuf=data)


def bytes_in(memory):
    return over(memory, np.empty(memory.size, np.uint8)).get().tobytes()


def arrays_in(line):
    names = {node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)}
    return sorted(name for name in names & SAMPLES.keys() if SAMPLES[name].size)


def outcome(line, name, kind):
    """Of the line, with one of its arrays in a buffer that lacks the last byte."""
    data, run = SAMPLES[name].tobytes()[:-1], library_run(on_device)
    run.names[name] = over(memory := buffer_of(data), SAMPLES[name], kind)
    try:
        result, _ = quietly(run, line)
        for view in leaves(result) if PASSED_ON.search(line) else ():
            clo.asnumpy(view if view.base is None else view.base)
    except ValueError as error:
        run.assert_untouched()
        assert bytes_in(memory) == data
        return str(error)
    return "answered"


@pytest.mark.parametrize("family", [name for name in FAMILIES if name != "settings"])
def test_every_call_refuses_each_of_its_arrays_and_writes_nothing(family):
    with clo.config_context(backend="auto"):  # so that the fallback is asked too
        outcomes = {
            (line, name, kind.__module__): outcome(line, name, kind)
            for line in FAMILIES[family]
            if not UNREAD.search(line)
            for name in arrays_in(line)
            for kind in ((clo.Array, cla.Array) if is_function(line) else (clo.Array,))
        }
    assert outcomes
    assert {case: text for case, text in outcomes.items() if OUTSIDE not in text} == {}


GOOD = np.arange(12, dtype="f4").reshape(3, 4)
REACHES = {
    "one row more": {"shape": (4, 4)},
    "an offset of one byte": {"offset": 1},
    "an offset past the end": {"offset": 2**40},
    "a negative offset": {"offset": -4},
    "a long stride": {"strides": (20, 4)},
    "a stride backwards from the start": {"strides": (-16, 4)},
    "a stride that is right in 32 bits": {"strides": (2**32 + 16, 4)},
    "a reach that is 0 in 64 bits": {"shape": (5, 4), "strides": (np.int64(2**62), np.int64(4))},
    "a size that is 0 in 64 bits": {"shape": (2**32, 2**32), "strides": (4, 4)},
    "no axes": {"shape": (), "strides": (), "offset": 48},
}
USES = {
    "read": lambda x: clo.add(x, 1),
    "reduced": clo.sum,
    "written": lambda x: clo.add(1, 1, out=x),
    "wrapped": clo.asarray,
    "downloaded": clo.asnumpy,
    "handed on": clo.to_pyopencl,
    "explained": lambda x: clo.explain(clo.negative, x),
}


@pytest.mark.parametrize("kind", [clo.Array, cla.Array], ids=["ours", "plain"])
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("reach", REACHES)
def test_every_way_to_reach_outside_is_refused(reach, use, kind):
    x = over(buffer_of(GOOD), GOOD, kind, **REACHES[reach])
    with counting() as rise, pytest.raises(ValueError, match=OUTSIDE):
        USES[use](x)
    assert not any(rise.values())


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize(
    "use",
    [str, repr, bytes, list, np.asarray, copy.copy, pickle.dumps, np.sum, np.sort, clo.Array.map_to_host],
    ids=lambda use: use.__name__,
)
@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
def test_pythons_and_numpys_ways_to_the_values_refuse_it(use, backend):
    with clo.config_context(backend=backend), pytest.raises(ValueError, match=OUTSIDE):
        use(over(buffer_of(GOOD), GOOD, offset=4))


def test_an_array_inside_its_buffer_is_mapped():
    assert clo.asarray(GOOD)[1:].map_to_host().tolist() == GOOD[1:].tolist()


def test_an_array_is_not_written_to_a_file_from_outside_its_buffer(tmp_path):
    with pytest.raises(ValueError, match=OUTSIDE):
        over(buffer_of(GOOD), GOOD, offset=4).tofile(tmp_path / "values")
    assert not list(tmp_path.iterdir())


CHANGES = {
    "base_data": lambda: buffer_of(GOOD.tobytes()[:-1]),
    "offset": lambda: 4,
    "strides": lambda: (20, 4),
    "dtype": lambda: np.dtype("f8"),
}
REPEATED = {
    "ufunc": lambda x, out: clo.add(x, 1, out=out),
    "resize": lambda x, out: clo.resize(x, out.shape, out=out),
    "reduction": lambda x, out: clo.sum(x, (), out=out),
}


@pytest.mark.parametrize("kind", [clo.Array, cla.Array], ids=["ours", "plain"])
@pytest.mark.parametrize("changed", [0, 1], ids=["input", "out"])
@pytest.mark.parametrize("attribute", CHANGES)
@pytest.mark.parametrize("call", REPEATED)
def test_a_repeated_call_notices_that_its_array_has_changed(call, attribute, changed, kind):
    arrays = [over(buffer_of(GOOD), GOOD, kind) for _ in range(2)]
    for _ in range(3):
        REPEATED[call](*arrays)
    (ArrayBase if kind is clo.Array else kind).__setattr__(arrays[changed], attribute, CHANGES[attribute]())
    with counting() as rise, pytest.raises(ValueError, match=f"{OUTSIDE}|elements overlap"):
        REPEATED[call](*arrays)
    assert not rise["launches"]


def test_a_repeated_call_notices_that_its_array_has_grown():
    x = plain(GOOD)
    for _ in range(3):
        clo.sum(x)
    x.shape = (4, 4)
    with pytest.raises(ValueError, match=OUTSIDE):
        clo.sum(x)


def test_an_array_in_a_list_is_refused():
    with pytest.raises(ValueError, match=OUTSIDE):
        clo.asarray([plain(GOOD), over(buffer_of(GOOD), GOOD, offset=4)])


def test_a_sub_buffer_ends_where_it_ends_though_its_parent_goes_on():
    part = buffer_of(np.zeros(1024, "f4")).get_sub_region(0, GOOD.nbytes - 1)
    with pytest.raises(ValueError, match=OUTSIDE):
        clo.sum(over(part, GOOD))


@pytest.mark.parametrize("nbytes", [1001, 1002])
def test_a_pooled_block_ends_where_its_padding_does(nbytes):
    block = clo.zeros(nbytes, "u1").base_data
    assert clo.asarray(over(block, np.empty(block.size, "u1"))).size >= nbytes
    with pytest.raises(ValueError, match=OUTSIDE):
        clo.sum(over(block, np.empty(block.size + 1, "u1")))


def test_an_array_without_a_buffer_is_refused():
    x = over(buffer_of(GOOD), GOOD)
    x.base_data = None
    with pytest.raises(ValueError, match=OUTSIDE):
        clo.sum(x)
