"""One case, for us and for each peer, on the same input."""

from __future__ import annotations

import functools
import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks.check import Piece, expected, last_piece, mismatch
from benchmarks.peers import summarise
from benchmarks.peers.base import Peer
from benchmarks.results import PeerResult, Result
from benchmarks.rows import OVERHEAD_ROW, Case
from benchmarks.timing import median_seconds
from benchmarks.work import Resize


def measure(case: Case, peers: Sequence[Peer], bytes_per_second: float) -> Result:
    """A failure of any library is recorded and ends nothing: the other times are still wanted."""
    result = Result(case.row, case.twin, case.name, case.describe())
    operands = case.make_operands()
    pieces = expected(case, operands)
    if case.row != OVERHEAD_ROW:
        result.floor_ms = 1e3 * case.bytes_moved(operands, pieces[0].dtype) / bytes_per_second
    try:
        _measure_ours(case, operands, pieces, result)
    except Exception as error:
        traceback.print_exc()
        result.error = summarise(error)
    clo.free_memory()
    for peer in peers:
        if not peer.takes_part(case):
            continue
        try:
            result.peers[peer.name] = _measure_peer(peer, case, operands, pieces)
        except Exception as error:
            result.peers[peer.name] = PeerResult(peer.compiled, note=summarise(error))
        peer.free_memory()
    return result


def _measure_ours(case: Case, operands: Sequence[NDArray[Any]], pieces: list[Piece], result: Result) -> None:
    on_device = [clo.asarray(a) for a in operands]
    result.kernels = case.kernels(on_device[0])
    call = case.bind(*on_device)
    before = clo.stats()["launches"]
    y = call()
    result.launches = clo.stats()["launches"] - before
    result.error = _our_mismatch(case, y, pieces)
    # The timed calls may then reuse its memory.
    del y
    if result.error is None:
        result.ours_ms = 1e3 * median_seconds(call, lambda y: y.queue.finish())


def _our_mismatch(case: Case, y: Any, pieces: list[Piece]) -> str | None:
    if y.shape != case.result_shape:
        return f"the shape is {y.shape}, not {case.result_shape}"
    # A transposed view has the right values without the work.
    if not y.flags.c_contiguous:
        return "the result is not C-contiguous"
    return mismatch(pieces, lambda index: np.asarray((y[index] if index else y).get()))


def _measure_peer(
    peer: Peer, case: Case, operands: Sequence[NDArray[Any]], pieces: list[Piece]
) -> PeerResult:
    """The fastest of the peer's ways. Its first call may compile, so it serves the check and is not timed."""
    ways, piece, instead = peer.ways(case), pieces[-1], None
    if isinstance(case.work, Resize) and (own := peer.own_filter(case, case.work)) != case.work:
        piece = last_piece(replace(case, work=own), *operands)
        instead = f"its closest filter is {own.describe_filter()}, and it was checked against that"
    uploaded = [peer.upload(case, a) for a in operands]
    timed = []
    for way in ways:
        note = mismatch([piece], functools.partial(peer.download, case, way(*uploaded)), peer=True)
        timed.append((1e3 * median_seconds(functools.partial(way, *uploaded), peer.wait), note))
    ms, note = min(timed, key=lambda pair: pair[0])
    return PeerResult(peer.compiled, ms, note or instead)
