"""x[index], x[index] = value, and the functions that take indices."""

import hypothesis.extra.numpy as hnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from tests.api.functions.twins import (
    by_numpy,
    check,
    check_refused,
    lines,
    numbers,
    on_device,
    on_host,
    refusals,
    whole,
)
from tests.api.support import assert_on_device, counting

INDEX_DTYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
PICKS = [whole, np.transpose, lambda a: a[..., ::-2] if a.ndim else a, lambda a: a[::-1] if a.ndim else a]


@st.composite
def indexings(draw):
    """The text `a[...]`, and its samples. Indices that are on a device have one dtype, to save builds."""
    base = numbers(draw(hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)))
    samples, entries = {"a": (base, draw(st.sampled_from(PICKS)))}, []
    left, ellipsis = list(samples["a"][1](base).shape), False
    common = draw(hnp.array_shapes(min_dims=0, max_dims=2, max_side=3))

    def array(values):
        how = draw(st.sampled_from(["device", "host", "list"]))
        if how == "device":
            samples[name := f"k{len(samples)}"] = values
            return name
        if how == "list" and values.size:
            return repr(values.tolist())
        dtype = "?" if values.dtype == bool else draw(st.sampled_from(INDEX_DTYPES[:4]))
        return f"np.array({values.tolist()}, {dtype!r}).reshape({values.shape})"

    for kind in draw(st.lists(st.sampled_from("isaaamnbe"), max_size=5)):
        if kind in "nb":
            entries.append("None" if kind == "n" else draw(st.sampled_from(["True", "np.True_", "False"])))
        elif kind == "e" and not ellipsis:
            entries.append("...")
            ellipsis = True
            del left[: draw(st.integers(0, len(left)))]
        elif kind == "m" and left:
            used = draw(st.integers(1, len(left)))
            entries.append(array(draw(hnp.arrays(bool, tuple(left[:used])))))
            del left[:used]
        elif left:
            n = left.pop(0)
            if kind == "s" or not n:
                entries.append(repr(draw(st.slices(n))))
            elif kind == "i":
                entries.append(str(draw(st.integers(-n, n - 1))))
            else:
                shape = draw(st.sampled_from([common, common[1:], tuple(1 for _ in common)]))
                entries.append(array(draw(hnp.arrays("i8", shape, elements=st.integers(-n, n - 1)))))
    if ellipsis:
        entries += ["slice(None)"] * len(left)
    return f"a[({''.join(entry + ', ' for entry in entries)})]", samples


def shape_if_valid(line, samples):
    """None if the indices do not broadcast, which we must then find too."""
    try:
        return by_numpy(line, samples)[1].shape
    except IndexError:
        check_refused(line, IndexError, samples)
        return None


@given(indexings())
def test_any_index_reads_what_numpy_reads(indexing):
    line, samples = indexing
    if shape_if_valid(line, samples) is not None:
        check(line, samples=samples)


@given(indexings(), st.data())
def test_any_index_writes_what_numpy_writes(indexing, data):
    line, samples = indexing
    shape = shape_if_valid(line, samples)
    if shape is not None:
        kept = shape[data.draw(st.integers(0, len(shape))) :]
        own = [data.draw(st.sampled_from([n, 1])) for n in kept]
        value = data.draw(st.sampled_from(["value", f"np.arange({np.prod(own, dtype=int)}).reshape({own})"]))
        check(f"{line} = {value}", samples={**samples, "value": np.asarray(numbers(own) + 50)})


@pytest.mark.parametrize("place", [on_device, on_host])
@pytest.mark.parametrize("dtype", INDEX_DTYPES)
def test_indices_of_every_dtype_reach_beyond_what_their_dtype_holds(dtype, place):
    a, index = numbers((200, 3)), np.array([127, 0, -100 if dtype[0] == "i" else 199, 5], dtype)
    assert_on_device(clo.asarray(a)[place(index, whole)[1], 2], a[index, 2])


