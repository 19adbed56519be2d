"""Where NumPy does not say what is right, and what is compared instead.

Nothing here lets a call go unchecked, but for `would_hang`. test_extremes.py has the answers to some calls.
"""

import copy
import inspect
import pickle
import re
from pathlib import Path

import numpy as np

from clarray_ops import asnumpy, reference
from tests.api.functions.twins import leaves

_HUGE = r"(2\*\*\d\d|10\*\*|1e\d\d|extremes|unsigned|vast|tall)"
_LONGEST_STEP = 2**31
OMITTED = object()


def would_hang(line, result):
    """NumPy takes every step, and lists every row or column, even on its way to an empty array."""
    walks = re.search(r"(diff|polyval|repeat|tri[lu]|unique)\(", line) and re.search(_HUGE, line)
    return bool(walks) and not leaves(result)[0].size


class Call:
    """A call of the reference. Its arguments go by the names that the library gives them."""

    def __init__(self, ours, function, args, keywords):
        self.function, self.args, self.keywords = function, list(args), dict(keywords)
        self.name = getattr(function, "__name__", "")
        self.owner = getattr(function, "__self__", None)
        try:
            kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
            self._names = [p.name for p in inspect.signature(ours).parameters.values() if p.kind in kinds]
        except ValueError:
            self._names = []
        if isinstance(function, np.ufunc):
            self._names = ["x"] * function.nin + ["out"] * function.nout
        self._names = (self._names + [""] * len(args))[: len(args)]

    def __call__(self):
        return self.function(*self.args, **self.keywords)

    @property
    def is_method(self):
        return isinstance(self.owner, np.ndarray)

    @property
    def data(self):
        return np.asarray(self.owner if self.is_method else self.args[0])

    def get(self, name, default=None):
        return (dict(zip(self._names, self.args, strict=True)) | self.keywords).get(name, default)

    def change(self, names, convert):
        """For the parameters with these names, or for all with None."""
        for k, name in enumerate(self._names):
            if names is None or name in names.split():
                self.args[k] = None if (x := convert(self.args[k])) is OMITTED else x
        for name in [name for name in self.keywords if names is None or name in names.split()]:
            self.keywords[name] = convert(self.keywords[name])
        self.keywords = {name: x for name, x in self.keywords.items() if x is not OMITTED}


def _as_float_if_long(x):
    """Python's integers have any size here, and do not become objects."""
    if type(x) is tuple:
        return tuple(map(_as_float_if_long, x))
    is_long = type(x) is int and not -(2**63) <= x < 2**63
    return float(max(-1e308, min(x, 1e308))) if is_long else x


def mend(call):
    """Asks another way where NumPy's own answer is wrong or open, or would take too long."""
    name = call.name
    # If allowed to, NumPy reorders its input or leaves distinct values unsorted. The library does neither.
    call.change("overwrite_input", lambda _: False)
    if name == "unique":
        call.change("sorted", lambda _: True)
    # Its own arithmetic on these overflows in their dtype, or makes floats of them.
    call.change("k shift axes ord ddof", _python_integers)
    if name == "roll" and call.data.size:
        call.change("shift", lambda x: _python_integers(x, lambda n: n % call.data.size))
    if name in ("tril", "triu"):  # a diagonal that is far outside
        call.change("k", lambda k: (2**30 if k > 0 else -(2**30)) if _is_vast(k) else k)
    if name == "view":  # None is pyopencl's default, and float64 to NumPy
        call.args = [call.owner.dtype if x is None else x for x in call.args[:1]] + call.args[1:]
    if call.is_method and name in _METHODS:
        call.function = lambda *args, **keywords: _METHODS[name](call.owner, *args, **keywords)
    if name in ("eigh", "eigvalsh"):
        call.function = getattr(reference.linalg, name)
    if name == "array_equal" and any(isinstance(call.get(key, 0), str | None) for key in ("a1", "a2")):
        call.change("equal_nan", lambda _: False)  # it would look for NaNs in text
    if name == "around":
        call.function = reference.round
    if name in ("take", "put") and isinstance(call.get("mode"), str) and call.get("mode") == "wrap":
        _wrap_at_once(call)
    if name in ("norm", "vector_norm") and _is_vast(call.get("ord"), 16):
        call.change("ord", lambda p: (np.inf if p > 0 else -np.inf) if _is_vast(p) else p)  # the limit
        _in_float64(call)
    if name in ("nanvar", "nanstd"):
        call.change("ddof correction", lambda n: float(n) if _is_vast(n) else n)  # or its count overflows
        if call.get("mean") is not None or call.get("dtype") is not None:
            _in_float64(call)
    if name == "histogram" and np.asarray(call.get("weights")).dtype.kind in "biu":
        _sum_weights_exactly(call)
    if name in ("partition", "argpartition"):
        _sort_whole_lines(call)


