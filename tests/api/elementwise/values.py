"""The ufuncs, awkward values of each dtype, and comparisons with NumPy that see the signs of zeros."""

import functools
import warnings

import numpy as np

import clarray_ops as clo

NAMES = [
    name for name, x in vars(np).items() if isinstance(x, np.ufunc) and not x.signature and name != "isnat"
]
UFUNCS = sorted({getattr(np, name) for name in NAMES}, key=lambda ufunc: ufunc.__name__)


@functools.cache
def special(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        sizes = [
            0,
            1,
            2,
            3,
            7,
            12,
            31,
            32,
            33,
            64,
            100,
            info.bits - 1,
            info.bits,
            info.max // 2 + 1,
            info.max,
        ]
        found = {sign * n for n in sizes for sign in (1, -1)} | {info.min, info.max - 1}
        return np.array(sorted(n for n in found if n >= info.min), dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, 0.5, 1, 3, info.max, np.inf]
    if dtype.kind == "f":
        sizes += [
            info.tiny / 3,
            info.tiny,
            info.eps,
            0.1,
            1 - info.epsneg,
            1 + info.eps,
            1.5,
            2,
            2.5,
            np.pi / 2,
        ]
        sizes += [7, 100, 1 / info.eps + 1, np.log(info.max), np.sqrt(info.max), info.max / 3]
    parts = np.array([*sizes, *[-x for x in sizes], np.nan], info.dtype)
    return parts if dtype.kind == "f" else np.stack(np.meshgrid(parts, parts), -1).view(dtype).ravel()


def ordinary(dtype, shape=1001, seed=0):
    """Integers of every length, or floats within a few orders of magnitude of 1."""
    dtype, rng = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return rng.integers(info.min, info.max, shape, dtype) >> rng.integers(0, info.bits, shape, dtype)
    real, imag = (rng.normal(size=shape) * 2.0 ** rng.integers(-6, 4, shape) for _ in range(2))
    return (real + 1j * imag if dtype.kind == "c" else real).astype(dtype)


def columns(*dtypes):
    """One array for each dtype: all combinations of the special values, then random ones of every size."""
    found = []
    for seed, grid in enumerate(np.meshgrid(*map(special, dtypes))):
        parts = [grid.ravel(), ordinary(grid.dtype, seed=seed)]
        if grid.dtype.kind == "f":
            bits = np.frombuffer(np.random.default_rng(seed).bytes(1000 * grid.itemsize), grid.dtype)
            parts.append(np.where(np.isnan(bits), 0, bits))  # signalling NaNs are the platform's business
            parts.append(quietly(np.multiply, parts[1].round(1), np.finfo(grid.dtype).tiny))
        found.append(
            np.concatenate([*parts, ordinary(grid.dtype, 3002 - sum(map(len, parts[1:])), seed + 9)])
        )
    return found


def quietly(function, *args, **keywords):
    """NumPy's answer without its floating-point warnings, which kernels do not give."""
    with np.errstate(all="ignore"):
        return function(*args, **keywords)


def outcome(function, *args, **keywords):
    """The result, or the built-in class of the error."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
            return function(*args, **keywords)
    except (OverflowError, TypeError, ValueError) as error:
        return next(kind for kind in (OverflowError, TypeError, ValueError) if isinstance(error, kind))


def same(a, b):
    """Elementwise. Zeros differ by their sign; NaNs do not."""
    if a.dtype.kind == "c":
        return same(a.real, b.real) & same(a.imag, b.imag)
    if a.dtype.kind != "f":
        return a == b
    return (a == b) & (np.signbit(a) == np.signbit(b)) | np.isnan(a) & np.isnan(b)


def assert_all(good, actual, expected, *inputs):
    bad = [tuple(at) for at in np.argwhere(~good)]
    lines = [f"{[str(x[at]) for x in inputs]}: {actual[at]!s}, not {expected[at]!s}" for at in bad[:6]]
    assert not bad, f"{len(bad)} of {good.size} differ: " + "; ".join(lines)


def fetched(actual, like):
    """A device result, which must have the shape and dtype of NumPy's."""
    assert type(actual) is clo.Array
    assert (actual.shape, actual.dtype) == (like.shape, like.dtype)
    return actual.get()


def assert_same(actual, expected):
    found = fetched(actual, expected)
    assert_all(same(found, expected), found, expected)


def mapped(function, x):
    """With the function applied to each ndarray in tuples and dicts."""
    if isinstance(x, dict):
        return {key: mapped(function, item) for key, item in x.items()}
    if isinstance(x, tuple):
        return tuple(mapped(function, item) for item in x)
    return function(x) if isinstance(x, np.ndarray) else x


def assert_like_numpy(function, *args, **keywords):
    """The call gives the same results or error, and leaves the same arguments, with device arrays."""
    host, device = mapped(np.copy, (args, keywords)), mapped(clo.asarray, (args, keywords))
    expected, actual = (outcome(function, *given, **named) for given, named in (host, device))
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected, (function, args, keywords)
    else:
        _assert_all_same(actual, expected)
    _assert_all_same((device[0], *device[1].values()), (host[0], *host[1].values()), scalars=False)


def _assert_all_same(actual, expected, scalars=True):
    if isinstance(expected, tuple):
        for a, b in zip(actual, expected, strict=True):
            _assert_all_same(a, b, scalars)
    elif scalars or isinstance(expected, np.ndarray):
        assert_same(actual, np.asarray(expected))
