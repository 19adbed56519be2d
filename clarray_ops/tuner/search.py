"""Finding the fastest settings, one field at a time."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clarray_ops.core.tuned import candidates
from clarray_ops.tuner.bench import Bench, Settings
from clarray_ops.tuner.workloads import Workload

FIRST_ROUNDS = 3  # pick out the candidates that are worth ...
CONFIRMING_ROUNDS = 11  # ... this many more, of which they may lose ...
LOST_ROUNDS = 1  # ... this many: an equal setting does as well 6 times in 1000
LEAST_GAIN = 1.02  # in the geometric mean of the workloads that change
GREATEST_LOSS = 1.05  # in any one of them
MOST_SECONDS = 180  # no further candidate is tried after this


class Race(NamedTuple):
    """Two settings, timed in turns."""

    workloads: Sequence[Workload]
    old: NDArray[Any]  # seconds, by round and workload
    new: NDArray[Any]

    @property
    def gains(self) -> NDArray[Any]:
        return np.asarray(np.median(self.old / self.new, axis=0))

    @property
    def gain(self) -> float:
        return float(np.exp(np.log(self.gains).mean()))

    @property
    def beats_noise(self) -> bool:
        lost = (np.log(self.old / self.new).sum(axis=1) <= 0).sum()
        return bool(lost <= LOST_ROUNDS and self.gain >= LEAST_GAIN and self.gains.min() * GREATEST_LOSS >= 1)


class Outcome(NamedTuple):
    settings: Settings
    race: Race | None  # of the defaults against the settings, if there are any
    notes: list[str]  # on the candidates that were not timed


def search(bench: Bench, workloads: Sequence[Workload], progress: Callable[[float, str], None]) -> Outcome:
    """`progress` is told the share of the work that is done, and what comes next."""
    trials = [
        (field, value, families.split())
        for field, (values, families) in candidates(bench.untuned.gpu).items()
        for value in values
        if value != getattr(bench.untuned.tuning, field)
    ]
    best: Settings = {}
    notes, deadline = [], time.monotonic() + MOST_SECONDS
    for done, (field, value, families) in enumerate(trials):
        if time.monotonic() > deadline:
            notes.append(f"Time ran out with {len(trials) - done} of {len(trials)} candidates untried.")
            break
        progress(done / (len(trials) + 1), f"{field} = {value}")
        trial = {**best, field: value}
        changed = _changed(bench, [one for one in workloads if one.family in families], best, trial)
        if fault := _fault(bench, changed, trial):
            notes.append(f"Skipped {field} = {value}: {fault}.")
        elif changed and _is_faster(bench, changed, best, trial):
            best = trial

    # The winners were picked for their good times, so only a new measurement shows what they gain.
    progress(len(trials) / (len(trials) + 1), "measuring again")
    if changed := _changed(bench, workloads, {}, best):
        if fault := _fault(bench, changed, best):
            notes.append(f"Dropped the best settings: {fault}.")
        elif (race := _race(bench, changed, {}, best, CONFIRMING_ROUNDS)).beats_noise:
            return Outcome(best, race, notes)
    return Outcome({}, None, notes)


def _changed(bench: Bench, workloads: Sequence[Workload], old: Settings, new: Settings) -> list[Workload]:
    return [one for one in workloads if bench.launches(one, old) != bench.launches(one, new)]


def _fault(bench: Bench, workloads: Sequence[Workload], settings: Settings) -> str | None:
    return next(filter(None, (bench.fault(one, settings) for one in workloads)), None)


def _is_faster(bench: Bench, workloads: Sequence[Workload], old: Settings, new: Settings) -> bool:
    return (
        _race(bench, workloads, old, new, FIRST_ROUNDS).gain >= LEAST_GAIN
        and _race(bench, workloads, old, new, CONFIRMING_ROUNDS).beats_noise
    )


def _race(bench: Bench, workloads: Sequence[Workload], old: Settings, new: Settings, rounds: int) -> Race:
    times = np.empty((2, rounds, len(workloads)))
    for turn in range(rounds):
        for k, workload in enumerate(workloads):
            for side in (turn % 2, 1 - turn % 2):  # neither always goes first
                times[side, turn, k] = bench.seconds(workload, (old, new)[side])
    return Race(workloads, *times)
