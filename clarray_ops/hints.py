"""The types of results. A type checker sees an array of the kind that a function is given."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, Self, TypeAlias, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

if typing.TYPE_CHECKING:
    from clarray_ops.arrays import Array as Array
else:
    Array = typing.ForwardRef("arrays.Array", module="clarray_ops")


class DaskArray(Protocol):
    """`dask.array.Array`, whether or not Dask is installed."""

    def __dask_graph__(self) -> Any: ...
    def __array__(self) -> Any: ...
    def rechunk(self) -> Any: ...


Host: TypeAlias = NDArray[Any]
Result: TypeAlias = Array | Host | DaskArray

D = TypeVar("D", bound=DaskArray)
P = ParamSpec("P")
R = TypeVar("R")

if typing.TYPE_CHECKING:
    import pyopencl.array as cla

    from clarray_ops.arguments.common import Shaped

    _F = TypeVar("_F", covariant=True)
    _S = TypeVar("_S", covariant=True)
    _Other = TypeVar("_Other", bound=Sequence[Any] | None)
    _Host: TypeAlias = Host | complex
    _Data: TypeAlias = ArrayLike | Shaped | Iterable[Any]
    _Device: TypeAlias = cla.Array | Sequence[cla.Array]
    # The second parameter tells a function that gives any Result from one that always gives an Array.
    Function: TypeAlias = "_Function[Callable[P, R], Callable[[R], None]]"
    _Of1: TypeAlias = Function[Concatenate[Any, P], R]
    _Of2: TypeAlias = Function[Concatenate[Any, cla.Array, P], Result]
    _List: TypeAlias = list[Result]
    _Tuple: TypeAlias = tuple[Result, ...]

    class _Function(typing.Generic[_F, _S]):
        """A public function, whose Result is narrowed by its first two arguments if they are positional.

        mypy gives Any if overloads with different types of `self` fit one call, so there is no catch-all.
        """

        __name__: str

        @overload
        def __call__(self: _Of1[P, Result], a: D, /, *p: P.args, **k: P.kwargs) -> D: ...
        @overload
        def __call__(self: _Of2[P], a: _Host | cla.Array, b: D, /, *p: P.args, **k: P.kwargs) -> D: ...
        @overload
        def __call__(self: _Of1[P, Result], a: _Device, /, *p: P.args, **k: P.kwargs) -> Array: ...
        @overload
        def __call__(self: _Of2[P], a: _Host, b: cla.Array, /, *p: P.args, **k: P.kwargs) -> Array: ...
        @overload
        def __call__(self: _Of1[P, Result], a: ArrayLike, /, *p: P.args, **k: P.kwargs) -> Host: ...
        @overload
        def __call__(self: _Of1[P, Result], a: _Data, /, *p: P.args, **k: P.kwargs) -> Result: ...
        @overload
        def __call__(self: _Of1[P, Result], /, **k: Any) -> Result: ...
        @overload
        def __call__(self: _Of1[P, _List], a: D, /, *p: P.args, **k: P.kwargs) -> list[D]: ...
        @overload
        def __call__(self: _Of1[P, _List], a: _Device, /, *p: P.args, **k: P.kwargs) -> list[Array]: ...
        @overload
        def __call__(self: _Of1[P, _List], a: ArrayLike, /, *p: P.args, **k: P.kwargs) -> list[Host]: ...
        @overload
        def __call__(
            self: _Of1[P, _Tuple], a: _Device, /, *p: P.args, **k: P.kwargs
        ) -> tuple[Array, ...]: ...
        @overload
        def __call__(
            self: _Of1[P, _Tuple], a: ArrayLike, /, *p: P.args, **k: P.kwargs
        ) -> tuple[Host, ...]: ...
        @overload
        def __call__(self: _Function[Callable[P, _Other], Any], *p: P.args, **k: P.kwargs) -> _Other: ...

        @overload
        def __get__(self, array: None, owner: Any, /) -> Self: ...
        @overload
        def __get__(self: _Of1[P, Result], array: object, owner: Any, /) -> Callable[P, Array]: ...
        @overload
        def __get__(self: _Of1[P, _Tuple], array: object, _: Any, /) -> Callable[P, tuple[Array, ...]]: ...

else:
    Function = Callable


def narrowed(function: Callable[P, R]) -> Function[P, R]:
    """Only for type checkers. `operation` includes it."""
    return function  # type: ignore[return-value]
