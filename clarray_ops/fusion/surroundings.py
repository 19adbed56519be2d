"""What a function can reach from outside its arguments. A trace holds only while that stays the same."""

from __future__ import annotations

import abc
import argparse
import collections
import functools
import numbers
import operator
import pathlib
import re
import sys
import types
import typing
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyopencl as cl

from clarray_ops.arrays import Array
from clarray_ops.fusion.names import Names, names_in
from clarray_ops.fusion.trees import describe, is_library, is_plain_value

MOST_WATCHED = 2**14  # elements of a host array or a container, and objects in all

_MISSING = object()
_CONTAINERS = (list, tuple, dict, set, frozenset, collections.deque)
_CONSTANTS = (Array, numbers.Number, np.generic, pathlib.PurePath, re.Pattern, cl.Context, type(np.s_))
_WRAPPERS = (staticmethod, classmethod, type(functools.cache(len)))
_DESCRIPTORS = (types.MemberDescriptorType, types.GetSetDescriptorType, type(Names.variables))
# Libraries' classes whose objects have no state but their attributes and their items.
_OPEN = (
    object, abc.ABC, typing.Generic, typing.Protocol, types.SimpleNamespace, *argparse.Namespace.__mro__,
    collections.OrderedDict, collections.defaultdict, *_CONTAINERS,
)  # fmt: skip
# Through these a function reads what no name in its code leads to.
_VOLATILE_MODULES = frozenset(["datetime", "os", "posix", "nt", "random", "secrets", "time", "uuid"])
_VOLATILE_VARIABLES = frozenset(["eval", "globals", "input", "open"])
# Through these it may read any attribute.
_REFLECTIONS = frozenset(["__dict__", "asdict", "astuple", "attrgetter", "getattr", "hasattr", "vars"])
_CONSTRUCTORS = frozenset(["__init__", "__new__", "__post_init__"])
_IDLE = frozenset(["__delattr__", "__hash__", "__repr__"])  # which give no value to compute with


