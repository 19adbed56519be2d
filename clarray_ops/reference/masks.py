"""A mask as its ledger, and back."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clarray_ops.arguments.masks import ENTRY, Masked


def ledger_of(request: Masked, flat: NDArray[Any]) -> NDArray[Any]:
    ledger, entries, mask = request.ledger, np.zeros(request.shape, ENTRY), flat != 0
    for k in range(ledger.pieces):
        entries[k] = np.count_nonzero(mask[k * ledger.piece_size : (k + 1) * ledger.piece_size])
    bits = np.packbits(mask, bitorder="little")
    entries[ledger.counts :].view(np.uint8)[: bits.size] = bits
    return entries


def mask_of(request: Masked, entries: NDArray[Any]) -> NDArray[np.bool_]:
    bits = entries[request.ledger.counts :].view(np.uint8)
    return np.unpackbits(bits, count=request.ledger.size, bitorder="little").view(bool).reshape(request.mask)
