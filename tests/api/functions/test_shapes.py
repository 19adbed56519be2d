"""Changes of shape, and the functions that copy elements to new places."""

import hypothesis.extra.numpy as hnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.functions.twins import check, check_refused, lines, moving_strides, numbers, refusals


@st.composite
def views(draw):
    """A sample whose axes are stepped, reversed, broadcast and permuted."""
    shape = draw(hnp.array_shapes(min_dims=1, max_dims=4, max_side=4))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1, 0])) for _ in shape]
    order = draw(st.just(range(len(shape))) | st.permutations(range(len(shape))))
    base = numbers([max(n * abs(step), 1) for n, step in zip(shape, steps, strict=True)])
    index = tuple(slice(None, None, step or 1) for step in steps)
    return base, lambda a: np.broadcast_to(a[index], shape).transpose(order)


@given(views(), st.sampled_from("CFA"), st.data())
def test_reshape_is_a_view_exactly_where_numpys_is(sample, order, data):
    left, shape = sample[1](sample[0]).size, []
    for _ in range(data.draw(st.integers(0, 3))):
        shape.append(data.draw(st.sampled_from([n for n in range(1, left + 1) if left % n == 0])))
        left //= shape[-1]
    check(f"xp.reshape(a, {[*shape, -1]}, order={order!r})", samples={"a": sample})


@given(views(), st.sampled_from("CFAK"))
def test_ravel_and_new_arrays_follow_numpys_orders(sample, order):
    check(f"xp.ravel(a, {order!r}), a.flatten({order!r})", samples={"a": sample})
    for got, wanted in check(
        f"xp.ones_like(a, order={order!r}), xp.copy(a, {order!r})", samples={"a": sample}
    ):
        assert moving_strides(got) == moving_strides(wanted)


@pytest.mark.parametrize(
    "line",
    lines("""
    xp.reshape(scalar, -1)  xp.reshape(m, (i[0], 6))  xp.ravel(scalar)  xp.flip(scalar)
    xp.reshape(empty, (0, 5))  xp.squeeze(deep)  xp.transpose(deep)  xp.flip(deep)  xp.ravel(deep, "F")
    xp.tile(deep, 2)  xp.roll(deep, 1, 0)  xp.concatenate([deep, deep])  xp.repeat(deep, 2, 5)  xp.split(v, i)
    xp.dsplit(x, 2)  xp.atleast_1d(scalar, v)  xp.atleast_2d(v)  xp.broadcast_arrays(m, row, scalar)
    xp.real(z)  xp.imag(z.T)  m.view("u1")  z.view("f4")  np.fliplr(m=m)
    np.lib.stride_tricks.sliding_window_view(stepped, 2, 1)  np.unstack(v)  np.unstack(stepped)
    xp.concatenate([half, z, mask])  xp.concatenate([m], dtype=int, casting="unsafe")  xp.concatenate([v, []])
    xp.concatenate([m[2:], m[:2]], out=out)  xp.stack([row, row, row], out=out)  xp.stack([scalar, scalar])
    xp.hstack([v, 1.5])  xp.append(small, 3)  xp.append(m, m, 0)  xp.column_stack([v, v])  xp.tile(scalar, 3)
    xp.tile(m, 0)  xp.tile(half, 1)  xp.repeat(scalar, 2, 0)  xp.repeat(v, counts * 0)
    xp.repeat(z, [1, 0, 2], 0)  xp.repeat(v, 2.0)  xp.repeat(m, mask[0], 1)  xp.roll(m, 1, (0, 0))
    xp.roll(scalar, 1)  xp.resize(m, ())  xp.resize(scalar, 3)  xp.pad(scalar, 1)
    xp.pad(m, [[1], [2]], constant_values=scalar)  xp.pad(small, 1, constant_values=2.7)  xp.pad(z, 2, "edge")
    xp.pad(empty, ((1, 1), (0, 0)), "wrap")  xp.concatenate(turned)  xp.concatenate([turned, m], None)
    """),
)
def test_it_is_as_in_numpy(line):
    check(line)


@pytest.mark.parametrize("mode", ["edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize("array", ["stepped", "x", "m[:1]"])
def test_margins_may_be_wider_than_the_array(array, mode):
    check(f"xp.pad({array}, (2, 9), {mode!r})")


def test_joining_reads_all_parts_before_it_writes_over_them():
    x = clo.arange(5)
    assert clo.concatenate([x[2:], x[:2]], out=x) is x
    assert x.tolist() == [2, 3, 4, 0, 1]


def test_python_numbers_are_weak_in_a_flat_concatenation():
    assert clo.concatenate([clo.ones(2, "f4"), 1.5], None).dtype == np.float32


@pytest.mark.parametrize("place", [clo.asarray, np.asarray])
def test_repeats_whose_sum_wraps_are_refused(place):
    with pytest.raises(ValueError, match=r"^repeat: "):
        clo.repeat(clo.zeros(6), place([2**62] * 4 + [1, 1]))


@refusals(
    ValueError="""
        xp.reshape(m, 5)  xp.reshape(m, (-1, -1))  xp.reshape(m, 12, order="K")  xp.ravel(m, "X")
        xp.transpose(x, (0, 0, 1))  xp.squeeze(m, 0)  xp.rot90(v)  xp.broadcast_to(m, (4, 4))  xp.split(m, 2)
        xp.broadcast_arrays(m, v)  xp.concatenate([])  xp.concatenate([m, v])  xp.concatenate([scalar])
        xp.concatenate([m, m], out=out)  xp.stack([m, v])  xp.vstack([m, v])  xp.append(m, v, 0)
        xp.tile(m, -1)  xp.repeat(v, [1, 2])  xp.repeat(m, i, 1)  xp.roll(m, (1, 2, 3), (0, 1))  xp.pad(m, -1)
        xp.pad(m, 1, "x")  xp.pad(m, (1, 2, 3))  xp.pad(empty, 1, "edge")
        xp.pad(m, 1, "edge", constant_values=1)
    """,
    TypeError="""
        xp.reshape(m, 12.0)  xp.concatenate([m], out=ints)  xp.concatenate([m], out=out, dtype="f4")
        xp.concatenate(iter([m]))  xp.tile(m, 1.5)  xp.repeat(v, v)  xp.pad(m, 1.0)
    """,
    AxisError="""
        xp.moveaxis(m, 0, 2)  xp.swapaxes(m, 0, 2)  xp.flip(m, 2)  xp.expand_dims(m, 3)
        xp.concatenate([m, m], 2)  xp.stack([m], 3)  xp.repeat(m, 2, 2)  xp.roll(m, 1, 2)
    """,
)
def test_it_is_refused_as_in_numpy(line, error):
    check_refused(line, error)
