"""numpy.linalg on stacks of small matrices, and the fallback of the rest."""

import inspect

import numpy as np
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st
from numpy import linalg
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops import reference
from clarray_ops.ops import lapack, matrices
from clarray_ops.testing import assert_matches_reference
from clarray_ops.testing.operations import operation_of
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome
from tests.api.functions.twins import leaves, on_device
from tests.api.support import counting
from tests.kernels.machines import H100, forced, planned_for
from tests.records.support import packed, stepped, turned

NAMES = ["solve", "inv", "det", "slogdet", "cholesky", "eigh", "eigvalsh"]
# Few, since each takes a build for each function.
BUILDS = [
    ("cpu", "lanes", "f4", 3),
    ("gpu", "items", "f8", 4),
    ("gpu", "teams", "c8", 7),
    ("cpu", "lanes", "c16", 16),
]


@pytest.fixture(params=BUILDS, ids=lambda build: "-".join(map(str, build)))
def build(request):
    kind, variant, dtype, n = request.param
    with forced(kind, variant):
        yield np.dtype(dtype), n


def random(shape, dtype, seed=0):
    real, imag = np.random.default_rng(seed).normal(size=(2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def valid(name, a):
    """The arguments of a call that succeeds."""
    if name == "cholesky":
        return [(a @ a.conj().mT + np.eye(a.shape[-1])).astype(a.dtype)]
    return [a, a[..., ::-1, :2] + 1] if name == "solve" else [a]


def results(name, *args, **keywords):
    return [x.get() for x in leaves(getattr(linalg, name)(*map(clo.asarray, args), **keywords))]


def scaled(a, exponents):
    """Exactly."""
    return (a * np.ldexp(np.longdouble(1), exponents)).astype(a.dtype)


@pytest.mark.parametrize("name", NAMES)
def test_any_stack_and_view_matches_the_reference(build, name):
    dtype, n = build
    options = {"cholesky": {"upper": True}, "eigh": {"UPLO": "U"}, "eigvalsh": {"UPLO": "u"}}.get(name, {})

    @given(
        st.sampled_from([(), (1,), (19,), (2, 1, 3), (0,), (2, 0)]),
        st.sampled_from([packed, stepped, turned]),
        st.sampled_from([{}, options]),
        st.integers(0, 2**32),
    )
    def check(stack, layout, keywords, seed):
        args = [on_device(*layout(x))[1] for x in valid(name, random((*stack, n, n), dtype, seed))]
        assert_matches_reference(getattr(linalg, name), *args, **keywords)

    check()


@pytest.mark.parametrize(
    ("stack", "others", "columns"),
    [
        ((), (), 1001),
        ((5,), (), 67),
        ((), (21,), 1),
        ((3, 1), (2,), 17),
        ((1,), (0,), 2),
        ((2,), (), 0),
        ((2, 3), (), None),
    ],
)
def test_stacks_broadcast_and_any_number_of_columns_is_solved(build, stack, others, columns):
    dtype, n = build
    b = random((n,) if columns is None else (*others, n, columns), dtype, 1)
    assert_matches_reference(linalg.solve, clo.asarray(random((*stack, n, n), dtype)), clo.asarray(b))


def test_scales_of_rows_and_columns_neither_overflow_nor_vanish(build):
    """Without exchanges, elimination rounds alike at any scale. The rows fall, so there are none."""
    dtype, n = build
    far = np.finfo(dtype).maxexp * 7 // 8
    a = (random((9, n, n), dtype) + 8 * n * np.eye(n)).astype(dtype)
    b, steps, flat = random((9, n, 2), dtype, 1), np.linspace(far, -far, n).astype(int), np.zeros(n, int)
    (x,), (sign, logarithm) = results("solve", a, b), results("slogdet", a)
    for rows, columns in [(steps, flat), (flat, steps), (flat + far, flat), (flat, flat - far)]:
        wide, shift = scaled(a, rows[:, None] + columns), rows.sum() + columns.sum()
        (found,) = results("solve", wide, scaled(b, rows[:, None]))
        assert_allclose(scaled(found, columns[:, None]), x, 0, 4 * np.finfo(dtype).eps * abs(x).max())
        found = results("slogdet", wide)
        assert_allclose(found[0], sign, 4 * np.finfo(dtype).eps)
        assert_allclose(found[1], logarithm + shift * np.log(2), 4 * np.finfo(dtype).eps)
        if abs(shift) < n:
            assert_allclose(
                results("det", wide)[0], scaled(results("det", a)[0], shift), 4 * np.finfo(dtype).eps
            )


@pytest.mark.parametrize("name", NAMES)
def test_the_ends_of_the_range(build, name):
    dtype, n = build
    limits, args = np.finfo(dtype), valid(name, random((3, n, n), dtype))
    for exponent in (limits.maxexp - 8, limits.minexp + 12, limits.minexp - 8 * (name != "inv")):
        assert_matches_reference(getattr(linalg, name), *[clo.asarray(scaled(x, exponent)) for x in args])


def test_a_pivot_may_lie_below_the_smallest_float():
    a = np.float32(np.eye(3) * 2.0**-100 + np.eye(3, k=-1))
    assert_allclose(results("slogdet", a), [1, -300 * np.log(2)], 1e-6)
    assert results("solve", a, np.float32([0, 0, 1]))[0].tolist() == [0, 0, 2.0**100]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_matrix_reaches_only_its_own_results(build, name, bad):
    dtype, n = build
    args = valid(name, random((21, n, n), dtype))
    clean = results(name, *args)
    args[0][5, 1, 1] = bad
    spoiled = results(name, *args)
    for found, expected in zip(spoiled, clean, strict=True):
        assert np.delete(found, 5, 0).tobytes() == np.delete(expected, 5, 0).tobytes()
    if name.startswith("eig"):
        assert all(np.isnan(found[5]).all() for found in spoiled)
    elif np.isnan(bad):
        assert np.isnan(spoiled[-1][5]).any()


@pytest.mark.parametrize("name", ["cholesky", "eigh", "eigvalsh"])
@pytest.mark.parametrize("upper", [False, True])
def test_only_one_triangle_is_read(build, name, upper):
    dtype, n = build
    (a,) = valid("cholesky", random((2, n, n), dtype))
    keywords = {"upper": upper} if name == "cholesky" else {"UPLO": "LU"[upper]}
    spoiled = np.where(np.tri(n, dtype=bool).T if upper else np.tri(n, dtype=bool), a, np.nan)
    if dtype.kind == "c":
        spoiled.imag[:, range(n), range(n)] = np.nan
    for found, expected in zip(results(name, spoiled, **keywords), results(name, a, **keywords), strict=True):
        assert_array_equal(found, expected)
        assert np.isfinite(found).all()


@pytest.mark.parametrize("fault", ["zero column", "zero row", "equal rows", "doubled row", "ones"])
def test_a_singular_matrix_is_named(build, fault):
    dtype, n = build
    a = random((4, 5, n, n), dtype)
    for one in a[2, 3], a[3, 0]:
        if fault == "zero column":
            one[:, 1] = 0
        elif fault == "ones":
            one[...] = 1
        else:
            one[2] = one[0] * {"zero row": 0, "equal rows": 1, "doubled row": 2}[fault]
    for name, *others in [
        ("inv",),
        ("solve", a[0, 0, 0]),
        ("solve", a[0, 0, :, :0]),
        ("solve", a[:2, None, None, 0]),
    ]:
        with pytest.raises(linalg.LinAlgError, match=rf"^{name}: Singular matrix, first at index \(2, 3\) "):
            results(name, a, *others)
    (determinants,), (signs, logarithms) = results("det", a), results("slogdet", a)
    assert (determinants[2, 3], signs[2, 3], logarithms[2, 3]) == (0, 0, -np.inf)
    assert np.count_nonzero(determinants) == np.isfinite(logarithms).sum() == 18


def test_a_matrix_that_is_not_definite_is_named(build):
    dtype, n = build
    limits = np.finfo(dtype)
    for first, corner in [(-1, 0), (0, 0), (1, 1), (limits.tiny, limits.max / 4)]:
        a = np.tile(np.eye(n, dtype=dtype), (20, 1, 1))
        a[17, 0, 0], a[17, -1, 0] = first, corner
        with pytest.raises(
            linalg.LinAlgError, match=r"^cholesky: Matrix is not positive definite.* \(17,\) "
        ):
            results("cholesky", a)


def test_eigenvectors_are_orthonormal_however_close_the_values(build):
    dtype, n = build
    eps, bases = np.finfo(dtype).eps, linalg.qr(random((4, n, n), np.promote_types(dtype, "f8"))).Q
    ramp = np.arange(n)
    for values in [
        0 * ramp,
        0 * ramp + 1,
        ramp % 2,
        ramp == 0,
        1 + eps * ramp,
        1 + eps**0.5 * ramp,
        eps**ramp,
    ]:
        assert_matches_reference(linalg.eigh, clo.asarray((bases * values @ bases.conj().mT).astype(dtype)))
    for a in [np.ones((n, n)), 1 - np.eye(n), np.eye(n, k=-1), np.eye(n)[::-1]]:
        assert_matches_reference(linalg.eigh, clo.asarray(a.astype(dtype)))


@pytest.mark.parametrize("step", [1, -1])
def test_small_eigenvalues_of_a_graded_matrix_keep_their_digits(build, step):
    """Their product is the determinant, to which grading only adds a power of two."""
    dtype, n = build
    (a,) = valid("cholesky", random((5, n, n), dtype) / n)
    grades = (np.linspace(-1, 1, n) * np.finfo(dtype).maxexp * 0.4).astype(int)[::step]
    graded = scaled(a, grades[:, None] + grades)
    assert_matches_reference(linalg.eigh, clo.asarray(graded))
    product = results("eigvalsh", graded)[0].astype(np.longdouble).prod(-1)
    assert_allclose(np.ldexp(product, -2 * grades.sum()), linalg.det(a).real, 8 * n * np.finfo(dtype).eps)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(0, 0), (3, 0, 0), (0, 3, 3), (0, 40, 40)])