def _sort_whole_lines(call):
    """NumPy leaves the order around the kth element open, and ours is a stable sort."""
    function, axis = call.function, call.get("axis", -1)

    def answer(*args, **keywords):
        data = call.data.copy()
        result = function(*args, **keywords)
        if call.name == "argpartition":
            return np.argsort(data, axis, stable=True)
        (call.owner if result is None else result)[...] = np.sort(data, axis, stable=True)
        return result

    call.function = answer


def _python_integers(x, then=int):
    if isinstance(x, tuple | list) and len(x) < 8:
        return type(x)(then(int(n)) if isinstance(n, int | np.integer) else n for n in x)
    return then(int(x)) if isinstance(x, np.integer) else x


def _is_vast(x, limit=_LONGEST_STEP):
    return isinstance(x, int | float | np.integer) and not -limit <= x <= limit and x == x


def _sort(a, *args, **keywords):
    a[...] = reference.sort(a, *args, **keywords)


# The reference's sorts are stable and take `descending`, and its `round` is mended.
_METHODS = {"argsort": reference.argsort, "sort": _sort, "round": reference.round}


def _wrap_at_once(call):
    """NumPy wraps an index by one length at a time."""
    axis = call.get("axis")
    length = call.data.size if axis is None else np.atleast_1d(call.data).shape[axis]

    def wrapped(indices):
        values = np.asarray(indices)
        is_far = length and values.dtype.kind in "iuf" and np.any(abs(values.astype(float)) > _LONGEST_STEP)
        return values.astype(np.intp) % length if is_far else indices

    call.change("indices ind", wrapped)


def _in_float64(call):
    """NumPy gives the shape and the dtype. Its values come from wider data, whose powers do not overflow.

    That also keeps the imaginary part of a given mean, and rounds to `dtype` though there is an `out`.
    """
    function, wide = call.function, copy.copy(call)
    is_complex = np.iscomplexobj(call.data) or np.iscomplexobj(call.get("mean"))
    wide.args = [call.data.astype(complex if is_complex else float)]
    wide.args += call.args[1:]
    wide.keywords = dict(call.keywords)
    wide.change("out dtype", lambda _: OMITTED)

    def answer(*args, **keywords):
        values, result = wide(), np.asarray(function(*args, **keywords))
        result[...] = np.asarray(values).astype(call.get("dtype") or result.dtype)
        return result

    call.function = answer


def _sum_weights_exactly(call):
    """NumPy sums integer weights as float64, and cannot sum truths."""
    dtype = np.asarray(call.get("weights")).dtype

    def histogram(*args, **keywords):
        counts, edges = np.histogram(*args, **keywords)
        return (counts if call.get("density") else counts.astype(dtype)), edges

    if not isinstance(call.get("bins"), str):
        edges = np.histogram_bin_edges(call.data, call.get("bins", 10), call.get("range"))
        call.args, call.keywords = call.args[:1], {key: call.get(key) for key in ("weights", "density")}
        call._names, call.keywords["bins"] = call._names[:1], edges
    call.change("weights", lambda weights: np.asarray(weights, np.int64 if dtype.kind == "b" else dtype))
    call.function = histogram


