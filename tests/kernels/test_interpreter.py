"""The interpreter gives the bits of NumPy and of each operation's own kernel, and gives way to that."""

import contextlib
import itertools

import numpy as np
import pyopencl as cl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.formulas import Formula
from clarray_ops.arguments.indexing import Indexed
from clarray_ops.arguments.reductions import Reduction
from clarray_ops.arrays.protocols import UFUNCS
from clarray_ops.core.tuning import Tuning
from clarray_ops.dispatch import executables
from clarray_ops.dispatch.config import stream_for
from clarray_ops.dispatch.provisional import Provisional
from clarray_ops.primitives.fusion import Fusion, Prologue
from tests.api.support import counting
from tests.kernels.machines import forced
from tests.kernels.strategies import shapes, views

INTEGERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
KINDS = ["gpu", "cpu"]


class OwnKernel(BaseException):
    pass


@pytest.fixture(autouse=True, scope="module")
def _on_an_exact_device():
    if not stream_for(None).compiler.is_exact:
        pytest.skip("this device does not use the interpreter")


def dtypes():
    return [*INTEGERS, "f4", *["f8"] * stream_for(None).compiler.profile.float64]


@contextlib.contextmanager
def only_interpreted(kind):
    def refuse(*_, **__):
        raise OwnKernel

    with forced(kind, "interpreted"), pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        patch.setattr(executables, "schedule_of", refuse)
        yield


def edges(dtype):
    if dtype == "?":
        return np.array([False, True])
    if dtype[0] == "f":
        info = np.finfo(dtype)
        sizes = [0, 0.5, 1, 2.5, 7.3, 255.9, 2**31, 2**32 + 512, 2**63, 1.5 * 2**63]
        sizes += [info.max, info.tiny / 8, np.inf, np.nan]
        return np.array([*sizes, *[-float(x) for x in sizes]], dtype)
    info = np.iinfo(dtype)
    numbers = [0, 1, 2, 7, 8, 16, 31, 32, 63, 64, -1, -7]
    numbers += [2**24 + 1, 2**53 + 1, 2**63 + 2**10 + 1, 2**63 + 2**39 + 1]  # whose floats are near ties
    return np.array([x for x in numbers if info.min <= x <= info.max] + [info.min, info.max], dtype)


def assert_same(found, expected, what=""):
    """But for a NaN's sign and payload."""
    found, expected = np.asarray(found), np.asarray(expected)
    np.testing.assert_array_equal(found, expected, err_msg=what, strict=True)
    assert ((np.signbit(found) == np.signbit(expected)) | (found != found)).all(), what


@pytest.mark.parametrize("kind", KINDS)
def test_every_ufunc_that_it_takes(kind):
    taken = set()
    with only_interpreted(kind):
        for (function, ours), dtype in itertools.product(UFUNCS.items(), dtypes()):
            args = [edges(dtype)[:, None], edges(dtype)][2 - function.nin :]
            with contextlib.suppress(TypeError, ValueError, OwnKernel):
                if function.nout == 1:
                    expected, found = function(*args), ours(*map(clo.asarray, args)).get()
                    if function.__name__.endswith(("max", "min", "imum")):  # either zero may win
                        expected, found = expected + False, found + False
                    assert_same(found, expected, f"{function.__name__} of {dtype}")
                    taken.add(function.__name__)
    assert taken >= {"add", "subtract", "multiply", "less", "maximum", "sqrt", "isnan", "remainder"}


@pytest.mark.parametrize("kind", KINDS)
def test_every_cast_that_it_takes(kind):
    with only_interpreted(kind):
        for source, target in itertools.product(dtypes(), repeat=2):
            a = edges(source)
            a = a[np.abs(a) < 100] if source[0] == "f" and target[0] in "iu" else a
            assert_same(clo.asarray(a).astype(target).get(), a.astype(target), f"{source} to {target}")


def test_the_bits_of_the_own_kernel_where_numpy_leaves_them_open():
    """Which zero is the greater, and casts out of range. Also, a driver may divide as it likes."""

    @clo.fuse
    def work(a, b):
        casts = [
            a.astype(code).astype("i8") * (2 * k + 1) for k, code in enumerate(["u1", "i4", "u4", "i8", "u8"])
        ]
        return clo.where(a < 7, clo.maximum(a, b), clo.fmin(b, a)), clo.sqrt(a) / b, sum(casts)

    a = clo.asarray(np.concatenate([edges("f4"), np.random.default_rng(0).uniform(7, 99, 99).astype("f4")]))
    with only_interpreted("cpu"):
        found = work(a[:, None], a)
    for x, expected in zip(found, work(a[:, None], a), strict=True):
        assert x.get().tobytes() == expected.get().tobytes()


