"""One case, for us and for each peer, on the same input."""

from __future__ import annotations

import functools
import math
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks.check import Piece, expected, mismatch
from benchmarks.peers import summarise
from benchmarks.peers.base import Peer
from benchmarks.results import PeerResult, Result
from benchmarks.rows import OVERHEAD_ROW, Case
from benchmarks.timing import median_seconds


def measure(case: Case, peers: Sequence[Peer], bytes_per_second: float) -> Result:
    """A failure of any library is recorded and ends nothing: the other times are still wanted."""
    result = Result(case.row, case.twin, case.name, case.describe())
    a = case.make_input()
    pieces = expected(case, a)
    if case.row != OVERHEAD_ROW:
        written = math.prod(case.result_shape) * pieces[0].dtype.itemsize
        result.floor_ms = 1e3 * (a.nbytes + written) / bytes_per_second
    try:
        _measure_ours(case, a, pieces, result)
    except Exception as error:
        traceback.print_exc()
        result.error = summarise(error)
    clo.free_memory()
    for peer in peers:
        try:
            result.peers[peer.name] = _measure_peer(peer, case, a, pieces)
        except Exception as error:
            result.peers[peer.name] = PeerResult(peer.compiled, note=summarise(error))
        peer.free_memory()
    return result


def _measure_ours(case: Case, a: NDArray[Any], pieces: list[Piece], result: Result) -> None:
    x = clo.asarray(a)
    result.kernels = case.kernels(x)
    result.error = _our_mismatch(case, case.call(x), pieces)
    if result.error is None:
        call = functools.partial(getattr(clo, case.work.function), x, **case.work.keywords())
        result.ours_ms = 1e3 * median_seconds(call, lambda y: y.queue.finish())


def _our_mismatch(case: Case, y: Any, pieces: list[Piece]) -> str | None:
    if y.shape != case.result_shape:
        return f"the shape is {y.shape}, not {case.result_shape}"
    return mismatch(pieces, lambda index: np.asarray((y[index] if index else y).get()))


def _measure_peer(peer: Peer, case: Case, a: NDArray[Any], pieces: list[Piece]) -> PeerResult:
    """The fastest of the peer's ways. Its first call may compile, so it serves the check and is not timed."""
    ways = peer.ways(case)
    x = peer.upload(case, a)
    timed = []
    for way in ways:
        note = mismatch(pieces[-1:], functools.partial(peer.download, case, way(x)), peer=True)
        timed.append((1e3 * median_seconds(functools.partial(way, x), peer.wait), note))
    ms, note = min(timed, key=lambda pair: pair[0])
    return PeerResult(peer.compiled, ms, note)
