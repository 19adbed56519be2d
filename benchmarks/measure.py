"""Each case, for us and for each peer, on the same input."""

from __future__ import annotations

import contextlib
import functools
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import clarray_ops as clo
from benchmarks import plans
from benchmarks.array_work import ArrayWork
from benchmarks.check import Piece, expected, last_piece, mismatch
from benchmarks.fused_work import FusedWork
from benchmarks.numerical_work import NumericalWork
from benchmarks.object_work import Table
from benchmarks.peers import summarise
from benchmarks.peers.base import Peer, Way
from benchmarks.results import PeerResult, Result
from benchmarks.rows import OVERHEAD_ROW, Case
from benchmarks.timing import median_seconds
from benchmarks.vision_work import VisionWork
from benchmarks.work import Resize
from benchmarks.workers import CORES

Operands = tuple[NDArray[Any], ...]

# The references of this many cases are computed at once. A case holds up to two gigabytes.
BATCH = min(CORES, 16)


def measure(cases: Sequence[Case], peers: Sequence[Peer], bytes_per_second: float) -> Iterator[Result]:
    """Threads make the references of a batch of cases, and have ended before any of those is timed."""
    for start in range(0, len(cases), BATCH):
        batch = cases[start : start + BATCH]
        operands = [case.make_operands() for case in batch]
        with ThreadPoolExecutor(BATCH) as pool:
            pieces = list(pool.map(expected, batch, operands))
        for case in batch:
            yield _measure(case, operands.pop(0), pieces.pop(0), peers, bytes_per_second)


def _measure(
    case: Case, operands: Operands, pieces: list[Piece], peers: Sequence[Peer], bytes_per_second: float
) -> Result:
    """A failure of any library is recorded and ends nothing: the other times are still wanted."""
    result = Result(case.row, case.twin, case.name, case.describe(), operands[0].nbytes)
    has_floor = case.work.has_floor if isinstance(case.work, VisionWork) else case.row != OVERHEAD_ROW
    if has_floor and not (case.from_host or isinstance(case.work, NumericalWork)):
        result.floor_ms = 1e3 * case.bytes_moved(operands, pieces[0].dtype) / bytes_per_second
    try:
        (_measure_from_host if case.from_host else _measure_ours)(case, operands, pieces, result)
        clo.free_memory()
    except Exception as error:
        traceback.print_exc()
        result.error = summarise(error)
    for peer in peers:
        if not peer.takes_part(case):
            continue
        try:
            result.peers[peer.name] = _measure_peer(peer, case, operands, pieces)
        except Exception as error:
            result.peers[peer.name] = PeerResult(peer.eager, note=summarise(error))
        with contextlib.suppress(Exception):  # a peer that has lost its device fails here too
            peer.free_memory()
    return result


def _measure_ours(case: Case, operands: Operands, pieces: list[Piece], result: Result) -> None:
    on_device = [clo.asarray(a) for a in operands]
    if not isinstance(case.work, ArrayWork):  # an expression has no single plan
        plan = clo.explain(getattr(clo, case.work.function), *on_device, **case.work.keywords())
        result.kernels, result.extra_bytes = plans.kernels(plan), plans.extra_bytes(plan)
    call = case.bind(*on_device)
    if isinstance(case.work, FusedWork):
        result.kernels = plans.kernels(clo.explain(call.func, *on_device))
        apart = functools.partial(case.work.apply, clo, *on_device)
        result.unfused_ms = 1e3 * median_seconds(apart, lambda y: y.queue.finish()).finished
    before = clo.stats()["launches"]
    y = call()
    result.launches = clo.stats()["launches"] - before
    result.error = _our_mismatch(case, y, pieces)
    # The timed calls may then reuse its memory.
    del y
    if result.error is None:
        seconds = median_seconds(call, lambda y: isinstance(y, np.ndarray) or y.queue.finish())
        result.ours_ms, result.host_us = 1e3 * seconds.finished, 1e6 * seconds.returned


def _measure_from_host(case: Case, operands: Operands, pieces: list[Piece], result: Result) -> None:
    call = case.bind(*operands)
    result.error = _our_mismatch(case, call(), pieces)
    if result.error is None:
        result.ours_ms = 1e3 * median_seconds(call, lambda _: None).finished


def _our_mismatch(case: Case, y: Any, pieces: list[Piece]) -> str | None:
    if y.shape != case.result_shape:
        return f"the shape is {y.shape}, not {case.result_shape}"
    if isinstance(y, np.ndarray) != (case.from_host or isinstance(case.work, Table)):
        return "the result is not where the input is"
    # A transposed view has the right values without the work.
    if not y.flags.c_contiguous:
        return "the result is not C-contiguous"
    return mismatch(pieces, lambda index: clo.asnumpy(y[index] if index else y))


def _measure_peer(peer: Peer, case: Case, operands: Operands, pieces: list[Piece]) -> PeerResult:
    """The fastest of the peer's ways. Its first call may compile, so it serves the check and is not timed."""
    ways, piece, instead = peer.ways(case), pieces[-1], None
    if isinstance(case.work, Resize) and (own := peer.own_filter(case, case.work)) != case.work:
        piece = last_piece(replace(case, work=own), *operands)
        instead = f"its closest filter is {own.describe_filter()}, and it was checked against that"
    caveat = peer.caveat(case)
    uploaded = [peer.upload(case, a) for a in operands]

    def from_host(way: Way) -> NDArray[Any]:
        return peer.download(case, way(*(peer.upload(case, a) for a in operands)), ())

    timed, failures = [], []
    for way in ways:
        try:
            read = functools.partial(peer.download, case, way(*uploaded))
            note = caveat or mismatch([piece], read, peer=True)
            del read  # the timed calls may then reuse the result's memory
            if case.from_host:
                seconds = median_seconds(functools.partial(from_host, way), lambda _: None)
            else:
                seconds = median_seconds(functools.partial(way, *uploaded), peer.wait, slow=peer.slow)
            timed.append((1e3 * seconds.finished, note))
        except Exception as error:
            failures.append(summarise(error))
    if not timed:
        return PeerResult(peer.eager, note=failures[0])
    ms, note = min(timed, key=lambda pair: pair[0])
    notes = filter(None, [note or instead, *(f"another way failed: {failure}" for failure in failures)])
    return PeerResult(peer.eager, ms, "; ".join(notes) or None)