def test_no_entries(name, shape):
    args = valid(name, np.empty(shape, "f4"))
    for found, expected in zip(results(name, *args), leaves(getattr(linalg, name)(*args)), strict=True):
        assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize(("a", "b", "result"), [("f4", "i1", "f8"), ("c8", "f8", "c16"), ("?", "f4", "f8")])
def test_operands_promote_as_in_numpy(a, b, result):
    (x,) = results("solve", np.eye(1, dtype=a), np.array([3], b))
    assert_array_equal(x, np.array([3], result), strict=True)


def test_results_have_numpys_kinds():
    a = clo.asarray(np.eye(3, dtype="f4"))
    assert type(linalg.eigh(a)) is type(linalg.eigh(a.get()))
    assert type(linalg.slogdet(a)) is type(linalg.slogdet(a.get()))
    for x in [linalg.inv(a), *linalg.eigh(a), *linalg.slogdet(a)]:
        assert (x.offset, x.flags.c_contiguous, x.flags.writeable) == (0, True, True)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (3, 3, 20)])
def test_what_is_not_square_is_refused(name, shape):
    a = np.ones(shape, "f4")
    with pytest.raises(
        linalg.LinAlgError, match=rf"^{name}: .*{shape}".replace("(", r"\(").replace(")", r"\)")
    ):
        results(name, *[a] * (1 + (name == "solve")))


