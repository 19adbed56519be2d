"""What a primitive declares for Dask, and formulas on their way to a worker."""

import pickle
from typing import NamedTuple

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.arguments.blocks import check_depth, check_space_to_batch
from clarray_ops.dispatch.bind import bind
from clarray_ops.dispatch.calls import operation
from clarray_ops.dispatch.operands import operand
from clarray_ops.primitives.base import Part, Primitive
from clarray_ops.primitives.copy import MoveBlocks
from tests.api.support import script
from tests.chunked.support import chunkings, computed, noise, on_device


class Request(NamedTuple):
    name: str
    shape: tuple
    dtype: np.dtype


class Whole(Primitive):
    def reference(self, a):
        return a[1:] - a[:-1]


class Differences(Whole):
    def part(self, box, shapes):
        region = ((range(box[0].start, box[0].stop + 1),), *[(cut,) for cut in box[1:]])
        return Part(Differences(self.request._replace(shape=tuple(map(len, box)))), (region,))


@operation
def differences(a, kind):
    data = operand("differences", a)
    return bind(kind(Request("differences", (data.shape[0] - 1, *data.shape[1:]), data.dtype)), data)


@given(chunks=chunkings((11, 5)))
def test_a_new_primitive_is_lazy_if_it_declares_its_regions(chunks):
    x = da.from_array(a := noise((11, 5)), chunks)
    assert_array_equal(computed(differences(x, Differences)), np.diff(a, axis=0), strict=True)
    with pytest.raises(TypeError, match=r"differences: .* without computing"):
        differences(x, Whole)


@given(data=st.data(), to_depth=st.booleans())
def test_any_box_of_a_move(data, to_depth):
    a = noise((3, 4, 6, 2))
    if to_depth:
        request = check_depth("space_to_depth", a, 2, "NHWC", "DCR", None)
    else:
        request = check_space_to_batch(a, (2, 3), [(1, 1), (0, 3)], None, None, 7, None)
    starts = [data.draw(st.integers(0, n - 1)) for n in request.shape]
    box = [range(k, data.draw(st.integers(k + 1, n))) for k, n in zip(starts, request.shape, strict=True)]
    own, (region,), crop = MoveBlocks(request).part(tuple(box), (a.shape,))
    found = own.reference(a[np.ix_(*[[k for run in runs for k in run] for runs in region])])
    assert_array_equal(
        found[np.ix_(*crop)] if crop else found, MoveBlocks(request).reference(a)[np.ix_(*box)]
    )


@given(
    chunks=chunkings((7, 5)),
    widths=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=2, max_size=2),
    mode=st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]),
)
def test_pads_and_rolls(chunks, widths, mode):
    x = da.from_array(a := noise((7, 5)), chunks)
    keywords = {"constant_values": [(1, 2), (3, 4)]} if mode == "constant" else {}
    assert_array_equal(computed(clo.pad(x, widths, mode, **keywords)), np.pad(a, widths, mode, **keywords))
    assert_array_equal(computed(clo.roll(x, widths[0], (0, 1))), np.roll(a, widths[0], (0, 1)))


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("mode", ["constant", "reflect"])
def test_the_kernels_take_parts_of_a_pad(mode):
    a = noise((7, 6))
    assert_array_equal(computed(clo.pad(on_device(a, 4), (5, 2), mode), clo.Array), np.pad(a, (5, 2), mode))


@pytest.mark.usefixtures("device")
def test_a_negative_exponent_is_refused_when_its_chunk_is_computed():
    assert_array_equal(computed(clo.power(2, on_device(np.arange(4), 2)), clo.Array), [1, 2, 4, 8])
    lazy = clo.power(2, on_device(np.array([1, 2, 3, -4]), 2))
    with pytest.raises(ValueError, match="negative integer powers"):
        lazy.compute()


FORMULAS = """
    import dask.array as da
    import numpy as np
    import clarray_ops as clo

    x = da.from_array(np.arange(6), 2)
    for lazy in clo.softmax(x), clo.less(x, x.astype("u8")), clo.elementwise("x * 2", "x")(x):
        print(lazy.name)
"""


def test_a_formula_has_one_name_in_every_process():
    assert script(FORMULAS) == script(FORMULAS)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("function", [clo.isclose, clo.elementwise("x - y", "x y")])
def test_a_worker_plans_a_formula_once(function, monkeypatch):
    from clarray_ops.primitives.map import planner

    sent, planned, plan = pickle.dumps(function(da.ones(10, chunks=5), 1)), [], planner.plan
    monkeypatch.setattr(planner, "plan", lambda *args: planned.append(args[1]) or plan(*args))
    for _ in range(3):
        assert_array_equal(pickle.loads(sent).compute(), function is clo.isclose)
    assert len(planned) == 1
