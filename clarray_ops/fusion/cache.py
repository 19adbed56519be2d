"""A fused function's calls: from the arguments to a program that was kept, a tape, or a new trace."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyopencl.array as cla

from clarray_ops import errors
from clarray_ops.dispatch import lazy
from clarray_ops.dispatch.config import backend, default_device
from clarray_ops.dispatch.device import profile_override
from clarray_ops.dispatch.explaining import Placeholder, explaining, note_no_work
from clarray_ops.dispatch.shortcuts import Made, recording, remembered
from clarray_ops.fusion.arguments import Arguments, downloaded
from clarray_ops.fusion.program import Handle, Program, array_of
from clarray_ops.fusion.results import Result
from clarray_ops.fusion.steps import Ref, Value
from clarray_ops.fusion.surroundings import Surroundings
from clarray_ops.fusion.tape import Tape
from clarray_ops.fusion.trace import Trace
from clarray_ops.fusion.traced import memory_of
from clarray_ops.fusion.trees import leaves, mapped
from clarray_ops.runtime.cache import Cache
from clarray_ops.runtime.compiler import PREPARED_BYTES, SMALLEST_PREPARED_BYTES
from clarray_ops.tracing import tracing

KEPT = 256  # tapes, and programs; fewer programs if the arrays that they hold from outside are large
KEPT_FUNCTIONS = 8  # sets of functions among the arguments, which keep all that they enclose alive


class _Kept(NamedTuple):
    program: Program
    arguments: list[Value]
    result: Result
    changed: list[int]  # the arguments that it writes
    to_host: bool


class Fused:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._known: _Known | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Fused, (self._function,)

    def __call__(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if tracing.get() or lazy.is_among(args) or (keywords and lazy.is_among(keywords.values())):
            return self._function(*args, **keywords)
        known = self._known
        if known is None or not known.surroundings.are_unchanged():
            known = self._known = _Known(self._function)
        return remembered(known.handle, args, keywords)


class _Known:
    """The function, for as long as its surroundings stay the same, with those of the functions `passed`."""

    def __init__(self, function: Callable[..., Any], passed: tuple[Any, ...] = ()) -> None:
        self._function, self.surroundings = function, Surroundings(function, *passed)
        self.handle = Handle(self)
        self._others: dict[tuple[Any, ...], _Known] = {}
        self._tapes: Cache[tuple[Tape, bool]] = Cache(KEPT)
        self._programs: Cache[_Kept] = Cache(PREPARED_BYTES)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        settings, requests = (backend(), default_device(), profile_override.get()), recording.get()
        given = Arguments(args, keywords, settings)
        known = self._for_functions(tuple(given.functions)) if given.functions else self
        kept = None if given.key is None or explaining.get() else known._programs.get(given.key)
        if kept is not None:
            return _repeated(kept, given, requests)
        if requests is not None:
            recording.set(None)  # whatever this call comes to, it does not stand for the next
        if settings[0] == "numpy" or given.overlap_on_host or not given.has_device():
            if explaining.get():
                raise TypeError("explain: this call of a fused function runs step by step, so it has no plan")
            return self._function(*args, **keywords)
        trace = Trace(explained=explaining.get() is not None)
        try:
            return known._traced(trace, given, lambda: Arguments(args, keywords, settings).key == given.key)
        finally:
            if explaining.get():
                known.surroundings.restore()
            trace.close()

    def _for_functions(self, passed: tuple[Any, ...]) -> _Known:
        known = self._others.get(passed)
        if known is None or not known.surroundings.are_unchanged():
            if len(self._others) >= KEPT_FUNCTIONS:
                self._others.clear()
            known = self._others[passed] = _Known(self._function, passed)
        return known

    def _traced(self, trace: Trace, given: Arguments, is_untouched: Callable[[], bool]) -> Any:
        arrays, warnings_before = given.on_device(), errors.warnings_given
        traced = [trace.argument(x) for x in arrays]
        values = [memory_of(x).value for x in traced]

        context = contextvars.copy_context()
        for variable, value in ((tracing, trace), (explaining, None)):
            context.run(variable.set, value)  # type: ignore[arg-type]
        taped = None if given.tape_key is None else self._tapes.get(given.tape_key)
        if taped is None:
            returned = context.run(given.passed_to, self._function, traced)
        else:
            returned, trace.names_device = context.run(taped[0].play, traced), taped[1]
        trace.in_body = False

        result, wanted = Result(returned, traced), trace.in_use()
        program = trace.program(wanted)
        if explaining.get():
            return _explained(program, trace.arrays, result, arrays)
        # What the function has stored somewhere, it must store in every call.
        stores = any(value.is_made and value not in result.values for value in wanted)
        stores |= not self.surroundings.are_untouched()
        changed = [k for k, value in enumerate(values) if value in program.changed or not trace.is_repeatable]
        kept = _Kept(
            program, values, result, changed, given.on_host and bool(arrays) and not trace.names_device
        )
        if given.key and trace.is_repeatable and result.is_repeatable and not stores and is_untouched():
            trace.tape.end(returned)
            if taped is None and trace.tape.is_whole:
                self._tapes.add(given.tape_key, (trace.tape, trace.names_device))
            if errors.warnings_given == warnings_before:
                self._programs.add(given.key, kept, PREPARED_BYTES // KEPT + program.outside_bytes)

        trace.run(program)
        originals = {id(twin): x for twin, x in zip(traced, given.arrays, strict=True)}
        return _delivered(
            kept, given, arrays, mapped(returned, lambda x: originals.get(id(x), x), sharing=True)
        )


def _repeated(kept: _Kept, given: Arguments, requests: list[Made | None] | None) -> Any:
    """`requests` is there if `remembered` looks on, to launch the next such call itself."""
    lone = kept.program.lone_step if requests is not None else None
    if lone and not (kept.result.is_just(lone.out) and kept.program.outside_bytes <= SMALLEST_PREPARED_BYTES):
        lone = None
    if requests is not None and lone is None:
        recording.set(None)  # in a context of its own. Each step is then remembered by itself.

    def run(arrays: list[Any]) -> Any:
        made = dict(zip(kept.arguments, arrays, strict=True))
        try:
            kept.program.run(made, again=True)
            if lone and requests and requests[-1]:
                requests[-1] = requests[-1]._replace(
                    bases=[array_of(Ref.of(x), made, True) for x in lone.read]
                )
            return _delivered(kept, given, arrays, kept.result.filled(given.arrays, made))
        finally:
            if kept.to_host:  # the caller must not get its arrays back while they are in use
                given.stream().queue.finish()

    return given.lending(run) if kept.to_host and not kept.changed else run(given.on_device())


def _delivered(kept: _Kept, given: Arguments, arrays: Sequence[Any], result: Any) -> Any:
    if kept.changed:
        given.write_back(arrays, kept.changed)
    return downloaded(result) if kept.to_host else result


def _explained(program: Program, made: dict[Value, Any], result: Result, arrays: Sequence[Any]) -> list[Any]:
    """What `explain` takes the shape and the dtype from comes first."""
    note_no_work()
    program.run(made)
    found = [x for x in leaves(result.filled(arrays, made)) if isinstance(x, cla.Array | Placeholder)]
    if not found and not arrays:
        raise TypeError("explain: the fused function neither takes nor gives an array")
    return [*found, *arrays]
