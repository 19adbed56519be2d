"""Editing moves elements and counts, but for the powers of `vander`."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.testing.differences import Verdict
from clarray_ops.testing.tolerances.common import Outcome
from clarray_ops.testing.tolerances.contractions import multilinear
from clarray_ops.testing.tolerances.exact import moved


def _vander(outcome: Outcome) -> list[Verdict]:
    """A power has fewer factors than there are columns."""
    (found,), keywords = outcome.found, outcome.keywords()
    return multilinear(
        outcome, lambda x: np.vander(x, **keywords), [outcome.data], found.dtype, roundings=found.shape[1]
    )


RULES: dict[str, Any] = {**dict.fromkeys(("delete", "extract", "trim_zeros"), moved), "vander": _vander}
