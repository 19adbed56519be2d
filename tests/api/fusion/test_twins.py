"""A stencil that is written over its own input again and again."""

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops.dispatch import deferring, trace
from tests.api.fusion.support import assert_same_array, counted, noise
from tests.kernels.machines import H100, planned_for


def assigned(u, steps):
    for _ in range(steps):
        u[1:-1] = 0.5 * (u[2:] + u[:-2])
    return u


def added(u, steps):
    for _ in range(steps):
        u[1:-1] += 0.25 * (u[2:] - u[:-2])
    return u


def with_borders(u, steps):
    for k in range(steps):
        assigned(u, 2)
        u[0] = u[1] + k
    return u


def watched(u, steps):
    return sum(assigned(u, 1)[3] for _ in range(steps))


def rolled(u, steps):
    for _ in range(steps):
        u[:] = np.roll(u, 1, 0) * 0.5 + u
    return u


def of_a_copy(u, steps):
    return with_borders(u.copy(), steps)


@pytest.mark.parametrize("function", [assigned, added, with_borders, watched, rolled, of_a_copy])
@pytest.mark.parametrize("steps", [6, 7])
def test_the_same_bits_in_all_of_the_memory(function, steps):
    for rows in (slice(0, 20), slice(8, 28)):
        ours, theirs = noise(30, 12), noise(30, 12)
        assert_same_array(clo.fuse(function)(ours[rows, 1:9], steps), function(theirs[rows, 1:9], steps))
        assert_same_array(ours, theirs)


@pytest.mark.parametrize("function", [added, watched, of_a_copy])
def test_a_long_loop_of_large_writes_runs_in_parts(function, monkeypatch):
    monkeypatch.setattr(trace, "LARGE_WRITE_BYTES", 200)
    ours, theirs = noise(20, 8), noise(20, 8)
    assert_same_array(clo.fuse(function)(ours, 29), function(theirs, 29))
    assert_same_array(ours, theirs)


def test_a_step_is_one_launch():
    assert counted("launches", clo.fuse(assigned), noise(20, 12), 10)[0] == 10


def test_other_distances_between_the_views_plan_nothing(monkeypatch):
    def function(u, gap):
        for _ in range(4):
            u[:40] = u[gap : gap + 40] * 0.5
        return u

    clo.fuse(function)(noise(80), 4)
    monkeypatch.delattr(deferring, "compiled")
    assert_same_array(clo.fuse(function)(noise(80), 12), function(noise(80), 12))


def test_a_long_loop_over_a_large_array_is_still_a_launch_for_each_step():
    with planned_for(H100):
        assert len(clo.explain(clo.fuse(assigned), clo.ArraySpec((4096, 4096), "f4"), 30).launches) == 30