@pytest.mark.parametrize(
    "work",
    [
        lambda a, b: a + b,
        lambda a, b: np.nan * a,
        clo.fuse(lambda a, b: a * 2 + np.nan),
        clo.fuse(lambda a, b: clo.signbit(a - -b)),
    ],
)
def test_a_nan_has_the_same_bits_in_the_first_call_as_later(work, monkeypatch):
    monkeypatch.setattr(Provisional, "is_allowed", True)
    context = cl.Context([clo.get_queue().device])
    nans = np.array([0x7FC00000, 0xFFC00000, 0x7FC00005, 0x7F800001, 0x3F800000], "u4").view("f4")
    queue = cl.CommandQueue(context)
    a, b = (clo.asarray(x.ravel(), device=queue) for x in np.meshgrid(nans, nans))
    clo.less(a, b)  # a process's first kernel is its own
    assert len({work(a, b).get().tobytes() for _ in range(Tuning().interpreted_calls + 2)}) == 1


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data())
def test_reductions_gathers_and_copies_of_any_view(kind, data):
    shape, dtype = data.draw(shapes(size=600)), data.draw(st.sampled_from(INTEGERS))
    a, keepdims = data.draw(views(shape, dtype)), data.draw(st.booleans())
    axes = tuple([axis for axis in range(len(shape)) if data.draw(st.booleans())])
    op = data.draw(st.sampled_from(["sum", "prod", "min", "max", "any", "all"]))
    start = {"initial": 1} if op not in ("any", "all") and data.draw(st.booleans()) else {}
    if not a.host.size:
        return
    with contextlib.suppress(OwnKernel), only_interpreted(kind):  # which a misaligned view needs
        expected = getattr(np, op)(a.host, axes, keepdims=keepdims, **start)
        assert_same(getattr(clo, op)(a.device, axes, keepdims=keepdims, **start).get(), expected)
        assert_same(clo.copy(a.device).get(), a.host)
        for axis in axes:
            indices = np.arange(-3, 3).reshape(2, 3) % shape[axis]
            assert_same(clo.take(a.device, clo.asarray(indices), axis).get(), a.host.take(indices, axis))


def test_a_new_field_of_a_request_needs_the_interpreters_attention():
    """It would go on giving the result of a request without that field."""
    counts = {Formula: 5, Reduction: 12, Indexed: 6, Fusion: 6, Prologue: 5}
    assert {request: len(request._fields) for request in counts} == counts


def test_the_ends_of_a_flood():
    rng = np.random.default_rng(0)
    image, markers = rng.permutation(99).reshape(9, 11).astype("f4") - 9, np.zeros((9, 11), "i4")
    markers[1, 2], markers[7, 8] = 1, 2
    x, mask = clo.asarray(image), image != 50
    with forced("cpu", "interpreted"):
        found = clo.segmentation.watershed(x, clo.asarray(markers), mask=clo.asarray(mask)).get()
    assert_same(found, clo.reference.segmentation.watershed(image, markers, mask=mask))


def test_sizes_that_never_come_back_pay_for_their_kernel_together(monkeypatch):
    monkeypatch.setattr(Provisional, "is_allowed", True)
    context, sizes = cl.Context([clo.get_queue().device]), Tuning().interpreted_sizes
    x = clo.asarray(np.arange(199, dtype="i4"), device=cl.CommandQueue(context))
    x + 1, x * x
    builds = []
    for n in range(sizes + 2):
        with counting() as rise:
            -x[: 70 + n]
        builds.append(rise["builds"])
    assert builds == [0] * sizes + [1, 0]


def test_small_work_shares_a_build_until_it_comes_back(monkeypatch):
    monkeypatch.setattr(Provisional, "is_allowed", True)
    context = cl.Context([clo.get_queue().device])
    a, calls = np.arange(12, dtype="i4").reshape(3, 4), Tuning().interpreted_calls
    calls = Tuning().interpreted_gpu_calls if stream_for(None).compiler.profile.gpu else calls
    x = clo.asarray(a, device=cl.CommandQueue(context))
    with counting() as first:
        x + 1
    with counting() as others:
        for work in (lambda y: y * y, lambda y: y.max(0), lambda y: np.where(y > 3, y, -y)[[2, 0]]):
            assert_same(work(x).get(), work(a))
    builds = []
    for k in range(calls + 2):
        with counting() as rise:
            assert_same((x - k).get(), a - k)
        builds.append(rise["builds"])
    assert (first["builds"], others["builds"], builds) == (1, 1, [0] * calls + [1, 0])
