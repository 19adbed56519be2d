"""What a pickled generator holds.

Version 1 is a dict of plain Python values: "version"; "state", as `PCG64.state` gives it; and "seed", the
`SeedSequence.state` from which children are spawned, or None. It names no device.
"""

from __future__ import annotations

import pickle
from typing import Any

import numpy as np

VERSION = 1


def state_of(source: np.random.PCG64) -> dict[str, Any]:
    with source.lock:
        sequence = source.seed_seq
        seed = dict(sequence.state) if isinstance(sequence, np.random.SeedSequence) else None
        if seed is not None:
            seed["entropy"] = np.array(seed["entropy"], object).tolist()
        return {"version": VERSION, "state": source.state, "seed": seed}


def restored(state: dict[str, Any]) -> np.random.PCG64:
    if state["version"] > VERSION:
        raise pickle.UnpicklingError(
            f"the generator was pickled in format {state['version']}, but this clarray_ops reads formats up "
            f"to {VERSION}; upgrade it"
        )
    source = np.random.PCG64(_NoSeed() if state["seed"] is None else np.random.SeedSequence(**state["seed"]))  # type: ignore[arg-type]
    source.state = state["state"]
    return source


class _NoSeed(np.random.bit_generator.ISeedSequence):
    """In place of a seed sequence of the user's own class. It cannot spawn."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.zeros(n_words, dtype)
