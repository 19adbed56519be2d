"""Sorting, selecting and searching, in every variant and on any view."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.dispatch.config import profile_override
from clarray_ops.ops.tabulating import SHORTEST_TABULATED
from clarray_ops.testing import assert_matches_reference
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import DESKTOP, H100, SMALL, forced, planned_for
from tests.kernels.strategies import lengths, lines, views

KINDS = pytest.mark.parametrize("kind", ["gpu", "cpu"])
# Each kind of key and each width, and then other builds.
ELEMENTS = pytest.mark.parametrize(
    ("dtype", "changes"),
    [
        *((dtype, {}) for dtype in ("?", "i1", "u2", "i4", "u8", "i8", "f2", "f4", "f8", "c8", "c16")),
        ("f4", {"wide_indices": True}),
        ("f4", {"small": False}),
        ("c16", {"small": False}),
    ],
    ids=str,
)
LOWEST = st.sampled_from([0, -300, 2**40 - 9, -(2**63)])
fewer = settings(max_examples=settings().max_examples // 5)


@KINDS
@ELEMENTS
@pytest.mark.parametrize("function", [clo.sort, clo.argsort])
@pytest.mark.one_in(3)
@fewer
@given(data=st.data())
def test_sorts(kind, dtype, changes, function, data):
    view, axis = data.draw(lines(dtype))
    with forced(kind, None, **changes):
        assert_matches_reference(function, view.device, axis, descending=data.draw(st.booleans()))


@pytest.mark.parametrize(
    ("function", "dtype", "changes"),
    [
        (clo.sort, "f4", {}), (clo.argsort, "f4", {}), (clo.sort, "i8", {}), (clo.sort, "?", {}),
        (clo.argsort, "i2", {"wide_indices": True}),
    ],
    ids=lambda x: getattr(x, "__name__", str(x)),
)  # fmt: skip
@fewer
@given(data=st.data())
def test_radix_sorts(function, dtype, changes, data):
    view, axis = data.draw(lines(dtype))
    with forced("gpu", "radix", **changes):
        profile = profile_override.get()
    tuning = replace(profile.tuning, radix_patience=data.draw(st.sampled_from([99, 1, 0])))
    with planned_for(replace(profile, tuning=tuning)):
        assert_matches_reference(function, view.device, axis, descending=data.draw(st.booleans()))


@pytest.mark.parametrize(("kind", "variant"), [("gpu", "radix"), ("cpu", "blocks")])
@fewer
@given(
    spans=st.lists(st.tuples(LOWEST, st.integers(1, 600)), min_size=1, max_size=3),
    shift=st.sampled_from([0, 5, 16]), descending=st.booleans(),
)  # fmt: skip
def test_lines_whose_keys_lie_close_together(kind, variant, spans, shift, descending):
    """Each line skips its own passes, or is counted."""
    rng = np.random.default_rng(0)
    x = np.stack([low + (rng.integers(0, span, 2500) << shift) for low, span in spans])
    with forced(kind, variant):
        assert_matches_reference(clo.sort, clo.asarray(x), descending=descending)
        assert_matches_reference(clo.argsort, clo.asarray(x.astype("i4")), descending=descending)


@pytest.mark.parametrize(
    ("dtype", "low", "span"),
    [("i4", 0, 999), ("i1", -128, 256), ("?", 0, 2), ("u8", 2**64 - 99, 99), ("i4", 0, 2**20)],
)
@pytest.mark.parametrize(
    "wanted", [(False, False, False), (True, True, False), (False, False, True)], ids=str
)
@pytest.mark.one_in(3)
def test_distinct_integers_of_a_long_line(dtype, low, span, wanted):
    x = np.random.default_rng(0).integers(low, low + span, 2 * SHORTEST_TABULATED + 3, dtype)
    assert_matches_reference(clo.unique, clo.asarray(x)[::-2], *wanted)


@pytest.mark.parametrize(("kind", "variant"), [("gpu", "sieve"), ("cpu", "heap")])
@ELEMENTS
@fewer
@given(data=st.data())
def test_selections(kind, variant, dtype, changes, data):
    view, axis = data.draw(lines(dtype))
    with forced(kind, variant, **changes):  # a real GPU runs a CPU's kernels with the small numbers only
        is_small = profile_override.get().tuning.large_room == SMALL.large_room
    k = data.draw(st.integers(1, min(view.shape[axis], 8 if is_small else 100)))
    keywords = {"axis": axis, "mode": data.draw(st.sampled_from(["largest", "smallest"]))}
    with forced(kind, variant, **changes):
        assert variant in [one.variant for one in clo.explain(clo.top_k, view.device, k, **keywords).launches]
        assert_matches_reference(clo.top_k, view.device, k, **keywords)


@pytest.mark.parametrize(
    ("kind", "variant"),
    [("gpu", "tiles"), ("gpu", "radix"), ("cpu", "blocks"), ("cpu", "digits"), ("cpu", "ranks")],
)
@fewer
@given(data=st.data())
def test_a_sort_that_keeps_the_first_few(kind, variant, data):
    view, axis = data.draw(lines("f4"))
    with forced(kind, variant):
        assert_matches_reference(
            clo.top_k, view.device, data.draw(st.integers(0, view.shape[axis])), axis=axis
        )


@KINDS
@pytest.mark.parametrize("k", [1, 7, 333])
@pytest.mark.parametrize(
    "values",
    [np.arange(333), np.arange(333)[::-1], np.zeros(333), np.full(333, np.nan), np.arange(333) // 50],
    ids=["rising", "falling", "equal", "NaNs", "steps"],
)
def test_data_in_which_every_element_is_a_candidate_or_none_is(kind, k, values):
    with forced(kind, None):
        assert_matches_reference(clo.top_k, clo.asarray(values, "f4"), k)


@KINDS
@pytest.mark.parametrize("dtype", ["i1", "u8"])
def test_the_highest_value_does_not_lose_to_the_filling_of_a_tile(kind, dtype):
    x, limits = np.zeros((3, 37), dtype), np.iinfo(dtype)
    with forced(kind, None):
        for value, mode in [(limits.max, "smallest"), (limits.min, "largest")]:
            found = clo.top_k(clo.asarray(x + value), 7, mode=mode).indices
            assert found.tolist() == [list(range(7))] * 3


@pytest.mark.parametrize(("kind", "variant"), [("gpu", "tiles"), ("gpu", "radix"), ("cpu", "blocks")])
def test_zeros_and_nans_keep_their_order_and_their_bits(kind, variant):
    bits = np.tile(np.array([0xFFC00001, 0, 0x80000000, 0x7F800001, 1, 0xFF800000], "u4"), 40)
    expected = np.concatenate([bits[5::6], np.tile(bits[1:3], 40), bits[4::6], np.tile(bits[[0, 3]], 40)])
    with forced(kind, variant):
        assert_same_bits(clo.sort(clo.asarray(bits.view("f4"))).get().view("u4"), expected)


@KINDS
@ELEMENTS
@pytest.mark.one_in(3)
@fewer
@given(data=st.data())
def test_searches(kind, dtype, changes, data):
    members, wanted = (data.draw(views([data.draw(lengths(0, n))], dtype)) for n in (300, 100))
    line = clo.asarray(np.sort(np.concatenate([members.host, wanted.host[::3]]))[::-1].copy())[::-1]
    with forced(kind, None, **changes):
        assert_matches_reference(
            clo.searchsorted, line, wanted.device, data.draw(st.sampled_from(["left", "right"]))
        )
        assert_matches_reference(clo.isin, wanted.device, line)


@pytest.mark.parametrize(
    ("shape", "k", "on_gpu", "on_cpu"),
    [
        ((4096, 50257), 5, ["sieve"], ["heap"]),
        ((2**24,), 100, ["sieve"] * 2, ["heap"] * 2),
        ((10**6, 21), 3, ["tiles"], ["ranks"]),
        ((1000, 3000), 2000, ["tiles"], ["digits"]),
    ],
)
def test_the_choice_of_a_selection(shape, k, on_gpu, on_cpu):
    for profile, expected in [(H100, on_gpu), (DESKTOP, on_cpu)]:
        with planned_for(profile):
            launches = clo.explain(clo.top_k, clo.ArraySpec(shape, "f4"), k).launches
        assert [one.variant for one in launches if one.kernel.startswith("sort/")] == expected
