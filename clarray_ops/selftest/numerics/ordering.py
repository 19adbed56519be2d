"""The stops of order statistics."""

from __future__ import annotations

from clarray_ops.selftest.stops import Stop

STOPS: list[Stop] = []
