"""Einsum and its kin, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops.ops import tensors
from clarray_ops.ops.einsum import einsum
from clarray_ops.ops.linalg_products import multi_dot
from clarray_ops.testing import assert_matches_reference
from tests.api.functions.twins import check, check_refused, lines, numbers, refusals
from tests.api.support import counting
from tests.kernels.machines import forced

CALLS = lines("""
    np.einsum('ij->ji', m)  np.einsum('ii->i', stepped[:, 1:])  np.einsum('aB', m, dtype='f8')
    np.einsum('i...i->...i', x[:, :, 2:])  np.einsum('', scalar)  np.einsum('ii', m[:, 1:])
    np.einsum('ij->j', m, out=row)  np.einsum('ij->ji', m[:, 1:], out=m[:, :3])
    np.einsum('i->i', v[:1], out=row)  np.einsum('...j, kj', x, m)  np.einsum('bij,ij->b', turned, m)
    np.einsum('ij,j->i', m[:, :1], v)  np.einsum('ij,ij,ij->i', m, m, spread)
    np.einsum('i,j,->ji', v, row, scalar)  np.einsum('ij,kj', empty, empty)  np.einsum('ij,kj', mask, mask)
    np.einsum('ij->', small)  np.einsum('ij,ij', z, z)  np.einsum('ij,kj', half, half)
    np.einsum('ij,ij->j', small, small, out=row)  np.einsum(x, [..., 30, 1], m, [30, 1], [1, ...])
    np.einsum('i...->i', m, optimize=True)  np.einsum('ij,j,i', m, row, m[:, 0], optimize=('optimal', 1))
    np.outer(m, 2)  np.outer(v[:3], row, out)  np.kron(m, v)  np.kron(scalar, scalar)  np.kron(empty, m)
    np.cross(m, m[::-1], axis=0)  np.cross(x, [1, 2, 3], 1, axisc=0)  np.linalg.cross(m, spread, axis=-2)
    np.diag(v, -2)  np.diag(stepped, 1)  np.diag(empty[0], 2)  np.diagflat(fortran, 1)
    np.linalg.diagonal(x, offset=1)  np.linalg.trace(x, offset=-1)  np.linalg.outer(v, row)
    np.linalg.matrix_power(x[..., 1:], 0)  np.linalg.matrix_power(m[:, 1:], 1)
    np.linalg.matrix_power(small[:, 1:], 77)  np.linalg.multi_dot([row, m.T, m, row])
    np.linalg.multi_dot([v, v])  np.linalg.multi_dot([row, m.T, m], out=m[:1].copy())
