"""The class of the ufuncs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import EllipsisType
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast, overload

import numpy as np
import pyopencl.array as cla
from numpy.typing import ArrayLike, DTypeLike

from clarray_ops.arguments.common import (
    DType,
    Ints,
    axes_of,
    check_casting,
    check_out,
    is_one_of,
    memory_order,
    shape_of,
    supported_dtype,
)
from clarray_ops.arguments.formulas import Rule, Term
from clarray_ops.arguments.reductions import NO_VALUE, Missing
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.calls import Operation, call
from clarray_ops.dispatch.foreign import by_numpy
from clarray_ops.dispatch.formulas import Builder, kind_of, loop_dtypes
from clarray_ops.dispatch.operands import Data, Operand, Out, is_on_host, operand, output
from clarray_ops.dispatch.reductions import scan, total
from clarray_ops.dispatch.views import sliced, viewed
from clarray_ops.errors import REFUSALS, F, public_name, refuse_lazy, shown, with_name
from clarray_ops.hints import Array, D, Host, Result
from clarray_ops.ops.assignment import mask_operand, masked
from clarray_ops.ops.folding import op_of, reducing_dtypes
from clarray_ops.ops.loops import POWERS, cast_unsafely, loop_terms
from clarray_ops.runtime.arrays import ArrayBase


def _named_method(method: F) -> F:
    """`errors.named` for a method of a ufunc."""

    @functools.wraps(method)
    def named(self: Ufunc, /, *args: Any, **keywords: Any) -> Any:
        try:
            refuse_lazy(self.__name__, (*args, *keywords.values()))
            return method(self, *args, **keywords)
        except REFUSALS as error:
            raise with_name(f"{self.__name__}.{method.__name__}", error) from None

    return cast("F", named)


def _is_special_exponent(x: Any) -> bool:
    """Some have kernels of their own, and a negative integer may be an error."""
    return bool(x in tuple(POWERS) or (isinstance(x, int | np.integer) and x < 0))


class _Keywords(TypedDict, total=False):
    out: Out | tuple[Out, ...] | EllipsisType
    where: Data
    casting: str
    order: str | None
    dtype: DTypeLike | None
    subok: bool
    signature: Any


class Ufunc:
    """One of NumPy's ufuncs. The keywords spell it for dtype kinds, as core/formulas.py describes.

    A ufunc with two results has a pair of spellings. An associative one has an `identity` in OpenCL C, unless
    Reduce knows it by name.
    """

    def __init__(self, function: np.ufunc, *, identity: str | None = None, **spellings: Any) -> None:
        self.__name__, self._function = public_name(function), function
        self.__doc__ = f"`numpy.{self.__name__}`, on a device."
        self.nin, self.nout, self.nargs = function.nin, function.nout, function.nargs
        self.identity = function.identity
        self._rules = [Rule(function, spellings, None, identity)]
        if self.nout > 1:
            pairs = spellings.items()
            self._rules = [Rule(function, {key: pair[k] for key, pair in pairs}, k) for k in range(self.nout)]
        self._make_operations(_is_special_exponent if function is np.power else None)

    def _make_operations(self, is_special: Callable[[Any], bool] | None = None) -> None:
        """For calls with operands alone, as operators make them, and for all others."""
        name = self.__name__
        self._plain, self._general = (
            Operation(
                name,
                function,
                direct=lazy.taking_dask(name, function),
                binds_numbers=True,
                is_special=is_special,
            )
            for function in (self._plain_call, self._general_call)
        )

    def __repr__(self) -> str:
        return f"<clarray_ops ufunc {self.__name__!r}>"

    @overload
    def __call__(self, x: D, /, *args: Data, **keywords: Unpack[_Keywords]) -> D: ...
    @overload
    def __call__(self, x: Data, y: D, /, *args: Data, **keywords: Unpack[_Keywords]) -> D: ...
    @overload
    def __call__(self, x: cla.Array, /, *args: Data, **keywords: Unpack[_Keywords]) -> Array: ...
    @overload
    def __call__(
        self, x: ArrayLike, y: cla.Array, /, *args: Data, **keywords: Unpack[_Keywords]
    ) -> Array: ...
    @overload
    def __call__(self, x: ArrayLike, /, *args: Data, **keywords: Unpack[_Keywords]) -> Host: ...
    @overload
    def __call__(self, x: Data, /, *args: Data, **keywords: Unpack[_Keywords]) -> Result: ...
    def __call__(
        self, *args: Data, out: Out | tuple[Out, ...] | EllipsisType = None, where: Data = True,
        casting: Any = "same_kind", order: str | None = "K", dtype: DTypeLike | None = None,
        subok: bool = True, signature: Any = None,
    ) -> Result | tuple[Result, Result]:  # fmt: skip
        try:
            is_plain = where is True and dtype is signature is None and type(casting) is type(order) is str
            if is_plain and casting == "same_kind" and order == "K":
                if out is None:
                    return call(self._plain, args)
                if isinstance(out, ArrayBase) and len(args) == self.nin and self.nout == 1:
                    return call(self._plain, (*args, out))
            return call(self._general, (out, where, casting, order, dtype, signature, *args))
        except REFUSALS as error:
            raise with_name(self.__name__, error) from None

    def _applied(self, args: tuple[Any, ...]) -> Any:
        """`self(*args)`, for callers that have no keywords."""
        try:
            return call(self._plain, args)
        except REFUSALS as error:
            raise with_name(self.__name__, error) from None

    def _plain_call(self, *args: Data) -> Any:
        return self._call(args, None, True, "same_kind", "K", None, None)

    def _general_call(
        self, out: Any, where: Any, casting: Any, order: Any, dtype: Any, signature: Any, *args: Data
    ) -> Any:
        return self._call(args, out, where, casting, order, dtype, signature)

    def _call(
        self,
        args: tuple[Data, ...],
        out: Any,
        where: Data,
        casting: Any,
        order: Any,
        dtype: Any,
        signature: Any,
    ) -> Any:
        name, formula = self.__name__, Builder(self.__name__)
        outs = self._outs(args, out)
        check_casting(name, casting)
        values = [formula.value(x) for x in args[: self.nin]]
        if not formula.operands and (self.nin == 1 or dtype is None):
            values = [formula.term(x) for x in values]
        dtypes = self._loop(values, outs, dtype, signature, casting)
        if casting == "unsafe":
            values = cast_unsafely(formula, values, outs, dtypes)
        mask = None if where is True else mask_operand(name, where)
        terms = self._results(formula, values, dtypes, mask, outs)
        if mask is not None:
            formula.term(mask)  # it has a say in the shape even without an `out`
            for k, x in enumerate(outs):
                if x is not None:
                    terms[k] = masked(formula, terms[k], mask, operand(name, x))
        shape, order = formula.shape(outs), "K" if is_one_of(order, "K") else memory_order(name, order)
        scalar = out is not ...
        if self.nout == 1:
            return formula.run(terms[0], outs[0], shape=shape, order=order, scalar=scalar)
        # Either `out` decides the device of both results. The first may overlap an input, so it comes last.
        formula.operands += [x for x in outs if x is not None and not is_on_host(x)]
        first = formula.run(terms[0], shape=shape, order=order, scalar=scalar)
        second = formula.run(terms[1], outs[1], shape=shape, order=order, scalar=scalar)
        if outs[0] is None:
            return first, second
        formula = Builder(name)
        return formula.run(formula.term(first), outs[0]), second

    @_named_method
    def reduce(
        self, array: Data, axis: Ints | None = 0, dtype: DTypeLike | None = None, out: Out = None,
        keepdims: bool = False, initial: complex | Missing | None = NO_VALUE, where: Data = True,
    ) -> Result:  # fmt: skip
        """`numpy.ufunc.reduce`. It runs on the device if the ufunc is associative."""
        name, out = self._method("reduce"), only_out(out)
        data = operand(name, array)
        op, loop, rule = self._folding(name, data, dtype, out)
        if self._function is np.lcm:  # its overflow depends on the order, so it goes from left to right
            axes = axes_of(name, "axis", range(data.ndim) if axis is None else axis, max(data.ndim, 1))
            if len(axes) == 1 and data.ndim and data.size and initial is NO_VALUE and where is True:
                totals = scan(name, "combine", data, axes[0], loop, None, rule=rule)
                last = sliced(name, totals, axes[0], slice(-1, None) if keepdims else -1)
                formula, target = Builder(name), output(name, out)
                check_out(name, target, shape_of(last), None)
                return formula.run(formula.term(last), target)
        elif op is not None:
            return total(name, op, data, axis, loop, out, keepdims, initial, where, rule=rule)
        start = {} if initial is NO_VALUE else {"initial": initial}
        keywords = {"out": out, "keepdims": keepdims, "where": where, **start}
        return by_numpy(name, self._function.reduce, (data, axis, dtype), keywords)

    @_named_method
    def accumulate(
        self, array: Data, axis: Any = 0, dtype: DTypeLike | None = None, out: Out = None
    ) -> Result:
        """`numpy.ufunc.accumulate`. It runs on the device if the ufunc is associative."""
        name, out = self._method("accumulate"), only_out(out)
        data = operand(name, array)
        if not data.ndim:
            raise TypeError(f"{name}: cannot accumulate on a scalar")
        axes = axes_of(name, "axis", range(data.ndim) if axis is None else axis, data.ndim)
        if len(axes) != 1:
            raise ValueError(f"{name}: it runs along one axis, not along axis={axis}")
        op, loop, rule = self._folding(name, data, dtype, out)
        if op is None:
            return by_numpy(name, self._function.accumulate, (data, axis, dtype), {"out": out})
        return scan(name, op, data, axes[0], loop, out, rule=rule)

    @_named_method
    def reduceat(
        self, array: Data, /, indices: Data, axis: Any = 0, dtype: DTypeLike | None = None,
        out: Out | EllipsisType = None,
    ) -> Result:  # fmt: skip
        """`numpy.ufunc.reduceat`. It waits to check indices that are on a device.

        >>> clo.add.reduceat(clo.arange(8), [0, 4, 2, 7])
        Array([ 6,  4, 20,  7])
        """
        from clarray_ops.ops.segments import reduce_at  # which needs the ufuncs

        name, target = self._method("reduceat"), None if out is ... else only_out(out)
        return reduce_at(name, self._function, self._rules[0], array, indices, axis, dtype, target)

    @_named_method
    def at(self, a: Data, indices: Any, /, *b: Data) -> None:
        """`numpy.ufunc.at`. It waits to check integer indices that are on a device.

        >>> x = clo.zeros(4)
        >>> clo.add.at(x, [1, -1, 1], [2, 3, 4])
        >>> x
        Array([0., 6., 0., 3.])
        """
        from clarray_ops.ops.updates import update_at  # which needs the ufuncs

        name = f"{self.__name__}.at"
        if self.nout != 1:
            raise ValueError(f"{name}: it needs a function of one result")
        if len(b) != self.nin - 1:
            kind = TypeError if len(b) > 1 else ValueError
            raise kind(
                f"{name}: it takes {('no', 'one')[self.nin - 1]} operand after the indices, not {len(b)}"
            )
        update_at(name, self._function, self._rules[0], a, indices, b)

    @_named_method
    def outer(self, a: Data, b: Data, /, **keywords: Any) -> Result:
        """`numpy.ufunc.outer`."""
        if self.nin != 2:
            raise ValueError(f"{self.__name__}.outer: it needs a function of two arguments")
        left, right = operand(self.__name__, a), operand(self.__name__, b)
        return self(viewed(self.__name__, left, lambda x: x[(..., *[None] * right.ndim)]), right, **keywords)

    def _results(
        self, formula: Builder, values: list[Any], dtypes: Any, mask: Operand | None, outs: list[Any]
    ) -> list[Term]:
        """A term for each of `outs`, which NumPy's cast then takes there."""
        return loop_terms(formula, self._rules, values, dtypes, mask)

    def _term(self, formula: Builder, *values: Any) -> Term:
        """This ufunc as one step of a longer formula."""
        dtypes = loop_dtypes(formula.name, self._function, (*map(kind_of, values), None))
        return loop_terms(formula, self._rules, values, dtypes, None)[0]

    def _outs(self, args: tuple[Any, ...], out: Any) -> list[Operand | None]:
        name, given = self.__name__, args[self.nin :]
        if len(args) == self.nin and (out is None or out is ...):
            return [None] * self.nout
        if not self.nin <= len(args) <= self.nin + self.nout:
            raise TypeError(
                f"{name}: it takes {self.nin} inputs and {self.nout} outputs, not {len(args)} in all"
            )
        if out is not None:
            if given:
                raise TypeError(f"{name}: out is given both by position and by keyword")
            if self.nout > 1 and not isinstance(out, tuple):
                raise TypeError(f"{name}: out must be a tuple of {self.nout} arrays")
            given = out if isinstance(out, tuple) else (out,)
            if len(given) != self.nout:
                raise ValueError(f"{name}: out must have {self.nout} entries, not {len(given)}")
        return [output(name, x) for x in given] + [None] * (self.nout - len(given))

    def _loop(self, values: list[Any], outs: list[Any], dtype: Any, signature: Any, casting: Any) -> Any:
        name = self.__name__
        if dtype is not None:
            if signature is not None:
                raise TypeError(f"{name}: give dtype or signature, not both")
            signature = (None,) * self.nin + (supported_dtype(name, dtype),) * self.nout
        kinds = (*map(kind_of, values), *[None if x is None else x.dtype for x in outs])
        try:
            return loop_dtypes(name, self._function, kinds, signature, casting)
        except SyntaxError:  # from NumPy's parser of structured dtypes
            raise TypeError(f"{name}: signature={shown(signature)} must hold dtypes") from None

    def _method(self, method: str) -> str:
        name = f"{self.__name__}.{method}"
        if (self.nin, self.nout) != (2, 1):
            raise ValueError(f"{name}: it needs a function of two arguments and one result")
        return name

    def _folding(
        self, name: str, data: Operand, dtype: Any, out: Out
    ) -> tuple[str | None, DType | None, Rule | None]:
        """Reduce's op, or None if there is none; the dtype to ask of it; and its rule."""
        function, op = self._function, op_of(self._function)
        if op in ("sum", "prod") or (op is None and self._rules[0].identity is None):
            return op, dtype, None
        loop = supported_dtype(name, reducing_dtypes(name, function, data, dtype, output(name, out))[0])
        op = op_of(function, loop)
        return ("combine", loop, self._rules[0]) if op is None else (op, loop, None)


class PairUfunc(Ufunc):
    """One that has two results."""

    if TYPE_CHECKING:

        @overload  # type: ignore[override]
        def __call__(self, x: D, /, *args: Data, **keywords: Unpack[_Keywords]) -> tuple[D, D]: ...
        @overload
        def __call__(
            self, x: cla.Array, /, *args: Data, **keywords: Unpack[_Keywords]
        ) -> tuple[Array, Array]: ...
        @overload
        def __call__(
            self, x: ArrayLike, y: ArrayLike = ..., /, **keywords: Unpack[_Keywords]
        ) -> tuple[Host, Host]: ...
        @overload
        def __call__(self, *args: Data, **keywords: Unpack[_Keywords]) -> tuple[Result, Result]: ...


class Steps(Builder):
    """A formula of several ufuncs: `steps(add, x, y)` is a term."""

    def __call__(self, ufunc: Ufunc, *values: Any) -> Term:
        return ufunc._term(self, *values)


def only_out(out: Any) -> Any:
    """Ufuncs take a lone `out` in a tuple too."""
    return out[0] if isinstance(out, tuple) and len(out) == 1 else out
