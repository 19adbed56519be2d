"""ndarray's methods and attributes."""

import io

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.protocols.support import assert_as_numpy, assert_same, falling_back, sample
from tests.api.support import counting

LACKING = {
    "ctypes": "it needs an address on the host",
    "__array_interface__": "it needs an address on the host",
    "__array_struct__": "it needs an address on the host",
    "__buffer__": "it needs an address on the host",
    "__array_finalize__": "it is for subclasses of ndarray",
    "__array_wrap__": "it is for subclasses of ndarray",
    "__setstate__": "a pickle makes a new array",
    **dict.fromkeys(["itemset", "newbyteorder", "ptp", "tostring"], "NumPy 2 has withdrawn it"),
}

ON_THE_DEVICE = """
x.argsort(0, kind="stable"), x.dot(x.T), np.sort(x[0]).searchsorted(5), x[::-1, 1:].sort(0), x
(x % 2).choose([x, -x]), np.take_along_axis(x, x.argpartition(1), 1)[:, 1], x.T.partition([0, 1]), x
y = x[:, :3]; y @= y.copy(); y, x
x.shape, x.strides, x.ndim, x.size, x.itemsize, x.nbytes, x.dtype, len(x), x[::-1, ::2].strides, x[1:].nbytes
x.T, x.mT, x.transpose(), x.transpose(1, 0), x.transpose([0, 1]), x.transpose(None), x.swapaxes(0, 1)
x.reshape(2, 6), x.reshape([np.int8(4), -1]), x.reshape(-1, order="F"), x.reshape((6, 2), copy=True)
x.ravel(), x.T.ravel("K"), x.flatten(), x.flatten("F"), x[None].squeeze(), x[None].squeeze(0), x.diagonal(1)
x.flatten()[...] = 0; x.copy()[...] = 0; x.ravel()[:2] = 99; x.T.copy().strides, x.T.copy("K").strides
x.view(), x.view("u4"), x.view("i2"), x.view(np.int64), x.astype("f4"), x.astype("i4", copy=False) is x
x.sum(), x.sum(0), x.prod(1), x.min(), x.max(0, keepdims=True), x.argmax(), x.argmin(1), x.mean(1), x.trace()
x[:2].var(0), x[:1].std(0), x.cumsum(), x.cumprod(0), x.any(), x.all(0), x.any(1, keepdims=True)
x.clip(2, 7), x.clip(max=3), x.round(), x.conj(), x.conjugate(), x.real, x.imag, x.imag.flags.writeable
x.take([2, 0], 1), x.repeat(2, 0), x.nonzero(), x.compress([True, False, True], 0), x.put([0, -1], [50, 60])
x[:, ::2].fill(7); x.real = x + 1; x
z = x * 1j; z.real = 2; z.imag[0] = 5; z, z.conj()
x.base is None, x[1:].T.base is x, x.view().base is x, (x + x).base is None, x[[0]].flags.writeable
y = x.view(); y.shape = (2, -1); y[0] = 0; y, y.strides, y.ndim, x.shape
y = x.view(); y.dtype = np.int16; y, y.size, y.nbytes
y = x.copy(); y.resize(2, 6); y
x.setflags(write=False); y = x[0]; x.setflags(write=True); x[0] = 1; y.flags.writeable, x.flags.writeable
x.flags["W"] = False; x.flags.writeable, x.T.flags["WRITEABLE"], x.copy().flags.writeable
x.flags == x.copy().flags, x.flags == x.T.flags, str(x.flags), repr(x.T.flags), str(x[:, ::2].flags)
[y.flags[key] for y in (x, x.T, x[::2], x[0], x[:0]) for key in "C F O W A X B CA FNC FORC".split()]
x.T.flat[5], x.T.flat[2:7], x.flat[[1, -1]], x.flat[...], len(x.flat), x.flat.base is x, x.T.flat.copy()
list(x[:2, ::2].T.flat), x.flat == 3, x.flat > 3
f = x.T.flat; next(f), next(f), f.index, f.coords
x.T.flat[1::5] = [-1, -2]; x.flat[0] = 70; x.flat[:3][0] = 5; x
x[:, ::2].flat = [1, 2, 3, 4]; x
x.T.flat[x.ravel() > 3] = 8; x, x.T.flat[x.ravel() > 7], x.flat[::-5], x.flat[4:2]
s = x.sum(); a, b, c = np.atleast_1d(s), s[None], s[...]; a *= 2; b += 1; c -= 1; s, a, b, c
s = np.squeeze(x.sum()).T; first = s; s += 1; first, s
bytes(x), bytes(x.T), x == object(), x != None
x.item(5), x.item(-1), x.T.item(1), x.item(1, 2), x.item((2, -1)), x[:1, :1].item(), x[0, 0].item(0)
x.tolist(), x.T.tolist(), x[0, 0].tolist(), x[:0].tolist(), x.tobytes(), x.T.tobytes(), x.T.tobytes("A")
list(x), list(x[0]), list(reversed(x)), list(x[:0]), sorted(x[0]), max(x[1]), 3 in x, 30 in x, "3" in x[:0]
[row.__iadd__(1) for row in x]; x
int(x[0, 1]), float(x.sum()), complex(x[0, 0]), bool(x[:1, :1]), round(x.mean()), range(20)[x[0, 0]]
f"{x[0, 0]:03d} {x.mean():.2f} {x.sum()} {x[0]} {x[0, 0]!s}", "%d" % x.max()
{5: "a", 11: "b"}[x.max()], len({*x[0], *x[0]})
s = t = x[0, 0]; s += 1; x[0, 0] = 50; s, t
s = t = x.sum().copy(); s += 1; s, t
s = t = x[0, 0, ...]; s += 1; s, t
"""

