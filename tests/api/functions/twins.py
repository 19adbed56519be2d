"""Running one line of code with NumPy and with our functions, and comparing all that it does.

In a line, `xp` is NumPy or its counterpart, and the other names are those of `SAMPLES`.
"""

import builtins
import re
import warnings
from types import SimpleNamespace

import numpy as np
import pyopencl.array as cla
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops.arrays.topics import TOPICS
from tests.api.support import plain, view_of


def numbers(shape, dtype="f4"):
    """Small integers in no order, of which sums are exact."""
    size = int(np.prod(shape))
    values = np.random.default_rng(size).permutation(size).reshape(shape) % 23 - 4
    return np.array(values + 1j * (values % 3) if np.dtype(dtype).kind == "c" else values).astype(dtype)


def whole(a):
    return a


NAN = np.nan
# Each is an array, or an array and the view to take of it.
SAMPLES = {
    "x": numbers((2, 3, 4)),
    "m": numbers((3, 4)),
    "v": numbers(6),
    "scalar": np.array(3, "f4"),
    "empty": numbers((3, 0)),
    "deep": numbers((2, *[1] * 62, 3)),
    "fortran": (numbers((4, 3)), lambda a: a.T),
    "turned": (numbers((3, 4, 2)), lambda a: a.transpose(2, 0, 1)),
    "stepped": (numbers((7, 8)), lambda a: a[1::2, ::-2]),
    "spread": (numbers(4), lambda a: np.broadcast_to(a, (3, 4))),
    "half": numbers((3, 4), "f2"),
    "double": numbers((3, 4), "f8"),
    "z": numbers((3, 4), "c8"),
    "ints": numbers((3, 4), "i8"),
    "small": numbers((3, 4), "u1"),
    "mask": numbers((3, 4)) > 1,
    "i": np.array([2, 0, -1, 2]),
    "ii": np.array([[2, 0, 0, 1], [1, 1, -3, 2], [0, 2, 1, 1]]),
    "counts": np.array([2, 0, 1, 3, 0, 2]),
    "huge": np.array([1, 2**64 - 1], "u8"),
    "nans": np.array([[1, NAN, 3, -2], [NAN, NAN, NAN, NAN], [5, 2, NAN, 8]], "f4"),
    "out": (numbers((4, 6)), lambda a: a.T[::-2]),
    "row": (numbers(8), lambda a: a[::2]),
}


def ours():
    """What NumPy's names lead to, so that these can be called on any operands."""
    found = {name: getattr(clo, name) for name in clo.__all__}
    functions = [item for topic in TOPICS.values() for item in topic.items()]
    found |= {f.__name__: own for f, own in functions if f.__module__ not in ("numpy.fft", "numpy.linalg")}
    return SimpleNamespace(**found, fft=clo.fft, linalg=clo.linalg)


OURS = ours()


def on_device(base, pick):
    memory = plain(base)
    return memory, clo.asarray(view_of(memory, base, pick))


def as_pyopencl(base, pick):
    memory = plain(base)
    return memory, view_of(memory, base, pick)


def on_host(base, pick):
    return base, pick(base)


class Run:
    """The names of one run of a line. Each sample is placed when the line first uses it."""

    def __init__(self, xp, place, samples=SAMPLES):
        self.names, self.memory, self.place, self.samples = {"xp": xp, "np": np}, {}, place, samples

    def __getitem__(self, name):
        if name not in self.names:
            base, pick = self.sample(name)
            self.memory[name], self.names[name] = self.place(base.copy(), pick)
        return self.names[name]

    def __call__(self, line):
        """The value of an expression, or None after a statement."""
        try:
            code = compile(line, "<line>", "eval")
        except SyntaxError:
            code = compile(line, "<line>", "exec")
        return eval(code, {}, self)

    def sample(self, name):
        found = self.samples[name]
        return found if isinstance(found, tuple) else (found, whole)

    def assert_untouched(self):
        for name, memory in self.memory.items():
            assert_same(memory, self.sample(name)[0])

    def owners(self, array):
        """The samples whose memory it uses."""
        return [name for name, memory in self.memory.items() if array.size and _shares(array, memory)]


def _shares(a, b):
    if isinstance(a, cla.Array) and isinstance(b, cla.Array):
        return b.size and a.base_data.int_ptr == b.base_data.int_ptr
    return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.may_share_memory(a, b)


def by_numpy(line, samples=SAMPLES):
    """NumPy's run and its result. Kernels give no warnings, so NumPy's are dropped."""
    run = Run(np, on_host, samples)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return run, run(line)


def leaves(result):
    if isinstance(result, dict):
        result = list(result.items())
    if isinstance(result, np.ndarray) and result.dtype == object:
        result = result.ravel().tolist()
    return [x for item in result for x in leaves(item)] if isinstance(result, list | tuple) else [result]


def moving_strides(a):
    return [stride for n, stride in zip(a.shape, a.strides, strict=True) if n > 1 and a.size]


def assert_same(actual, expected, ulps=0):
    actual, expected = clo.asnumpy(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if ulps and expected.dtype.kind in "fc":
        assert_allclose(actual.ravel(), expected.ravel(), rtol=ulps * np.finfo(expected.dtype).eps)
    else:
        assert_array_equal(actual.ravel(), expected.ravel())


def check(line, place=on_device, *, ulps=0, samples=SAMPLES):
    """Values, dtypes, aliasing and what is written. It gives pairs of our results and NumPy's."""
    theirs, expected = by_numpy(line, samples)
    run = Run(OURS, place, samples)
    actual = run(line)
    assert not isinstance(expected, list | tuple) or type(actual) is type(expected)
    pairs = list(zip(leaves(actual), leaves(expected), strict=True))
    for got, wanted in pairs:
        if not isinstance(got, cla.Array | np.ndarray | np.generic):
            assert got == wanted or (got != got and wanted != wanted)
            continue
        assert_same(got, wanted, ulps)
        if isinstance(wanted, np.ndarray):
            assert run.owners(got) == theirs.owners(wanted)
            assert not theirs.owners(wanted) or moving_strides(got) == moving_strides(wanted)
    for name, memory in run.memory.items():
        assert_same(memory, theirs.memory[name], ulps)
    return pairs


def check_refused(line, error, samples=SAMPLES):
    """NumPy refuses it too, and we write nothing."""
    with pytest.raises(error):
        by_numpy(line, samples)
    run, called = Run(OURS, on_device, samples), re.match(r"xp\.(?:linalg\.)?(\w+)", line)
    with pytest.raises(error, match=f"^{called[1] if called else 'indexing'}: "):
        run(line)
    run.assert_untouched()


def lines(text):
    """One for each line of the text, or several with two spaces between."""
    return [part for line in text.strip().splitlines() for part in line.strip().split("  ") if part]


def refusals(**texts):
    """Parameters `line` and `error`, from lines by the name of the error."""
    errors = {**vars(builtins), **vars(np.exceptions)}
    cases = [(line, errors[name]) for name, text in texts.items() for line in lines(text)]
    return pytest.mark.parametrize(("line", "error"), cases)