""")


@pytest.mark.parametrize("line", CALLS)
@pytest.mark.one_in(3)
def test_as_numpy(line):
    check(line)


@refusals(
    ValueError="""
        xp.einsum('ij,j', m, v)  xp.einsum('i', m)  xp.einsum('ii', m[:1])  xp.einsum('ij->k', m)
        xp.einsum('i,j', v)  xp.einsum('i->ii', v)  xp.einsum('i...->i', m)  xp.einsum('i.j', m)
        xp.einsum('......', m)  xp.einsum(v, [52])  xp.einsum('ij->i', m, out=row)  xp.cross(m, m)  xp.diag(x)
        xp.cov(x)  xp.cov(m, ddof=0.5)  xp.cov(m, aweights=-i)  xp.linalg.matrix_power(m, 2)
        xp.linalg.multi_dot([m])  xp.linalg.multi_dot([m, m, m])  xp.linalg.multi_dot([m, row, m])
    """,
    TypeError="""
        xp.einsum('i,i', v, v, dtype='i4')  xp.einsum('ij->j', double, out=row)  xp.einsum(v, [0.5])
        xp.einsum('i', v, optimize=2)  xp.cross(mask, mask, axis=0)  xp.cov(m, fweights=[1, 1, 1, 0.5])
        xp.corrcoef(m, dtype=int)  xp.linalg.matrix_power(m[:, 1:], 0.5)
    """,
    KeyError="xp.einsum('i,i,i', v, v, v, optimize='best')",
    RuntimeError="xp.einsum('i,i,i', v, v, v, optimize=['einsum_path', (0, 1)])  xp.cov(m, fweights=v)",
    ZeroDivisionError="xp.cov(m, aweights=[0, 0, 0, 0])",
)
def test_refusals(line, error):
    check_refused(line, error)


@st.composite
def equations(draw):
    lengths = {label: draw(st.integers(1, 3)) for label in "abcD"}
    terms = draw(st.lists(st.text("abcD", max_size=3), min_size=1, max_size=6))
    flat = [draw(st.sets(st.sampled_from("abcD"), max_size=1)) for _ in terms]
    shapes = [[1 if k in ones else lengths[k] for k in term] for term, ones in zip(terms, flat, strict=True)]
    used = draw(st.permutations(sorted(set("".join(terms)))))
    output = draw(st.sampled_from(["", *("->" + "".join(used[:k]) for k in range(len(used) + 1))]))
    return ",".join(terms) + output, shapes


@given(equations(), st.sampled_from(["i1", "?", "f8"]), st.sampled_from("KCF"), st.sampled_from([1, 2**24]))
def test_any_equation_is_cut_into_the_right_steps(equation, dtype, order, slab):
    """The steps run in NumPy, which needs no builds."""
    text, shapes = equation
    arrays = [numbers(shape, dtype) for shape in shapes]
    with clo.config_context(backend="numpy"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(tensors, "SLAB", slab)
        found = einsum(text, *arrays, order=order)
    expected = np.einsum(text, *arrays, order=order)
    assert_array_equal(found, expected, strict=True)
    assert order == "K" or found.flags[order] == expected.flags[order]


@settings(max_examples=4)
@given(equations())
def test_any_equation_on_the_device(equation):
    text, shapes = equation
    assert_matches_reference(np.einsum, text, *[clo.asarray(numbers(shape) / 7) for shape in shapes])


def terms_of(function, *args, **keywords):
    """The sizes of the products that a call would make."""
    found, bind = [], tensors.Contract.layout

    def noted(primitive, inputs):
        found.append(primitive.request.shape)
        return bind(primitive, inputs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tensors.Contract, "layout", noted)
        clo.explain(function, *args, **keywords)
    return found


def specs(*shapes):
    return [clo.ArraySpec(shape, "f4") for shape in shapes]


def test_the_order_is_the_cheap_one_unless_a_path_is_given():
    chain = specs((500, 600), (600, 700), (700,))
    assert terms_of(einsum, "ij,jk,k", *chain) == terms_of(multi_dot, chain) == [(600,), (500,)]
    assert terms_of(einsum, "ij,jk,k", *chain, optimize=["einsum_path", (0, 1, 2)]) == [(600,), (500,)]
    path = ["einsum_path", (0, 1), (0, 1)]
    assert terms_of(einsum, "ij,jk,k", *chain, optimize=path) == [(500, 700), (500,)]


def test_a_chain_takes_the_best_of_all_orders():
    chain = specs((30, 35), (35, 15), (15, 5), (5, 10), (10, 20), (20, 25))
    assert sorted(terms_of(multi_dot, chain)) == [(5, 20), (5, 25), (30, 5), (30, 25), (35, 5)]


def test_a_product_of_three_is_summed_as_it_is_made():
    plan = clo.explain(einsum, "ij,ij,ij->i", *specs(*[(4096, 512)] * 3))
    assert [launch.kernel.partition("/")[0] for launch in plan.launches] == ["reduce"]


def test_a_product_that_outgrows_its_operands_is_made_in_parts():
    assert terms_of(einsum, "ia,ib,ic->abc", *specs(*[(2**16, 32)] * 3)) == [(32, 32, 32)] * 4


def test_float16_is_not_rounded_on_the_way():
    large, small = clo.full((2, 2), 300, "f2"), clo.full(2, 2**-10, "f2")
    found = np.einsum("ij,jk,k", large, large, small, optimize=["einsum_path", (0, 1), (0, 1)])
    assert_array_equal(found.get(), np.full(2, 4 * 300**2 / 1024, "f2"), strict=True)


def test_einsum_path_needs_no_values():
    host = [np.ones(shape) for shape in ((5, 6), (6, 7), (7,))]
    a, b, c = map(clo.asarray, host)
    with counting() as rise:
        assert np.einsum_path("ij,jk,k", a, b, c) == np.einsum_path("ij,jk,k", *host)
        assert np.einsum_path(a, [0, 1], b, [1, 2], [0])[0] == ["einsum_path", (0, 1)]
    assert not any(rise.values())


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) >= "2.5.0", reason="NumPy has removed them")
def test_cross_products_of_two_elements_are_deprecated_as_in_numpy():
    for line in ("np.cross(m[:, :2], m[::-1, 2:])", "np.cross(m[:, :2], m[::-1, 1:])"):
        with pytest.warns(DeprecationWarning, match="^cross: "):
            check(line)


def test_a_negative_power_is_one_of_the_inverse():
    assert_matches_reference(np.linalg.matrix_power, clo.asarray([[2, 1], [4, 4]], "f4"), -3)
    with pytest.raises(np.linalg.LinAlgError, match=r"^matrix_power: "):
        np.linalg.matrix_power(clo.ones((2, 2), "f4"), -1)


SAMPLES = np.random.default_rng(0).normal(1e6, 1, (3, 9))
COUNTS, TRUSTS = np.arange(9) % 3, np.linspace(0, 2, 9)


@pytest.mark.parametrize(
    "keywords",
    [
        {"y": SAMPLES[0] ** 2, "bias": True},
        {"y": SAMPLES[:, :2], "rowvar": False, "ddof": 2},
        {"y": 1j * SAMPLES[::-1] + SAMPLES, "aweights": TRUSTS},
        {"fweights": COUNTS, "aweights": TRUSTS, "ddof": 2},
        {"dtype": "f4"},
    ],
    ids=" ".join,
)
@pytest.mark.one_in(3)
def test_covariances(keywords):
    placed = {key: clo.asarray(x) if isinstance(x, np.ndarray) else x for key, x in keywords.items()}
    assert_matches_reference(np.cov, clo.asarray(SAMPLES), **placed)
    plain = {key: x for key, x in placed.items() if key in ("y", "rowvar", "dtype")}
    assert_matches_reference(np.corrcoef, clo.asarray(SAMPLES), **plain)


def test_a_nan_reaches_only_its_own_variable():
    data = SAMPLES.copy()
    data[1, 4] = np.nan
    assert_allclose(np.corrcoef(clo.asarray(data)).get(), np.corrcoef(data), rtol=1e-9)


def test_one_observation_leaves_no_degrees_of_freedom():
    with pytest.warns(RuntimeWarning, match="^cov: degrees of freedom"):
        assert np.isnan(np.cov(clo.ones((2, 1))).get()).all()


def test_weights_from_the_host_need_no_wait():
    data = clo.asarray(SAMPLES)
    with counting() as rise:
        np.cov(data, fweights=COUNTS, aweights=TRUSTS)
    assert rise["bytes_to_host"] == 0


@pytest.mark.filterwarnings("ignore::clarray_ops.FallbackWarning")
def test_complex_correlations_fall_back_on_a_device_without_float64():
    z = numbers((3, 4), "c8")
    with forced("cpu", None, small=False, float64=False), clo.config_context(backend="auto"):
        assert_allclose(np.corrcoef(clo.asarray(z)).get(), np.corrcoef(z), atol=1e-12)