def read_plainly(call):
    """For a call that NumPy refuses and the library answers: the same call, as NumPy would have it."""
    name = call.name
    if name != "astype":
        call.change(None, _as_float_if_long)
    call.change("decimals", lambda n: int(np.clip(n, -400, 400)))
    call.change("dtype", _native_dtype)
    call.change("device", lambda _: OMITTED)  # the reference has none
    call.change("signature mean axes", lambda x: OMITTED if x is None else x)
    call.change("out", _no_out)
    call.change("keepdims", bool)
    call.change("axis", _axes)
    call.change("new_shape", lambda x: x.item() if isinstance(x, np.ndarray) and not x.ndim else x)
    call.change("where", lambda x: True if x is np.True_ else x)
    # These are not looked at where they make no difference: on integers, for any word but "odd", on
    # host data, and between two buffers.
    call.change("equal_nan reflect_type copy", lambda x: OMITTED if getattr(x, "shape", ()) else x)
    call.change("max_work", lambda _: OMITTED)
    call.change("copy", lambda x: x if x is False else bool(x) or (False if name == "nan_to_num" else None))
    if name in _READINGS:
        _READINGS[name](call)


def _native_dtype(x):
    """Byte order is dropped, and a scalar stands for its dtype."""
    return (
        x
        if x is None
        else np.dtype(getattr(x, "dtype", x) if not isinstance(x, type) else x).newbyteorder("=")
    )


def _no_out(x):
    is_none = x is None or x is ... or (isinstance(x, tuple) and all(one is None for one in x))
    return OMITTED if is_none else x


def _axes(x):
    """Any sequence may list axes, and an array without axes is an integer."""
    if isinstance(x, np.ndarray):
        return x.item() if not x.ndim else tuple(x.ravel().tolist())
    return tuple(x) if isinstance(x, list | range) else x


def _any_operands(count):
    """Lists and Python's numbers are arrays too."""

    def read(call):
        call.args[:count] = map(np.asarray, call.args[:count])

    return read


def _arange(call):
    """A range that does not ascend, in either part, is empty however long it is. None starts at 0."""
    given = [*call.args, *(call.get(key) for key in ("stop", "step") if key in call.keywords)]
    start, stop, step = (*([0] * (len(given) == 1)), *given, 1)[:3]
    start, dtype = start or 0, call.get("dtype")
    if min(np.real(count := (stop - start) / step), np.imag(count) if np.iscomplexobj(count) else 1) <= 0:
        call.function = lambda *_, **__: np.empty(0, dtype or np.result_type(np.intp, start, stop, step))
    else:
        ends = [np.real(x) if dtype and np.dtype(dtype).kind != "c" else x for x in (start, stop, step)]
        call.function = lambda *_, **__: np.arange(*ends, dtype)


def _signed_indices(call):
    """`put` casts unsigned indices as NumPy's `take` does."""
    call.change("indices ind", lambda x: x.astype(np.intp) if getattr(x, "dtype", None) == np.uint64 else x)


def _take(call):
    """The result is cast to `out`, where NumPy wants `out` to cast to the data."""
    out, take = call.get("out"), call.function
    if isinstance(out, np.ndarray):
        call.change("out", lambda _: OMITTED)
        call.function = lambda *args, **keywords: np.copyto(out, take(*args, **keywords)) or out


def _roll(call):
    """With no shifts, or along no axes, nothing moves."""
    if not np.size(call.get("shift")) or not np.size(call.get("axis")):
        call.function = lambda a, *_, **__: np.array(a)


def _no_overlap(call):
    """Host data is not looked at, since it cannot share a device's memory."""
    call.args[:2] = [x if isinstance(x, np.ndarray) else 0 for x in call.args[:2]]


def _norm(call):
    """An array without axes may be reduced along the first, as by `sum`."""
    if not call.data.ndim:
        call.args[0], call.keywords["keepdims"] = call.data[None], False