@pytest.mark.parametrize(
    "line",
    lines("""
    m[1, 2]  m[1, 2, ...]  m[xp.argmax(m[:, 0])]  m[i[1]:i[0]]  m[[i[0], i[1]]]  m[range(2)]  m[[]]
    m[(0, 1),]  m[np.array(1)]  m[np.zeros(0, bool)]  empty[[1]]  scalar[True]  scalar[()]  deep[[1, 0]]
    deep[deep > 0]  spread[i, 1:]  half[i]  z[mask]  small[:, i]  mask[mask]  x[0, :, [1]]
    x[:, [0], ..., [1]]  x[:, mask]  m[i] = stepped[0]  m[0, i] = row  m[[0, 1, 2]] = m[::-1]  m[1:] = m[:-1]
    m[:, ::-1] = m  m[mask] = m[mask] * 2  mask[mask] = False  m[mask] = scalar  m[i] += 1  m[0, 0] += 1
    x[:, mask] = v[:2, None]  m[0] = np.ones((1, 1, 4))  m[[0]] = [[[1, 2, 3, 4]]]  m[0, :2] = [m[1, 1], 3]
    m[np.zeros(0, bool)] = 1  ints[0] = 2.7  ints[[0]] = m[:1] * 0.75  z[i] = m[0]
    half[[2, 2]] = [[0.1], [0.2]]  deep[[1]] = 9  xp.take(stepped, ii)  xp.take(m, ii, 1)  xp.take(m, 5)
    xp.take(scalar, [0, -1])  xp.take(empty, [], 1)  xp.take(m, [9, -9], 0, mode="wrap")
    xp.take(m, ii, 1, mode="clip")  xp.take(m, mask)  xp.take(m, [2.0])  xp.take(m, i, 1, out)
    xp.take(m, i, 1, m)  xp.take(double, i, 1, out)  xp.take(deep, [1], -1)  xp.put(stepped, ii, v)
    xp.put(m, i, m)  xp.put(m, [99, -4], [1, 2], "clip")  xp.put(m, [0], [])
    xp.put(m, [0, 1], [m[1, 1], m[2, 2]])  xp.put(scalar, 0, [[5]])  xp.put(m, [], [1, 2])
    xp.take_along_axis(fortran, ii, 0)  xp.take_along_axis(m, ii[:1], 1)  xp.take_along_axis(m, i, None)
    xp.put_along_axis(m, ii, stepped, 0)  xp.put_along_axis(m, ii, 7, 1)  xp.put_along_axis(m, i, row, None)
    xp.nonzero(turned)  xp.nonzero(nans)  xp.nonzero(empty)  xp.nonzero(m * 0)  xp.nonzero(deep)
    xp.flatnonzero(z)  xp.argwhere(mask)  xp.argwhere(scalar)  xp.compress(mask[0], m, 1)
    xp.compress([0, 1], m)  xp.copyto(m, stepped, where=mask)  xp.copyto(m, m[::-1], where=mask)
    xp.copyto(ints, m, "unsafe")
    """),
)
def test_it_is_as_in_numpy(line):
    check(line)


def test_an_integer_that_a_reduction_gives_is_a_basic_index():
    x = clo.zeros((2, 2), int)
    x[clo.argmax(clo.arange(2))][0] = 7
    assert x.tolist() == [[0, 0], [7, 0]]


@pytest.mark.parametrize("backend", ["opencl", "numpy"])
@pytest.mark.parametrize("line", ["xp.take(deep, i)", "xp.put(deep, i, row)"])
def test_all_of_64_axes_may_be_indexed(line, backend):
    with clo.config_context(backend=backend):
        check(line)


def test_one_element_is_a_copy():
    x = clo.arange(3)
    first, last = x[0], np.unstack(x)[2]
    x[...] = 7
    assert (int(first), int(last)) == (0, 2)


def test_an_array_may_be_its_own_index_and_value():
    x = clo.asarray([2, 0, -1, 2])
    x[x] = x
    assert x.tolist() == [0, 0, 2, -1]


def test_the_last_of_many_equal_indices_wins():
    index = np.random.default_rng(0).integers(-50, 50, 100_000)
    check("a[k] = b", samples={"a": numbers(50), "k": index, "b": np.arange(index.size, dtype="f4")})


def test_filling_through_a_mask_does_not_wait():
    x = clo.asarray(numbers(100))
    with counting() as rise:
        x[x > 3] = 0
    assert rise["bytes_to_host"] == 0


@refusals(
    IndexError="""
        m[3]  m[-4] = 1  m[0, 0, 0]  m[i, i, i]  m[..., ...]  m[..., i, ...]  m[1.0]  m[[1.0]]  m[v]  m["a"]
        m[[0, 3]]  m[i + 1]  m[i - 3] = 1  m[0, [1, -5]] = 1  m[ii, ii + 2] = m  m[[2**70]]  m[i, [0, 1]]
        m[mask[0]]  m[mask.T] = 1  empty[:, [0]]  scalar[0]  deep[[[0]]]  xp.take(m, 12)
        xp.take(empty, [0], 1)  xp.take(m, i + 2, 1, out)  xp.put(m, [0, 12], 1)
        xp.take_along_axis(m, ii + 3, 1)  xp.take_along_axis(m, m, 1)  xp.put_along_axis(m, ii + 3, 1, 1)
        xp.compress([1, 1, 1, 1], m, 0)
    """,
    ValueError="""
        m[::0]  m[0] = v  m[i] = v  m[mask] = [1, 2]  m[0] = [[1, 2, 3, 4]]
        np.broadcast_to(m, m.shape)[0] = 1  xp.take(m, i, 0, out)  xp.take(m, i, mode="x")
        xp.take_along_axis(m, i, 1)  xp.put_along_axis(m, ii, v, 1)  xp.compress(mask, m)  xp.copyto(m, v)
        xp.copyto(m, m, "x")
    """,
    TypeError="m[1.0:]  m[mask] = [[1]]  m[0] = 1j  xp.take(m, v)  xp.put([1], 0, 1)  xp.copyto(ints, m)",
    OverflowError="small[0] = 300  small[[0]] = -1  xp.take(m, 2**70)",
    AxisError="xp.take(m, i, 2)  xp.take_along_axis(m, ii, -3)",
)
def test_it_is_refused_as_in_numpy(line, error):
    check_refused(line, error)
