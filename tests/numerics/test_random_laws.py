"""The distributions of `clarray_ops.random`, with fixed seeds, and the functions that define their bits."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import special, stats

import clarray_ops as clo
from clarray_ops.reference import random_functions as functions
from clarray_ops.reference import random_laws as laws

COUNT = 2**18
LEAST_P = 1e-4  # of some hundred tests, one would fail by chance for one set of seeds in a hundred


@pytest.fixture
def rng():
    with clo.config_context(backend="opencl"):
        yield clo.random.default_rng(2024)


def check_counts(found, chances):
    """The cells that are expected to be nearly empty count as one."""
    expected = np.asarray(chances) * np.sum(found)
    is_rare = expected < 10
    assert stats.poisson.sf(found[is_rare].sum() - 1, expected[is_rare].sum() + 1e-300) > LEAST_P
    statistic = ((found - expected)[~is_rare] ** 2 / expected[~is_rare]).sum()
    assert stats.chi2.sf(statistic, max((~is_rare).sum() - 1, 1)) > LEAST_P


def check_continuous(samples, law):
    """As a whole, and in cells that halve toward both ends."""
    x = samples.get().astype(float)
    assert stats.kstest(x, law.cdf).pvalue > LEAST_P
    tails = 2.0 ** -np.arange(24, 1, -1)
    edges = np.unique([*law.ppf(tails), law.median(), *law.isf(tails)])
    found = np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1)
    check_counts(found, np.diff([0, *law.cdf(edges), 1]))


def check_discrete(samples, law):
    x = samples.get()
    edges = np.unique(np.linspace(law.ppf(1e-7), law.isf(1e-7), 200).astype(np.int64))
    found = np.bincount(np.searchsorted(edges, x), minlength=len(edges) + 1)
    check_counts(found, np.diff([0, *law.cdf(edges), 1]))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_normal_and_exponential(rng, dtype):
    check_continuous(rng.standard_normal(4 * COUNT, dtype), stats.norm())
    check_continuous(rng.standard_exponential(4 * COUNT, dtype), stats.expon())


def test_the_far_tail_of_float32_normals(rng):
    out = clo.empty(2**24, "f4")
    largest = [float(rng.standard_normal(dtype="f4", out=out).max()) for _ in range(16)]
    assert stats.kstest(largest, lambda x: np.exp(out.size * stats.norm.logcdf(x))).pvalue > LEAST_P


def test_locations_and_scales(rng):
    check_continuous(rng.normal(-3, 0.25, COUNT), stats.norm(-3, 0.25))
    check_continuous(rng.exponential(7, COUNT), stats.expon(0, 7))
    check_continuous(rng.gamma(2, 7, COUNT), stats.gamma(2, 0, 7))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [0.25, 0.999, 1, 3.3, 150, 1e5])
def test_gamma(rng, shape, dtype):
    check_continuous(rng.standard_gamma(shape, COUNT, dtype), stats.gamma(shape))


def test_gamma_of_extreme_shapes(rng):
    for shape in 1e14, 1e24:  # where it is normal to within 1e-7
        check_continuous((rng.gamma(shape, 1, COUNT) - shape) / math.sqrt(shape), stats.norm())
    edges = [1e-320, 1e-200, 1e-50, 1e-5, 0.1]
    found = np.bincount(np.searchsorted(edges, rng.gamma(1e-3, 1, COUNT).get()), minlength=6)
    check_counts(found, np.diff([0, *special.gammainc(1e-3, edges), 1]))
    assert rng.gamma([0, 1e-300, 1e300, np.inf], 1).tolist() == [0, 0, 1e300, np.inf]


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.05, 3), (1, 1), (40, 0.7), (1e6, 3e6)])
def test_beta(rng, a, b):
    check_continuous(rng.beta(a, b, COUNT), stats.beta(a, b))


def test_beta_of_extreme_shapes(rng):
    for a in 1e-8, 1e-300, 5e-324:
        x = rng.beta(a, 3 * a, COUNT).get()
        check_counts(np.array([(x < 1e-9).sum(), (x > 1 - 1e-9).sum()]), [0.75, 0.25])
        assert ((x >= 0) & (x <= 1)).all()
    assert float(rng.beta(1.7e308, 1.7e308)) == 0.5


@pytest.mark.parametrize("lam", [1e-4, 0.7, 9.99, 10, 14.3, 100, 1e4, 1e9])
def test_poisson(rng, lam):
    check_discrete(rng.poisson(lam, COUNT), stats.poisson(lam))


@pytest.mark.parametrize(
    ("n", "p"), [(1, 0.3), (19, 0.5), (20, 0.5), (23, 0.55), (1000, 0.005), (1000, 0.98), (10**9, 0.3)]
)
def test_binomial(rng, n, p):
    check_discrete(rng.binomial(n, p, COUNT), stats.binom(n, p))


def test_huge_counts_keep_their_spread_and_their_last_digits(rng):
    n = 2**63 - 1
    for x, mean, variance in (
        (rng.poisson(9e18, COUNT), 9 * 10**18, 9e18),
        (rng.binomial(n, 0.75, COUNT), n // 4 * 3, n * 3 / 16),
    ):
        check_continuous(x - mean, stats.norm(0, math.sqrt(variance)))
        check_counts(np.bincount(x.get() % 64), np.full(64, 1 / 64))
    for mean in 3, 30:
        check_discrete(rng.binomial(n, mean / n, COUNT), stats.poisson(mean))
    assert rng.binomial(n, [0, 1]).tolist() == [0, n]


def test_calls_children_and_neighbours_are_independent(rng):
    def draws(one):
        return [one.standard_normal(COUNT, "f4"), one.gamma(2, 1, COUNT), one.random(COUNT)]

    rows = [x.get() for one in (rng, rng, *rng.spawn(2)) for x in draws(one)]
    rows += [np.roll(rows[0], lag) for lag in (1, 2, 3, 4)]
    octiles = [np.searchsorted(np.quantile(x, np.arange(1, 8) / 8), x) for x in rows]
    pairs = itertools.combinations(octiles[:13], 2), zip(itertools.repeat(octiles[0]), octiles[13:])
    tables = [np.bincount(8 * a + b).reshape(8, 8) for a, b in itertools.chain(*pairs)]
    assert min(stats.chi2_contingency(table).pvalue for table in tables) > LEAST_P / 10


def tallied(draw, outcomes, count):
    rows = [tuple(draw().tolist()) for _ in range(count)]
    assert set(rows) <= set(outcomes)
    return np.array([rows.count(one) for one in outcomes])


def test_every_permutation_is_as_likely(rng):
    check_counts(
        tallied(lambda: rng.permutation(4), [*itertools.permutations(range(4))], 2400), [1 / 24] * 24
    )
    x = rng.permutation(COUNT).get()
    np.testing.assert_array_equal(np.sort(x), np.arange(COUNT))
    # Ties that kept their order would show as too many rises.
    assert abs((np.diff(x) > 0).sum() - (COUNT - 1) / 2) < 4 * math.sqrt(COUNT / 12)


def test_choices_without_replacement(rng):
    pairs = [*itertools.permutations(range(8), 2)]
    check_counts(tallied(lambda: rng.choice(8, 2, False), pairs, 800), [1 / 56] * 56)
    p, pairs = [0.5, 0, 0.3, 0.2], [*itertools.permutations([0, 2, 3], 2)]
    chances = [p[a] * p[b] / (1 - p[a]) for a, b in pairs]
    check_counts(tallied(lambda: rng.choice(4, 2, False, p), pairs, 800), chances)


def test_philox_gives_its_authors_test_vectors():
    def block(key, salt, index):
        return [int(x[0]) for x in functions.philox(key, salt, np.array([index], np.uint64))]

    assert block(0, 0, 0) == [0x6627E8D5E169C58D, 0xBC57AC4C9B00DBD8]
    assert block(*[2**64 - 1] * 3) == [0x408F276D41C83B0E, 0xA20BC7C66D5451FD]
    assert block(0x299F31D0A4093822, 0x0370734413198A2E, 0x85A308D3243F6A88) == [
        0xD16CFE0994FDCCEB,
        0x5001E42024126EA1,
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_functions_are_within_a_few_roundings(dtype):
    source, tolerance = np.random.default_rng(0), 3 * np.finfo(dtype).eps
    x = np.concatenate([np.exp(source.uniform(-80, 80, 9999)), source.uniform(0.5, 2, 9999)]).astype(dtype)
    exponents, angles = (
        -source.uniform(0, 85, 9999).astype(dtype),
        source.integers(2**62, size=9999, dtype="u8"),
    )
    digits = np.finfo(dtype).nmant
    theta = ((angles >> 62 - digits) * 2.0**-digits - 0.5) * (np.pi / 2)
    for found, expected in [
        (functions.log(x), np.log(x, dtype=float)),
        (functions.root(x), np.sqrt(x, dtype=float)),
        (functions.exp(exponents), np.exp(exponents, dtype=float)),
        (functions.on_circle(np.ones(9999, dtype), angles), (np.cos(theta), np.sin(theta))),
    ]:
        np.testing.assert_allclose(found, expected, tolerance)


def test_the_twins_fused_step_rounds_once():
    a = np.float32([1 + 2**-12, 1 + 2**-12, -1 - 2**-12])
    c = np.float32([2**-60, -(2**-60), -(2**-60)])
    for found, x, y in zip(functions.mad(a, abs(a), c), a.tolist(), c.tolist(), strict=True):
        exact = Fraction(x) * Fraction(abs(x)) + Fraction(y)
        assert abs(Fraction(float(found)) - exact) < Fraction(2**-24)


def test_poissons_hat_and_squeeze_hold():
    bits = np.linspace(2.0**54, 2.0**64 - 2.0**54, 5000).astype(np.uint64)
    for lam in [*np.arange(10, 40, 0.37), 100.5, 1e4]:
        hat = laws.poisson_hat(np.full(len(bits), lam))
        offset, top, _ = hat.proposal(bits, np.full_like(bits, 2**64 - 1))
        is_squeezed = hat.proposal(bits, np.zeros_like(bits))[2]
        mass = stats.poisson.pmf(math.floor(lam) + offset, lam)
        assert (mass <= top).all()
        assert (mass >= hat.sure * top)[is_squeezed].all()
    k = np.arange(80.0)
    np.testing.assert_allclose(
        laws.poisson_mass(k, np.full(80, 12.5), k - 12.5), stats.poisson.pmf(k, 12.5), 1e-12
    )
