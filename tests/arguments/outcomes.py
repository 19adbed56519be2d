"""What may come of any call: a proper refusal, or the reference's answer."""

import contextlib
import re
import traceback
from pathlib import Path

import numpy as np
import pyopencl.array as cla
from numpy.testing import assert_allclose, assert_array_equal

import clarray_ops as clo
from clarray_ops.dispatch.config import _process
from tests.api.functions.twins import leaves, on_device
from tests.arguments import differences
from tests.arguments.running import REFERENCE, callee, library_run, name_in, quietly, reference_run
from tests.arguments.values import SAMPLES

ERRORS = (ValueError, TypeError, IndexError, MemoryError)  # AxisError is both the first and the third
PACKAGE = Path(clo.__file__).parent
CONVERSIONS = (
    "__index__",
    "__int__",
    "__float__",
    "__bool__",
    "__len__",
    "__iter__",
    "__hash__",
    "__array__",
    "__numpy_dtype__",
)
LARGEST_COMPARED = 2**22  # a larger result is a broadcast view
CHANGED_BY_NUMPY = re.compile(r"rot90|rollaxis")  # an array that stands for a number
SHALLOW = 16  # axes, where NumPy takes no more than 32


def check(line, place=on_device, backend="opencl", samples=SAMPLES):
    """Gives the error, if the call is refused. One that needs the fallback is made again with it."""
    run, settings = library_run(place, samples), dict(_process)
    try:
        with clo.config_context(backend=backend):
            actual, _ = quietly(run, line)
            if isinstance(actual, contextlib.ContextDecorator):  # it checks its arguments on entry
                with actual:
                    pass
    except Exception as error:
        refusal = error
        assert _process == settings
    else:
        refusal = None
    finally:
        _process.clear()
        _process.update(settings)
    if refusal is None:
        if actual is not NotImplemented and has_reference(line) and not differences.would_hang(line, actual):
            check_answer(line, run, actual)
        return None
    run.assert_untouched()
    if isinstance(refusal, clo.UnsupportedError) and backend == "opencl":
        return check(line, place, "auto", samples)
    check_refusal(line, refusal)
    return refusal


def check_refusal(line, error):
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    entered = [code.co_name for code in codes if Path(code.co_filename).is_relative_to(PACKAGE)]
    if not entered or entered[0] in CONVERSIONS:  # Python or NumPy has refused it on the way to the library
        return
    if isinstance(error, OSError) and ".dump(" in line:  # no such file can be made
        return
    if isinstance(error, NotImplementedError) and "fourier_ellipsoid" in line:  # SciPy's, above three axes
        return
    if not isinstance(error, (*ERRORS, AttributeError, BufferError) if "dlpack" in line else ERRORS):
        if not _is_numpys_own(line, error, codes):
            raise error
        return
    label = re.match(r"([\w.]+)(: |\(\) )", str(error))
    assert label, f"unnamed: {error!r}"
    assert _is_named(line, label[1]), f"misnamed: {error!r}"


def _is_numpys_own(line, error, codes):
    """Whether the call was handed to NumPy, which does the same with host data."""
    if not any(Path(code.co_filename).name in ("foreign.py", "inspection.py") for code in codes):
        return False
    try:
        quietly(reference_run(), line)
    except Exception as theirs:
        return type(theirs) is type(error)
    return False


def _is_named(line, label):
    """An operator or an attribute is named by the function that it stands for."""
    if line.startswith(("operator", "getattr", "setattr", "divmod", "clo.explain")) or "__" in name_in(line):
        return True
    own = name_in(line).rpartition(".")[2]
    inner = ["Params"] * ("Params(" in line)
    return any(name in label for name in (own, getattr(callee(line), "__name__", own), *inner))


def has_reference(line):
    owner, _, rest = name_in(line).partition(".")
    if owner == "clo":
        return hasattr(REFERENCE, rest.partition(".")[0])
    return owner not in SAMPLES or (hasattr(np.ndarray, rest.partition(".")[0]) and "to_device" not in rest)


def check_answer(line, run, actual):
    line = re.sub(r"(, )?\b(queue|wait_for|device)=(None|False|0|0\.0|-0\.0|''|\(\)|\[\])(?=[,)])", "", line)
    line, refusals = line.replace("(, ", "("), []
    for is_plain, is_shallow in [(False, False), (True, False), *[(True, True)] * ("deep" in line)]:
        try:
            theirs, call, expected, warned = _ask(line, run.samples, is_plain, is_shallow)
            break
        except Exception as error:
            refusals.append(error)
    else:
        raise AssertionError(f"only the reference refuses: {refusals!r}") from refusals[0]
    find_open, _ = quietly(lambda _: differences.open_elements(call, warned), line)
    if expected is not None:
        results = (leaves(differences.as_compared(call, x)) for x in (actual, expected))
        for got, wanted in zip(*results, strict=True):
            if is_shallow and isinstance(wanted, np.ndarray):
                got, wanted = np.squeeze(got), np.squeeze(wanted)
            _compare(got, wanted, lambda x: find_open(x, True))
    for name, memory in run.memory.items():
        after = run.sample(name)[0] if CHANGED_BY_NUMPY.search(line) else theirs.memory[name]
        _compare(clo.asnumpy(memory).reshape(after.shape), after, lambda x: find_open(x, False))


def _ask(line, samples, is_plain, is_shallow):
    """The reference's run, its call, its result and its warnings."""
    if is_shallow:  # with fewer axes of length 1
        samples = samples | {"deep": samples["deep"].reshape(3, *[1] * (SHALLOW - 2), 4)}
    theirs = reference_run(samples)
    theirs.names["gather"] = lambda *args, **keywords: (args, keywords)
    (args, keywords), _ = quietly(theirs, f"gather({line.partition('(')[2]}")
    call = differences.Call(callee(line), theirs(name_in(line)), args, keywords)

    def answer(_):
        if is_shallow:
            call.change("axis", lambda k: SHALLOW // 2 if type(k) is int and SHALLOW <= k < 63 else k)
        if is_plain:
            differences.read_plainly(call)
        differences.mend(call)
        return call()

    return theirs, call, *quietly(answer, line)


def _compare(got, wanted, find_open):
    if not isinstance(got, cla.Array | np.ndarray | np.generic):
        assert np.all(got == wanted) or (got != got and wanted != wanted)
        return
    if type(wanted) in (int, float) and not got.shape:  # which has no dtype
        wanted = got.dtype.type(wanted)
    wanted = np.asarray(wanted)
    assert (got.shape, got.dtype.newbyteorder("=")) == (wanted.shape, wanted.dtype.newbyteorder("="))
    if not 0 < wanted.size <= LARGEST_COMPARED:
        return
    settled = ~np.broadcast_to(find_open(wanted), wanted.shape).ravel()
    got = np.ravel(clo.asnumpy(got) if isinstance(got, cla.Array) else got)[settled]
    wanted = wanted.ravel()[settled]
    if wanted.dtype.kind not in "fc":
        assert_array_equal(got, wanted)
        return
    # Each result is a few float32 operations on small numbers, or on one that dwarfs them.
    error = 64 * max(np.finfo(wanted.dtype).eps, np.finfo(np.float32).eps)
    with np.errstate(all="ignore"):
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        assert_allclose(got, wanted, rtol=error, atol=error * float(scale))