_READINGS = {
    **dict.fromkeys(["astype", "split"], _any_operands(1)),
    "take_along_axis": lambda call: call.change("indices", lambda x: np.asarray(x, np.intp)),
    "concatenate": lambda call: call.args.__setitem__(0, list(call.args[0])),  # any iterable with items
    "item": lambda call: setattr(call, "args", list(map(_axes, call.args))),
    "copy": lambda call: call.change("order", lambda x: x or OMITTED),  # as pyopencl's `queue=None` is
    "conjugate": lambda call: setattr(call, "args", [x for x in call.args if _no_out(x) is not OMITTED]),
    "transpose": lambda call: call.args.extend(
        [call.keywords.pop("axes")] if "axes" in call.keywords else []
    ),
    "mul": lambda call: setattr(
        call, "args", [x.item() if isinstance(x, np.ndarray) else x for x in call.args]
    ),
    "dump": lambda call: call.change("file", Path),  # which drops a slash at the end
    "arange": _arange,
    "take": _take,
    "put": _signed_indices,
    "roll": _roll,
    **dict.fromkeys(["shares_memory", "may_share_memory"], _no_overlap),
    **dict.fromkeys(["norm", "vector_norm"], _norm),
}


def as_compared(call, result):
    """A pickle names its class, so what it holds is compared. Eigenvectors are, by the matrix they make."""
    if call.name == "eigh":
        values, vectors = map(asnumpy, result)
        return values, vectors * values[..., None, :] @ vectors.conj().mT
    return pickle.loads(result) if call.name == "dumps" else result


def open_elements(call, warned):
    """A function that tells which elements of one of the reference's arrays have no right value.

    It takes the array, and whether that is a result or the memory of an argument.
    """
    name = call.name
    is_unset = "where" in call.keywords and _no_out(call.get("out")) is OMITTED
    if name in ("empty", "empty_like"):
        return _of_results(lambda wanted: True)
    if name == "pad" and isinstance(call.get("mode"), str) and call.get("mode") == "empty":
        return _of_results(lambda wanted: ~np.pad(np.ones(call.data.shape, bool), call.get("pad_width")))
    if (isinstance(call.function, np.ufunc) or name in ("clip", "outer")) and is_unset:
        return _of_results(lambda wanted: ~np.asarray(call.get("where"), bool))
    if isinstance(call.function, np.ufunc) and call.function.nout == 2:
        outs = call.keywords.get("out") or call.args[call.function.nin :]
        if isinstance(outs, tuple | list) and len(outs) == 2 and outs[0] is outs[1] is not None:
            return lambda wanted, is_result: np.may_share_memory(wanted, outs[0])  # either may be the last
    if name == "searchsorted" and not _ascends(call.data, call.get("sorter")):
        return _of_results(lambda wanted: True)
    if name == "histogram" and np.ndim(bins := call.get("bins")) == 1 and np.isnan(bins).any():
        return _of_results(lambda wanted: len(wanted) < len(bins))  # the counts between edges in no order
    if name in ("round", "around") and call.data.dtype.kind in "iu":  # those that are rounded out of range
        rounded = np.round(call.data.astype(float), call.get("decimals", 0))
        limits = np.iinfo(call.data.dtype)
        return _of_results(lambda wanted: (rounded < limits.min) | (rounded >= limits.max + 1))
    return lambda wanted, is_result: "invalid value encountered in cast" in warned and _may_not_fit(wanted)


def _of_results(find):
    return lambda wanted, is_result: is_result and find(wanted)


def _ascends(line, sorter):
    line = line if sorter is None else line[np.asarray(sorter)]
    return np.array_equal(line, np.sort(line), equal_nan=line.dtype.kind in "fc")


def _may_not_fit(wanted):
    """What processors give for a float that an integer dtype does not hold, which C leaves undefined."""
    if wanted.dtype.kind not in "iu":
        return False
    limits = np.iinfo(wanted.dtype)
    return np.isin(wanted, np.array([limits.min, limits.max, limits.max // 2 + 1, 0], wanted.dtype))
