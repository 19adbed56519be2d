"""One call, run on the device and held to the reference."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from numpy.typing import NDArray

from clarray_ops.arrays import asarray
from clarray_ops.dispatch.config import stream_for
from clarray_ops.dispatch.device import download
from clarray_ops.dispatch.explain import explain
from clarray_ops.errors import ignoring
from clarray_ops.modes import Mode, current, with_value
from clarray_ops.runtime.arrays import stream_of
from clarray_ops.runtime.counters import stats
from clarray_ops.runtime.devices import describe
from clarray_ops.runtime.executable import Executable
from clarray_ops.runtime.streams import Stream
from clarray_ops.testing.memory import NAME, Snapshot, stray_write
from clarray_ops.testing.operations import Operation
from clarray_ops.testing.tolerances import judge
from clarray_ops.testing.tolerances.common import Outcome

_Array = cla.Array | np.ndarray


class Trial(NamedTuple):
    operation: Operation
    args: tuple[Any, ...]
    keywords: dict[str, Any]
    before: dict[int, Snapshot]  # of the arrays among the arguments, by their identity
    result: Any

    @classmethod
    def run(cls, operation: Operation, args: tuple[Any, ...], keywords: dict[str, Any]) -> Trial:
        args = tuple(map(_listed, args))
        keywords = {key: _listed(x) for key, x in keywords.items()}
        before = {id(x): Snapshot.of(x) for x in _leaves((args, keywords)) if isinstance(x, _Array)}
        launches = stats()["launches"]
        trial = cls(operation, args, keywords, before, operation.function(*args, **keywords))
        if stats()["launches"] > launches or not trial._is_numpys_view():
            return trial
        if args:
            return cls.run(operation, (asarray(args[0]), *args[1:]), keywords)
        key, first = next(iter(operation.named(args, keywords).items()))
        return cls.run(operation, args, {**keywords, key: asarray(first)})

    def _is_numpys_view(self) -> bool:
        """A view of host data is NumPy's own work, whatever the back end."""
        if self.operation.name == "required_space_to_batch_paddings" or self._device_arrays():
            return False
        return any(isinstance(x, np.ndarray | np.generic) and x.size for x in _leaves(self.result))

    def complaint(self) -> str | None:
        named = self.operation.named(self.args, self.keywords)
        outs = self.operation.outs(named)
        after = {key: Snapshot.of(x.array) for key, x in self.before.items()}
        outputs = [self.before[id(x)] for x in outs if x is not None]
        for key, given in named.items():
            for x in _leaves(given):
                if id(x) in after and (change := stray_write(self.before[id(x)], after[id(x)], outputs)):
                    return f"{'an input' if key == 'args' else f'the argument {key}'}: {change}"
        results = self._results(self.result, outs)
        if named.get(self.operation.out_name) is not None and any(
            out is not None and out is not result for out, result in zip(outs, results, strict=False)
        ):
            return f"the result is not the array that was given as {self.operation.out_name}"
        return self._difference([after[id(x)].values() if id(x) in after else _fetched(x) for x in results])

    def _results(self, result: Any, outs: list[Any]) -> list[Any]:
        """All that a call has given or filled."""
        filled = [x for x in outs if x is not None]
        if result is None:
            return filled
        return _flattened(result) if self.operation.returns_outs else filled + _flattened(result)

    def _difference(self, found: list[NDArray[Any]]) -> str | None:
        operation = self.operation
        with ignoring(Warning):  # the call itself has given those that apply
            try:
                expected = self._expected()
            except (TypeError, ValueError, IndexError, OverflowError) as error:
                return f"it gave a result, but the reference raises {error!r}"
            if len(found) != len(expected):
                return f"it gave {len(found)} results, expected {len(expected)}"
            labels = [f"result {k}: " if found[1:] else "" for k in range(len(found))]
            for label, a, b in zip(labels, found, expected, strict=True):
                if (a.shape, a.dtype) != (b.shape, b.dtype):
                    return (
                        f"{label}found shape {a.shape} and {a.dtype}, expected shape {b.shape} and {b.dtype}"
                    )
            stream = self._stream()
            rounds = stream.device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
            abilities = bool(rounds), stream.compiler.profile.float64
            named = operation.named(*self._on_host())
            verdicts = judge(Outcome(operation.name, operation.reference, named, found, expected, *abilities))
        for label, verdict, values in zip(labels, verdicts, found, strict=True):
            if complaint := verdict.complaint(values):
                return label + complaint
        return None

    def _expected(self) -> list[NDArray[Any]]:
        args, keywords = self._on_host()
        with np.errstate(all="ignore"):
            result = self.operation.reference(*args, **keywords)
        outs = self.operation.outs(self.operation.named(args, keywords))
        return list(map(np.asarray, self._results(result, outs)))

    def _on_host(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments as they were. Each array is a copy of its own, so no write can disturb a read."""
        args, keywords = _mapped(lambda x: self.before[id(x)].values(), (self.args, self.keywords))
        return args, {key: x for key, x in keywords.items() if key != "device"}

    def _device_arrays(self) -> list[cla.Array]:
        return [x for x in _leaves((self.args, self.keywords, self.result)) if isinstance(x, cla.Array)]

    def _stream(self) -> Stream:
        arrays = self._device_arrays()
        return stream_of(arrays[0]) if arrays else stream_for(None)

    def description(self) -> str:
        args, keywords = _mapped(_Layout, (self.args, self.keywords))
        given = [*map(repr, args), *(f"{key}={x!r}" for key, x in keywords.items())]
        return (
            f"   call: {self.operation.name}({', '.join(given)})\n"
            f"kernels: {', '.join(dict.fromkeys(self._kernels())) or 'none'}\n"
            f" device: {describe(self._stream().device)}"
        )

    def _kernels(self) -> list[str]:
        function = self.operation.function
        try:
            plan = explain(function, *self.args, **self.keywords)
            return [f"{launch.kernel} (variant {launch.variant!r})" for launch in plan.launches]
        except TypeError:  # the plan depends on values, so the call is made again and watched
            watch = _Watch()
        args, keywords = _mapped(asarray, (self.args, self.keywords))
        with_value(current, watch, function, *args, **keywords)
        return watch.kernels


class _Watch(Mode):
    def __init__(self) -> None:
        self.kernels: list[str] = []

    def note_run(self, executable: Executable) -> None:
        self.kernels += [step.compiled.name for step in executable.steps]


class _Layout:
    """Prints in place of an array."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __repr__(self) -> str:
        x = self._array
        place = f"offset {x.offset}" if isinstance(x, cla.Array) else "on the host"
        return f"<{x.dtype} {x.shape}, strides {x.strides}, {place}>"


def _listed(x: Any) -> Any:
    return list(x) if isinstance(x, Iterator) else x


def _leaves(x: Any) -> list[Any]:
    if isinstance(x, list | tuple | dict):
        return [leaf for item in (x.values() if isinstance(x, dict) else x) for leaf in _leaves(item)]
    return [x]


def _mapped(function: Callable[[Any], Any], x: Any) -> Any:
    """With the function applied to each array in lists, tuples and dicts."""
    if isinstance(x, dict):
        return {key: _mapped(function, item) for key, item in x.items()}
    if isinstance(x, list | tuple):
        return (list if isinstance(x, list) else tuple)([_mapped(function, item) for item in x])
    return function(x) if isinstance(x, _Array) else x


def _flattened(x: Any) -> list[Any]:
    """Its arrays and numbers. A dict's keys come first, as the bytes of their names."""
    if isinstance(x, dict):
        return [np.array(list(" ".join(map(str, x)).encode()), np.uint8), *_flattened(list(x.values()))]
    if isinstance(x, list | tuple) or (isinstance(x, np.ndarray) and x.dtype == object):
        return [leaf for item in getattr(x, "flat", x) for leaf in _flattened(item)]
    return [(x.start, x.stop) if isinstance(x, slice) else () if x is None else x]


def _fetched(result: Any) -> NDArray[Any]:
    return download(NAME, result) if isinstance(result, cla.Array) else np.asarray(result)
