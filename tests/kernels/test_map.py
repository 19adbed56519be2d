"""Formulas, copies and indexing, in every variant and on any view."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import OTHER_BUILDS, forced
from tests.kernels.strategies import View, lengths, shapes, views

KINDS = ["gpu", "cpu"]
fewer = settings(max_examples=settings().max_examples // 4)


@st.composite
def rows_and_channels(draw):
    """Often with the short or the vector-sized last axis that makes a row of two axes."""
    shape = draw(shapes(size=1500))
    return (*shape[:3], draw(st.sampled_from([2, 3, 4, 16, 70]))) if draw(st.booleans()) else shape


@st.composite
def broadcast_views(draw, shape, dtype):
    own = [n if draw(st.integers(0, 2)) else 1 for n in shape] if draw(st.booleans()) else shape
    return draw(views(own, dtype, packed=draw(st.sampled_from([0, 2, 9])), styles=["noise"]))


def check_subtraction(data, first, second):
    shape = data.draw(rows_and_channels())
    a, b = data.draw(broadcast_views(shape, first)), data.draw(broadcast_views(shape, second))
    expected = np.broadcast_to(a.host - b.host, shape)
    out = data.draw(views(shape, expected.dtype, packed=data.draw(st.sampled_from([0, 1, 9])), writable=True))
    assert_matches_reference(clo.subtract, a.device, b.device, out=out.device)
    assert_same_bits(out.written(), expected)  # those of NaNs too


@pytest.mark.parametrize(("first", "second"), [("u1", "u1"), ("f2", "f4")])
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_formula_in_vectors(kind, first, second, data):
    with forced(kind, "vectors"):
        check_subtraction(data, first, second)


@pytest.mark.parametrize("kind", KINDS)
@fewer
@given(data=st.data())
def test_formula_in_general(kind, data):
    with forced(kind, "general"):
        check_subtraction(data, "i2", "c8")


@pytest.mark.parametrize("changes", OTHER_BUILDS)
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_formula_in_other_builds(kind, changes, data):
    with forced(kind, "vectors", **changes):
        check_subtraction(data, "i4", "i4")


@pytest.mark.parametrize("lanes", [None, 4], ids=["as tuned", "narrow vectors"])
@pytest.mark.parametrize("channels", [2, 3, 4, 5])
def test_a_cpu_reads_one_channel_and_a_cycle_of_them(channels, lanes):
    length = 601 if channels < 4 else 131  # with shuffles, and without
    image = View((length, channels), np.dtype("u1"), (channels, 1), 0, length * channels, "noise", 0)
    x, gains = clo.asarray(image.device), np.arange(channels, dtype=np.uint8)
    with forced("cpu", "vectors", cpu_lanes=lanes):
        assert_same_bits((~x[:, -1]).get(), ~image.host[:, -1])
        assert_same_bits((x * gains).get(), image.host * gains)


@pytest.mark.parametrize("kind", KINDS)
@fewer
@given(data=st.data())
def test_in_place_with_a_scalar_touches_each_element_once(kind, data):
    view = data.draw(views(data.draw(rows_and_channels()), "u2", writable=True))
    with forced(kind, "vectors"):
        assert_matches_reference(clo.add, view.device, 3, out=view.device)


@pytest.mark.parametrize("kind", KINDS)
def test_positions_count_in_c_order(kind):
    with forced(kind, None):
        assert_same_bits(clo.linspace([0, 1, 2], 9, 700).get(), np.linspace([0, 1, 2], 9, 700))


@st.composite
def transpositions(draw, dtype):
    """A source and a target that are contiguous along different axes."""
    plane = [draw(lengths(2, 9) | lengths(2, 150)) for _ in range(2)]
    outer = draw(st.lists(st.integers(1, 3), max_size=1))
    source = draw(views((*outer, *plane), dtype, packed=draw(st.integers(1, 2))))
    target = draw(views((*outer, *plane[::-1]), dtype, packed=draw(st.integers(1, 2)), writable=True))
    return source, target


@pytest.mark.parametrize(
    ("dtype", "changes"),
    [
        *[(dtype, {}) for dtype in ("u1", "f2", "f4", "i8", "c16")],
        ("u1", {"small": False}),
        ("f4", {"small": False}),
        ("f2", {"wide_indices": True}),
    ],
)
@fewer
@given(data=st.data())
def test_transposition_in_tiles(dtype, changes, data):
    source, target = data.draw(transpositions(dtype))
    turned = clo.swapaxes(source.device, -1, -2)
    with forced("gpu", "tiles", **changes):
        assume(
            [launch.variant for launch in clo.explain(clo.ascontiguousarray, turned).launches] == ["tiles"]
        )
        np.copyto(clo.asarray(target.device), turned)
    assert_same_bits(target.written(), source.host.swapaxes(-1, -2))


@st.composite
def picks(draw, shape):
    """Arrays of indices, with repeats, for some of the axes."""
    axes = draw(st.lists(st.sampled_from(range(len(shape))), unique=True, min_size=1, max_size=2))
    rng, count = np.random.default_rng(draw(st.integers(0, 2**16))), draw(lengths(1, 200))
    return tuple(rng.integers(-n, n, count) if axis in axes else slice(None) for axis, n in enumerate(shape))


INDEXED = pytest.mark.parametrize(("dtype", "changes"), [("u1", {}), ("c8", {"wide_indices": True})])


@INDEXED
@pytest.mark.parametrize("kind", KINDS)
@fewer
@given(data=st.data())
def test_gather(kind, dtype, changes, data):
    view = data.draw(views(data.draw(shapes(ranks=[1, 2, 3], size=300)), dtype))
    index = data.draw(picks(view.shape))
    with forced(kind, None, **changes):
        assert_same_bits(clo.asarray(view.device)[index].get(), view.host[index])


@INDEXED
@pytest.mark.parametrize("kind", KINDS)
@fewer
@given(data=st.data())
def test_scatter_lets_the_last_index_win(kind, dtype, changes, data):
    view = data.draw(views(data.draw(shapes(ranks=[1, 2, 3], size=300)), dtype, writable=True))
    index = data.draw(picks(view.shape))
    expected = view.host.copy()
    values = data.draw(broadcast_views(expected[index].shape, dtype))
    expected[index] = values.host.copy()  # NumPy may walk a reversed value backwards
    with forced(kind, None, **changes):
        clo.asarray(view.device)[index] = values.device
    assert_same_bits(view.written(), expected)


@pytest.mark.parametrize("kind", KINDS)
def test_scatter_to_few_of_many_positions_hashes_its_claims(kind):
    rng, expected = np.random.default_rng(0), np.zeros(100_000, np.int16)
    index, values = rng.choice(rng.integers(0, expected.size, 900), 1024), np.arange(1024, dtype=np.int16)
    x, expected[index] = clo.asarray(expected), values
    with forced(kind, None):
        x[clo.asarray(index)] = values
    assert_same_bits(x.get(), expected)


@st.composite
def pixel_views(draw, shape, dtype):
    """With each axis as it is, reversed, every other or broadcast, and perhaps a channel more in memory."""
    steps = [draw(st.sampled_from([1, 1, -1, 2, 0])) for _ in shape]
    whole = [max(n * abs(step), 1) for n, step in zip(shape, steps, strict=True)]
    host = draw(views((*whole[:-1], whole[-1] + draw(st.integers(0, 1))), dtype, packed=9, styles=["noise"]))
    index = tuple([slice(None, None, step or 1) for step in steps])
    return [x[..., : whole[-1]][index] for x in (host.host, clo.asarray(host.device))]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_short_axes_are_shuffled_out_of_vectors(kind, data):
    shape = (2, data.draw(st.integers(100, 200)), *data.draw(st.sampled_from([(3,), (3,), (2, 3), (5,)])))
    dtype = data.draw(st.sampled_from(["u1", "u1", "i2"]))
    (a, x), (b, y) = data.draw(pixel_views(shape, dtype)), data.draw(pixel_views(shape, dtype))
    with forced(kind, None):
        assert_same_bits((x - y).get(), a - b)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("pixels", [131, 6001])
def test_a_number_for_each_channel_as_tuned(pixels, dtype):
    host, means = np.arange(3 * pixels, dtype=dtype).reshape(-1, 3), np.array([1, 2, 5], dtype)
    assert_same_bits((clo.asarray(host) - means).get(), host - means)


@pytest.mark.parametrize("kind", KINDS)
def test_a_ragged_end_in_place_is_computed_once(kind):
    host = np.arange(5 * 71, dtype=np.int32).reshape(5, 71)
    x = clo.asarray(host)
    with forced(kind, "vectors"):
        x[:, 2:] += 1
    host[:, 2:] += 1
    assert_same_bits(x.get(), host)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "u8"])
@pytest.mark.parametrize("kind", KINDS)
def test_division_by_one_integer_takes_one_build(kind, dtype):
    limits, rng = np.iinfo(dtype), np.random.default_rng(0)
    noise = rng.integers(limits.min, limits.max, 300, dtype) >> rng.integers(0, limits.bits, 300, dtype)
    host = np.concatenate(
        [noise, np.array([limits.min, limits.max, 0, 1], dtype), np.array([-1]).astype(dtype)]
    )
    x, builds = clo.asarray(host), set()
    with forced(kind, None), np.errstate(all="ignore"):
        for divisor in host[-25:]:
            for ours, theirs in zip(clo.divmod(x, divisor), np.divmod(host, divisor), strict=True):
                assert_same_bits(ours.get(), theirs)
            builds.add(clo.stats()["builds"])
    assert len(builds) == 1


@pytest.mark.parametrize("function", [clo.multiply, clo.divide, clo.equal, clo.fuse(lambda a, b: abs(a - b))])
def test_complex_vectors_have_the_bits_of_single_lanes(function):
    parts = np.float32([0, -0.0, 1.7, -3e-3, 2e38, 1e-40, np.inf, np.nan])
    z = clo.asarray(np.stack(np.meshgrid(parts, parts), -1).view("c8").ravel())
    results = []
    for variant in ("vectors", "general"):
        with forced("cpu", variant):
            assert clo.explain(function, z[:, None], z).launches[0].variant == variant
            result = function(z[:, None], z).get()
        results.append(result if result.dtype == bool else result.view("f4"))
    assert_same_bits(*[np.where(np.isnan(x), True, x) for x in results])


def test_a_gpu_writes_complex_results_that_lie_apart():
    host = np.arange(80, dtype="f4").view("c8")
    z, out = clo.asarray(host), clo.zeros(80, "c8")
    with forced("gpu", None):
        clo.multiply(z, z, out=out[::2])
    assert_same_bits(out.get()[::2], host * host)


def test_the_modulus_of_doubles_has_vectors_with_the_bits_of_single_lanes():
    parts = np.array([0, 1.7, -3e-3, 1e308, 1e-310, np.inf, np.nan])
    host = np.stack(np.meshgrid(parts, parts[1:]), -1).view("c16").ravel()[::-1]
    z, results = clo.asarray(host[::-1])[::-1], []
    for variant in ("vectors", "general"):
        with forced("cpu", variant):
            assert clo.explain(clo.absolute, z).launches[0].variant == variant
            results.append(abs(z).get())
    np.testing.assert_array_equal(*results)
    np.testing.assert_allclose(results[0], abs(host), rtol=9e-16, atol=2e-323)


def test_a_large_stack_of_doubles_needs_no_float64():
    host = np.arange(2000) / 7
    x = clo.asarray(host)
    with forced("cpu", None, float64=False), clo.config_context(backend="opencl"):
        found = clo.stack([x, x[::-1]], -1).get()
    assert_same_bits(found, np.stack([host, host[::-1]], -1))


@pytest.mark.parametrize("exponent", [3, 4, -2, 1.5, -0.5, -1.5])
def test_short_powers_keep_the_special_values(exponent):
    host = np.float32([0, -0.0, 0.3, -1.7, 1e-42, 1e-20, 1e20, 1e27, np.inf, -np.inf, np.nan])
    with np.errstate(all="ignore"):
        expected = (host.astype("f8") ** exponent).astype("f4")
    found = (clo.asarray(host) ** exponent).get()
    np.testing.assert_allclose(found, expected, rtol=3e-7, atol=2e-45)
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_stack_of_channels_is_one_launch(kind):
    host = np.arange(3 * 7 * 101).astype("u1").reshape(3, 7, 101)
    x = clo.asarray(host)
    with forced(kind, None):
        assert len(clo.explain(clo.stack, list(x), -1).launches) == 1
        assert_same_bits(clo.stack(list(x), -1).get(), np.stack(host, -1))
        assert len(clo.explain(clo.stack, [part.T for part in x], -1).launches) == 3


def test_bytes_need_no_check_against_a_table_of_256():
    table, index = np.arange(256 * 7).reshape(7, 256), np.arange(300).astype("u1")
    x, i = clo.asarray(table), clo.asarray(index)
    for function in map(clo.fuse, [lambda x, i: x[:, i], lambda x, i: clo.take(x, i, 1)]):
        assert [launch.variant for launch in clo.explain(function, x, i).launches] == ["gather"]
        assert_same_bits(function(x, i).get(), table[:, index])


@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_a_gpu_computes_every_pair_of_bytes_in_words(dtype):
    def mixed(a, b):
        truths = [a == b, a != b, a < b, a > b, a <= b, a >= b, np.logical_xor(a, b), ~a.astype(bool)]
        total = (a + b) ^ (np.maximum(a, b) - ~np.minimum(a, b))
        for k, truth in enumerate(truths):
            total = np.where(truth, total + (k + 1), total ^ 77)
        return total

    a, b = (x.ravel().astype(dtype) for x in np.meshgrid(np.arange(256), np.arange(256)))
    x, y, fused = clo.asarray(a), clo.asarray(b), clo.fuse(mixed)
    with forced("gpu", None):
        (launch,) = clo.explain(fused, x, y).launches
        assert "byte_sums" in launch.macros["COMPUTE(n)"]
        assert_same_bits(fused(x, y).get(), mixed(a, b))