class Surroundings:
    """The global and enclosed variables that some functions name, and all that attributes and items lead to.

    Objects may be passed around, so an attribute counts if any function that is reached names it. If anything
    is reached that could change unseen, the surroundings are never unchanged.
    """

    def __init__(self, *functions: Any) -> None:
        self._home = str(getattr(functions[0], "__module__", "")).partition(".")[0]
        self._is_clear, self._reflects = True, False
        self._seen: dict[int, Any] = {}
        self._bindings: dict[tuple[int, str], tuple[Any, str, Any]] = {}  # a mapping, a key and its value
        self._contents: list[tuple[Any, Any]] = []
        self._spaces: dict[int, tuple[Mapping[str, Any], Any]] = {}  # attributes, and whose they are
        self._logs: list[tuple[list[Any], int]] = []  # that are only appended to, and their lengths
        self._constructed: set[type] = set()  # the classes that are named, and their bases
        self._attributes: set[str] = set()
        self._tallies: set[str] = set()

        self._waiting = list(functions)
        while self._waiting and self._is_clear:
            while self._waiting and self._is_clear:
                self._visit(self._waiting.pop())
            for space, owner in list(self._spaces.values()):
                for name in [name for name in space if self._is_named(name, owner)]:
                    self._bind(space, name)
                for name in self._tallies & space.keys():
                    self._note_tally(space, name)
        # Every call checks these, so without a loop in Python.
        self._readers = [
            functools.partial(space.get, name, _MISSING) for space, name, _ in self._bindings.values()
        ]
        self._values = [value for _, _, value in self._bindings.values()]
        spaces = [space.keys() for space, _ in self._spaces.values()]
        self._absent = [(names, self._attributes - names) for names in spaces]
        self._counts = [(names, len(names)) for names in spaces if self._reflects]

    def are_unchanged(self) -> bool:
        if not all(map(operator.is_, map(operator.call, self._readers), self._values)):
            return False
        for x, contents in self._contents:
            if _contents(x) != contents:
                return False
        for names, absent in self._absent:
            if not names.isdisjoint(absent):
                return False
        for names, count in self._counts:
            if len(names) != count:
                return False
        return self._is_clear

    def are_untouched(self) -> bool:
        """After a trace: whether it changed nothing but tallies, such as a list of its calls."""
        logs, self._logs = self._logs, [(log, len(log)) for log, _ in self._logs]
        return is_plain_value([log[length:] for log, length in logs]) and self.are_unchanged()

    def restore(self) -> None:
        """Undo what a trace assigned, since its arrays will have no values."""
        for space, name, value in self._bindings.values():
            if value is not _MISSING and space.get(name) is not value and hasattr(space, "__setitem__"):
                space[name] = value

    def _is_named(self, name: Any, owner: Any) -> bool:
        """Operators call a class's special methods without naming them."""
        if name in self._attributes or (self._reflects and not name.startswith(("__", "_abc_"))):
            return True
        if (
            not isinstance(owner, type)
            or not name.startswith("__")
            or not callable(getattr(owner, name, None))
        ):
            return False
        return owner in self._constructed if name in _CONSTRUCTORS else name not in _IDLE

    def _bind(self, space: Any, name: str) -> None:
        if (id(space), name) not in self._bindings:
            value = space.get(name, _MISSING)
            self._bindings[id(space), name] = space, name, value
            self._waiting += [] if value is _MISSING else [value]

    def _note_tally(self, space: Any, name: str) -> None:
        """A count or a list of the function's calls does not decide what it computes."""
        tally = space.get(name)
        if isinstance(tally, list):
            self._logs.append((tally, len(tally)))
            self._is_clear &= is_plain_value(tally[-MOST_WATCHED:])
        elif not is_plain_value(dict(tally) if isinstance(tally, dict) else tally):
            self._attributes.add("append")
            self._bind(space, name)

    def _is_library(self, module: Any) -> bool:
        self._is_clear &= module not in _VOLATILE_MODULES and not str(module).startswith("numpy.random")
        return is_library(module, self._home)

    def _visit(self, x: Any) -> None:
        if id(x) in self._seen:
            return
        self._seen[id(x)] = x
        self._is_clear &= len(self._seen) <= MOST_WATCHED
        if isinstance(x, types.FunctionType):
            self._visit_function(x)
        elif isinstance(x, types.ModuleType):
            if not self._is_library(x.__name__):
                self._spaces[id(x)] = vars(x), x
        elif isinstance(x, type):
            self._constructed.update(x.__mro__)
            self._visit_class(x)
        elif (parts := _wrapped_by(x)) is not None:
            self._waiting += parts
        elif type(x) is np.ndarray:
            self._is_clear &= x.size <= MOST_WATCHED and not x.dtype.hasobject
            self._contents += [(x, _contents(x))] if self._is_clear else []
        elif not _is_constant(x):
            self._visit_object(x)

    def _visit_function(self, function: types.FunctionType) -> None:
        if self._is_library(function.__globals__.get("__name__")):
            self._waiting += [function.__wrapped__] if hasattr(function, "__wrapped__") else []
            return
        names = names_in(function.__code__)
        self._attributes |= names.attributes
        self._tallies |= names.tallies
        self._is_clear &= names.variables.isdisjoint(_VOLATILE_VARIABLES) and "random" not in names.attributes
        self._reflects |= not _REFLECTIONS.isdisjoint(names.variables | names.attributes)
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        for name in names.variables | names.tallies:
            space = _Attributes(cells[name], "cell_contents") if name in cells else function.__globals__
            (self._bind if name in names.variables else self._note_tally)(space, name)
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                self._bind(_Attributes(function, name), name)
        if vars(function):
            self._spaces[id(function)] = vars(function), function
        for name in names.modules:  # one that is not there yet will be, after the trace
            self._bind(sys.modules, name)

    def _visit_class(self, kind: type) -> None:
        for base in kind.__mro__:
            if not self._is_library(base.__module__):
                self._spaces.setdefault(id(base), (vars(base), base))

    def _visit_object(self, x: Any) -> None:
        bases = type(x).__mro__
        self._is_clear &= all(base in _OPEN or not self._is_library(base.__module__) for base in bases)
        if isinstance(x, _CONTAINERS):
            self._is_clear &= len(x) <= MOST_WATCHED
            if self._is_clear:
                self._waiting += [*x, *x.values()] if isinstance(x, dict) else x
                self._contents += [] if isinstance(x, tuple | frozenset) else [(x, _contents(x))]
        self._visit_class(type(x))
        if hasattr(x, "__dict__"):
            self._spaces[id(x)] = vars(x), x
        for base in bases[:-1]:
            for name, member in vars(base).items():
                if isinstance(member, types.MemberDescriptorType) and not name.startswith("__"):
                    self._bind(_Attributes(x, name), name)


class _Attributes:
    """One attribute of an object without a dict, as a mapping."""

    def __init__(self, owner: Any, name: str) -> None:
        self._owner, self._name = owner, name

    def get(self, _: str, default: Any = None) -> Any:
        try:
            return getattr(self._owner, self._name, default)
        except ValueError:  # from an empty cell
            return default

    def __setitem__(self, _: str, value: Any) -> None:
        setattr(self._owner, self._name, value)


def _wrapped_by(x: Any) -> list[Any] | None:
    """What a callable or a descriptor holds."""
    if isinstance(x, types.MethodType):
        return [x.__func__, x.__self__]
    if isinstance(x, types.BuiltinFunctionType):
        return [x.__self__]
    if isinstance(x, functools.partial):
        return [x.func, x.args, x.keywords]
    if isinstance(x, property):
        return [x.fget, x.fset]
    if isinstance(x, functools.cached_property):
        return [x.func]
    return [getattr(x, "__wrapped__", None)] if isinstance(x, _WRAPPERS) else None


def _is_constant(x: Any) -> bool:
    """A device array's values are read in every run. Not so a plain pyopencl array's, by its own methods."""
    if isinstance(x, _CONSTANTS + _DESCRIPTORS):
        return True
    found: list[Any] = []
    is_simple = not isinstance(x, _CONTAINERS) and not hasattr(x, "__dataclass_fields__")
    return is_simple and describe([x], [], found, 0) and all(map(callable, found))


def _contents(x: Any) -> Any:
    """Equal for the same contents. The items were seen, so they live on at their addresses."""
    if isinstance(x, np.ndarray):
        return x.shape, x.dtype, x.tobytes()
    return [*map(id, x), *map(id, x.values())] if isinstance(x, dict) else [*map(id, x)]
