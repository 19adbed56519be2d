"""The operations that have a reference, and what each call of them writes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

import clarray_ops
from clarray_ops import quantized, reference
from clarray_ops.arrays import inspection
from clarray_ops.arrays.protocols import UFUNCS
from clarray_ops.arrays.topics import TOPICS, named
from clarray_ops.ops.special import special_ufunc
from clarray_ops.ops.universal import Ufunc
from clarray_ops.reference import fft, linalg, quantiles, sets

_UFUNC_METHODS = ("reduce", "accumulate", "outer", "reduceat", "at")
_IN_PLACE = ("put", "put_along_axis", "copyto", "fill_diagonal", "place", "putmask")
_DISTANCES = "ndimage.distance_transform"
_ON_THE_HOST = {"generate_binary_structure", "iterate_structure"}
# The twins of functions that are reached by NumPy's names. Any other is NumPy's own.
_MENDED = {
    **named(quantiles, "percentile nanmedian nanquantile nanpercentile"),
    **named(sets, "intersect1d setdiff1d setxor1d digitize"),
    **named(linalg, "eigh eigvalsh", np.linalg),
    **named(fft, " ".join(fft.__all__), np.fft),
}


class Operation(NamedTuple):
    name: str
    function: Callable[..., Any]
    reference: Callable[..., Any]

    @property
    def out_name(self) -> str:
        """The parameter that takes an array to fill. In `ndimage` it takes a dtype too."""
        return "output" if self.name.startswith("ndimage.") else "out"

    @property
    def returns_outs(self) -> bool:
        """Whether its result holds the arrays that it fills."""
        return not self.name.startswith(("ndimage.label", _DISTANCES))

    def named(self, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments of a call that were given, by name. A ufunc's inputs are "args"."""
        signature = _signature(self.function)
        named = dict(signature.bind(*args, **keywords).arguments)
        for key, parameter in signature.parameters.items():
            if parameter.kind == parameter.VAR_KEYWORD:
                named |= named.pop(key, {})
        if isinstance(self.function, Ufunc) and len(args) > self.function.nin:
            named["args"], named["out"] = args[: self.function.nin], args[self.function.nin :]
        return named

    def outs(self, named: Mapping[str, Any]) -> list[Any]:
        """For each of the first results, the array that is to hold it, or None."""
        out = named.get(self.out_name)
        if self.name.startswith(_DISTANCES):
            out = named.get("distances"), named.get("indices")
        is_in_place = self.name in _IN_PLACE or self.name.endswith(".at")
        if is_in_place or (self.name == "nan_to_num" and not named.get("copy", True)):
            out = next(iter(named.values()))
        outs = out if isinstance(out, tuple) else [out]
        return [x if hasattr(x, "strides") and not isinstance(x, type) else None for x in outs]


def operation_of(function: Any) -> Operation:
    owner, method = getattr(function, "__self__", None), getattr(function, "__name__", None)
    if isinstance(owner, Ufunc | np.ufunc) and method in _UFUNC_METHODS and (whole := _of_ufunc(owner)):
        name, ours, numpys = whole
        if hasattr(ours, method):  # a product is a plain function
            return Operation(f"{name}.{method}", getattr(ours, method), getattr(numpys, method))
    if isinstance(inner := inspect.unwrap(function), np.ufunc) and (whole := _of_ufunc(inner)):
        return whole
    home = str(getattr(function, "__module__", "")).removeprefix("clarray_ops.").partition(".")[0]
    operations = _of_module(home) if home in ("ndimage", "segmentation", "vision") else _operations()
    if id(function) not in operations:
        raise TypeError(
            "assert_matches_reference: expected an operation such as clarray_ops.resize, or a NumPy function "
            f"that runs on the device, not {function!r}; compare other results with assert_allclose"
        )
    return operations[id(function)]


def _of_ufunc(ufunc: Ufunc | np.ufunc) -> Operation | None:
    if isinstance(ufunc, np.ufunc) and (ours := special_ufunc(ufunc)):
        return Operation(ufunc.__name__, ours, ufunc)
    return _operations().get(id(ufunc))


@functools.cache
def _operations() -> dict[int, Operation]:
    """By the identity of our function, and of NumPy's that leads to it."""
    found = {}
    for prefix, ours, theirs in [
        ("", clarray_ops, reference),
        ("quantized.", quantized, reference.quantized),
    ]:
        for name in set(theirs.__all__) - {"quantized", "Params"}:
            function = getattr(ours, name)
            found[id(function)] = Operation(prefix + function.__name__, function, getattr(theirs, name))
    topics: list[Mapping[Any, Any]] = [UFUNCS, *TOPICS.values()]
    for topic in topics:
        if topic is not inspection.FUNCTIONS:
            for numpys, function in topic.items():
                name = "numpy.resize" if numpys is np.resize else numpys.__name__
                found[id(numpys)] = found.setdefault(
                    id(function), Operation(name, function, _MENDED.get(numpys, numpys))
                )
    return found


@functools.cache
def _of_module(module: str) -> dict[int, Operation]:
    """Apart from the others, since it imports that module."""
    ours, twins = getattr(clarray_ops, module), getattr(reference, module)
    return {
        id(getattr(ours, name)): Operation(f"{module}.{name}", getattr(ours, name), getattr(twins, name))
        for name in set(ours.__all__) - _ON_THE_HOST
    }


_signature = functools.lru_cache(maxsize=512)(inspect.signature)