@pytest.mark.parametrize("shape", [(), (2,), (5, 3), (4, 3, 1)])
def test_a_right_hand_side_must_fit(shape):
    with pytest.raises(ValueError, match=r"^solve: .*\(5, 3, 3\)") as caught:
        results("solve", np.ones((5, 3, 3)), np.ones(shape))
    assert type(caught.value) is ValueError


def test_new_counts_build_nothing_and_only_a_status_is_downloaded():
    def run(count):
        a = clo.asarray(random((count, 3, 3), "f4"))
        return linalg.solve(a, clo.asarray(random((3, count), "f4"))), linalg.eigh(a), linalg.det(a)

    run(101)
    with counting() as rise:
        run(103)
    assert (rise["builds"], rise["bytes_to_host"]) == (0, 4)


@pytest.mark.parametrize(("n", "variant"), [(3, "items"), (16, "teams")])
def test_a_gpu_shares_only_large_matrices(n, variant):
    with planned_for(H100):
        assert clo.explain(matrices.eigh, clo.ArraySpec((999, n, n), "f8")).launches[0].variant == variant


@pytest.mark.parametrize("name", NAMES)
def test_the_tolerance_refuses_a_result_that_is_slightly_off(name):
    args = valid(name, random((4, 3, 3), "f4") + 4 * np.eye(3, dtype="f4"))
    operation = operation_of(getattr(linalg, name))
    expected = leaves(operation.reference(*args))
    for k in range(len(expected)):
        for factor, is_wrong in [(1, False), (1.001, True), (np.nan, True)]:
            found = [x * factor if j == k else x for j, x in enumerate(expected)]
            verdicts = judge(
                Outcome(name, operation.reference, operation.named(args, {}), found, expected, True)
            )
            assert verdicts[k].wrong.any() == is_wrong


