"""Products, in every variant and on any view."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import clarray_ops as clo
from clarray_ops.testing import assert_matches_reference
from tests.kernels.machines import DESKTOP, H100, forced, planned_for
from tests.kernels.strategies import lengths, shapes, views

VARIANTS = pytest.mark.parametrize(
    ("kind", "variant"),
    [("gpu", "tiles"), ("gpu", "dots"), ("gpu", "columns"), ("cpu", "panels"), ("cpu", "strips")],
)
fewer = settings(max_examples=settings().max_examples // 10)


@st.composite
def factors(draw, first, second):
    """Stacks that broadcast, of matrices or vectors."""
    stack = draw(shapes(ranks=[0, 0, 1, 2], size=6))
    rows, terms, columns = (draw(lengths(1, n)) for n in (40, 100, 70))
    found = []
    for dtype, matrix in [(first, (rows, terms)), (second, (terms, columns))]:
        own = [draw(st.sampled_from([n, n, 1])) for n in stack[draw(st.integers(0, len(stack))) :]]
        found.append(draw(views(draw(st.sampled_from([(*own, *matrix)] * 4 + [(terms,)])), dtype)))
    return found


@VARIANTS
@pytest.mark.parametrize(
    ("first", "second", "changes"),
    [
        *((dtype, dtype, {}) for dtype in ("?", "i1", "u8", "f2", "f4", "f8", "c8", "c16")),
        ("u1", "f4", {}),
        ("f4", "c8", {"wide_indices": True}),
        ("f4", "f4", {"small": False}),
    ],
    ids=str,
)
@pytest.mark.one_in(2)
@fewer
@given(data=st.data())
def test_products(kind, variant, first, second, changes, data):
    a, b = data.draw(factors(first, second))
    plan = clo.explain(clo.matmul, a.device, b.device)
    out = data.draw(st.none() | views(plan.shape, plan.dtype, writable=True), label="out")
    with forced(kind, variant, **changes):
        assert_matches_reference(clo.matmul, a.device, b.device, out=out and out.device)


@VARIANTS
def test_vecdot_conjugates_its_first_operand_whichever_way_the_result_lies(kind, variant):
    a, b = (np.arange(n * 9).reshape(n, 9) % 7 * np.complex64(1 + 2j) - 3 for n in (13, 21))
    with forced(kind, variant):
        for order in "CF":
            found = clo.vecdot(clo.asarray(a)[:, None], b, order=order)
            assert_array_equal(found.get(), a.conj() @ b.T, strict=True)


@VARIANTS
def test_partial_sums_join_no_other_axes_than_the_result_does(kind, variant):
    v, stack = np.arange(600, dtype="f4") % 5, np.arange(600 * 32, dtype="f4").reshape(600, 8, 4) % 7
    with forced(kind, variant):
        for out in (clo.zeros((8, 4), "f4").T, clo.zeros((8, 5), "f4")[::-1, 1:].T):
            clo.matmul(v, clo.asarray(stack).transpose(2, 0, 1), out=out)
            assert_array_equal(out.get(), v @ stack.transpose(2, 0, 1))


@VARIANTS
def test_an_infinity_stays_in_its_row_and_its_column(kind, variant):
    a, b = np.ones((13, 9), "f4"), np.ones((9, 21), "f4")
    a[12, 8], b[8, 20] = np.inf, np.inf
    expected = np.full((13, 21), 9, "f4")
    expected[12], expected[:, 20] = np.inf, np.inf
    with forced(kind, variant):
        assert_array_equal((clo.asarray(a) @ b).get(), expected)


@VARIANTS
def test_float16_is_summed_in_float32_across_pieces_too(kind, variant):
    a = np.repeat(np.array([[60000, -60000]], "f2"), 150, 1)
    with forced(kind, variant):
        assert (clo.asarray(a) @ np.ones((300, 2), "f2")).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("a", "b", "on_gpu", "on_cpu"),
    [
        ((4096, 4096), (4096, 4096), "tiles", "panels"),
        ((10**5, 1, 256), (256, 10), "tiles", "panels"),
        ((4096, 4096), (4096,), "dots", "strips"),
        ((4096,), (4096, 4096), "columns", "strips"),
        ((10**6,), (10**6, 3), "columns", "strips"),
        ((1080, 1920, 3), (3, 3), "dots", "strips"),
        ((10**6, 4, 4), (10**6, 4, 4), "dots", "strips"),
    ],
)
def test_the_choice_of_a_kernel(a, b, on_gpu, on_cpu):
    for profile, expected in [(H100, on_gpu), (DESKTOP, on_cpu)]:
        with planned_for(profile):
            plan = clo.explain(clo.matmul, clo.ArraySpec(a, "f4"), clo.ArraySpec(b, "f4"))
        assert plan.launches[0].variant == expected
