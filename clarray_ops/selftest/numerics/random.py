"""The stops of random numbers."""

from __future__ import annotations

from clarray_ops.selftest.stops import Stop

STOPS: list[Stop] = []
