"""Pads, rolls, shifted slices and table lookups join the chain that reads them."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch.config import profile_override
from tests.api.fusion.support import assert_fuses, counted, noise
from tests.kernels.machines import DESKTOP, H100, forced, planned_for

kinds = pytest.mark.parametrize("kind", ["gpu", "cpu"])


def laplacian(x, mode="edge", **keywords):
    p = np.pad(x, 1, mode, **keywords)
    return p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * x


def life(g):
    n = sum(np.roll(np.roll(g, i, 0), j, 1) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)
    return ((n == 3) | ((g == 1) & (n == 2))).astype("u1")


def assert_one_launch(function, *arrays):
    found = assert_fuses(function, *arrays, launches=1)(*arrays)
    assert_array_equal(found.get(), function(*[x.get() for x in arrays]), strict=True)


@kinds
@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_a_stencil_over_a_pad(kind, mode):
    with forced(kind, None):
        assert_one_launch(lambda x: laplacian(x, mode), noise(9, 131))


@kinds
def test_rolls_of_rolls(kind):
    with forced(kind, None):
        assert_one_launch(life, noise(21, 150, dtype="u1") % 2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x[1:, :-1] - x[:-1, 1:],
        lambda x: np.roll(x, 5) - np.roll(x, -1) * x,
        lambda x: np.roll(x * 2 + 1, (2, 40), (0, 1)).T[::-2] + 1,
        lambda x: np.pad(x - 1, ((0, 2), (3, 1)), constant_values=((1, 2), (3, 4))) * 2,
        lambda x: np.pad(np.roll(x, 1, 1), 2, "reflect")[1, None, ::3] + 1,
        lambda x: np.roll(np.pad(x, 2), 3, 0)[:, 0] + np.pad(x, 2)[:, 5],
        lambda x: np.pad(x[..., None] * x[0, :3], ((1, 1), (2, 2), (0, 0)), "wrap") / 3,
    ],
)
def test_with_views_and_chains_between(function):
    assert_one_launch(function, noise(7, 67))


@pytest.mark.parametrize("profile", [H100, DESKTOP], ids=["gpu", "cpu"])
def test_full_sizes_are_one_launch_and_no_step_is_computed_nine_times(profile):
    def launches(function, dtype):
        return len(clo.explain(clo.fuse(function), clo.ArraySpec((4096, 4096), dtype)).launches)

    with planned_for(profile):
        assert launches(laplacian, "f4") == launches(life, "u1") == 1
        assert launches(lambda x: np.roll(x, (1001, 2047), (0, 1)) * 2, "f4") == 1
        assert launches(lambda g: life(life(life(g))), "u1") == 3
        assert launches(lambda x: laplacian(np.exp(np.sin(x))), "f4") == 2


def test_a_stencil_in_place_reads_before_it_writes():
    def heat(u):
        for _ in range(3):
            u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        u[...] = np.roll(u, 1, 0) + u
        return u

    host = noise(33, 67).get()
    count, found = counted("launches", clo.fuse(heat), clo.asarray(host))
    assert count == 6  # two of the steps take turns with a twin
    assert_array_equal(found.get(), heat(host))


@kinds
@pytest.mark.parametrize("mode", ["constant", "reflect"])
def test_a_large_pad_takes_a_launch_for_each_piece(kind, mode):
    x, widths = noise(5, 70), ((1, 0), (40, 2))
    with forced(kind, None):
        profile = profile_override.get()
        with planned_for(replace(profile, tuning=replace(profile.tuning, piece_launches=0))):
            assert counted("launches", np.pad, x, widths, mode)[0] == 6
            found = assert_fuses(lambda x: np.pad(x, widths, mode) + 1, x)(x)
            assert_array_equal(np.pad(x, widths, mode).get(), np.pad(x.get(), widths, mode))
    assert_array_equal(found.get(), np.pad(x.get(), widths, mode) + 1)


@kinds
@pytest.mark.parametrize(
    ("shape", "dtype"), [((256,), "f4"), ((256,), "f2"), ((256, 3), "u1"), ((300,), "c8")]
)
def test_a_table_lookup(kind, shape, dtype):
    with forced(kind, None):
        assert_one_launch(
            lambda t, x: t[x // 2 + 3] * 2, noise(*shape, dtype=dtype), noise(5, 67, dtype="u1")
        )


def test_a_lookup_joins_a_reduction_and_a_resize():
    table, x = noise(256), noise(33, 67, dtype="u1")
    assert_fuses(lambda t, x: (t[x] + 1).max(1), table, x, launches=1)
    assert_fuses(lambda t, x: t[clo.resize(x, (20, 90))] + 1, table, x, launches=1)


@pytest.mark.parametrize("look_up", [lambda t, x: t[x], np.take, clo.fuse(lambda t, x: t[x] + 0)])
def test_a_short_table_has_its_indices_checked(look_up):
    table = clo.arange(10, 15)
    assert look_up(table, clo.asarray([4, 0], "u1")).tolist() == [14, 10]
    with pytest.raises(IndexError, match="index 5 is out of bounds"):
        look_up(table, clo.asarray([4, 5], "u1"))


def test_a_table_may_be_written_by_its_own_lookup():
    def function(t):
        t[...] = t[t]

    host = noise(256, dtype="u1").get()
    clo.fuse(function)(table := clo.asarray(host))
    assert_array_equal(table.get(), host[host])


@kinds
def test_a_large_image_through_a_palette(kind):
    palette, image = noise(256, 3, dtype="u1"), noise(131, 200, dtype="u1")[::-1, ::2]
    with forced(kind, None, small=False):
        assert_array_equal(palette[image].get(), palette.get()[image.get()], strict=True)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.roll(x[0], 2) + clo.arange(9, dtype="f4"),
        lambda x: np.pad(x[0], 1) * clo.linspace(0, 7, 11, dtype="f4"),
        lambda x: np.roll(clo.arange(9, dtype="f4"), 2) + x,
        lambda x: np.tril(np.roll(x, 1, 1)),
        lambda x: np.triu(np.pad(x, 1, "edge")) + 1,
        lambda x: np.tril(np.diff(x, prepend=0)),
    ],
)
def test_formulas_that_count_their_elements(function):
    assert_fuses(function, noise(7, 9))