SQUARE, LARGE = random((4, 4), "f4"), random((2, 17, 17), "f4")
ON_THE_HOST = {
    **{name: valid(name, LARGE) for name in NAMES},
    **dict.fromkeys(["eig", "eigvals", "svd", "svdvals", "qr", "pinv", "matrix_rank", "cond"], (SQUARE,)),
    "lstsq": (SQUARE[:, :2], SQUARE[0]),
    "tensorsolve": (SQUARE.reshape(4, 2, 2), SQUARE[0]),
    "tensorinv": (SQUARE.reshape(2, 2, 4),),
}


@pytest.mark.parametrize("name", ON_THE_HOST)
@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
def test_lapack_is_a_visible_fallback_whose_results_return(name):
    function, args = getattr(matrices if name in NAMES else lapack, name), ON_THE_HOST[name]
    expected = getattr(linalg, name)(*args)
    with pytest.raises(clo.UnsupportedError, match=rf"^{name}: .*no kernel"):
        function(*map(clo.asarray, args))
    with clo.config_context(backend="auto"), counting() as rise:
        found, on_host = function(*map(clo.asarray, args)), function(*args)
    assert rise["fallbacks"] == 1
    assert type(on_host) is type(expected)
    for ours, hosted, theirs in zip(leaves(found), leaves(on_host), leaves(expected), strict=True):
        assert_array_equal(ours.get(), theirs, strict=True)
        assert_array_equal(hosted, theirs, strict=True)


@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
def test_lapack_takes_an_xarray_for_its_device_array():
    labelled = xarray.DataArray(clo.asarray(SQUARE))
    with clo.config_context(backend="auto"):
        found = lapack.lstsq(labelled, labelled)
    assert_array_equal(found[0].get(), linalg.lstsq(SQUARE, SQUARE)[0])


def test_the_names_and_signatures_are_numpys():
    def parameters(function):
        return [(p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()]

    assert sorted(reference.linalg.__all__) == sorted(linalg.__all__)
    for name in ON_THE_HOST:
        ours = getattr(matrices if name in NAMES else lapack, name)
        assert parameters(ours) == parameters(getattr(linalg, name))