REFUSED = """
x.reshape()
x.reshape(5, -1)
x.T.reshape(-1, copy=False)
x.transpose(0, 0)
x.squeeze(0)
x[0].mT
x.T.view("i2")
x.astype("i2", casting="safe")
x.item()
x.item(12)
x.item(3, 0)
x.item(0, 0, 0)
x.fill(np.arange(2))
x.fill(2**40)
x.imag = 1; x
x.shape = (5,); x
y = x.T; y.shape = (12,); y
x.flat[12]
x.flat[0, 0]
s = x[0, 0]; s[...] = 9; s
x.flat[12] = 0; x
x.flags["Q"]
x.flags["C"] = False; x
x.flags.writeable = False; x.T.flags.writeable = True; x
x.flags.writeable = False; x[0] = 1; x
x.flags.writeable = False; x.flat[0] = 1; x
x.flags.writeable = False; x.fill(1)
x.flags.writeable = False; x += 1; x
x.diagonal()[0] = 1; x
del x[0]; x
hash(x)
hash(x[0, 0, ...])
round(x)
bool(x)
len(x[0, 0, ...])
iter(x[0, 0, ...])
f"{x:3d}"
x + None
"""

pytestmark = pytest.mark.filterwarnings(
    "ignore:Setting the (shape|dtype) on a NumPy array:DeprecationWarning"
)

BY_NUMPY = """
x.byteswap(), x.copy(), x.byteswap(True) is x
x.getfield("i2")[0] = 7; x.setfield(1, "i1", 3); x
"""


def lines(text):
    return pytest.mark.parametrize("source", text.strip().splitlines())


def test_what_ndarray_has_and_array_lacks():
    public = {name for name in dir(np.ndarray) if name.startswith("__") or not name.startswith("_")}
    assert public - set(dir(clo.zeros(1))) == LACKING.keys() & public


@lines(ON_THE_DEVICE)
def test_as_numpy(source):
    assert_as_numpy(source, x=sample())


@lines(REFUSED)
def test_refused_as_by_numpy(source):
    assert_as_numpy(source, fails=True, x=sample())


@lines(BY_NUMPY)
def test_by_the_fallback(source):
    with pytest.raises(clo.UnsupportedError):
        assert_as_numpy(source, x=sample())
    with falling_back():
        assert_as_numpy(source, x=sample())


def test_an_array_cannot_grow_in_place():
    with pytest.raises(ValueError, match=r"resize: .*\(3, 4\).*\(5, 5\)"):
        clo.asarray(sample()).resize(5, 5)


def test_a_broadcast_view_cannot_be_made_writeable():
    with pytest.raises(ValueError, match="read-only"):
        clo.broadcast_to(clo.arange(3), (2, 3)).flags.writeable = True


def test_item_downloads_one_element():
    x = clo.asarray(sample())
    with counting() as rise:
        assert x.T.item(7) == sample().T.item(7)
    assert rise["bytes_to_host"] == x.itemsize


def test_tofile_and_dump(tmp_path):
    x, stream = clo.asarray(sample()).T, io.BytesIO()
    x.tofile(tmp_path / "raw")
    x.dump(tmp_path / "pickle")
    x.dump(stream)
    assert (tmp_path / "raw").read_bytes() == sample().T.tobytes()
    assert (tmp_path / "pickle").read_bytes() == stream.getvalue() == x.dumps()
    assert_same(np.load(tmp_path / "pickle", allow_pickle=True), sample().T)


@pytest.mark.parametrize("place", [np.array, clo.asarray])
@pytest.mark.parametrize("order", [None, "C", "F", "K", "A"])
@pytest.mark.parametrize("keywords", [{}, {"copy": True}, {"dtype": "f4"}], ids=str)
def test_asarray_takes_numpys_order(place, order, keywords):
    found, expected = (
        module.asarray(a.T, order=order, **keywords) for module, a in [(clo, place(sample())), (np, sample())]
    )
    assert_same((found, found.strides), (expected, expected.strides))
