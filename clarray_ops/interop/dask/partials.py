"""The statistics of a chunk's labels in a form that can be merged, on the host."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clarray_ops.arguments.common import DType
from clarray_ops.arguments.measurements import PIECE_BITS, is_long, parsed, pieces_of
from clarray_ops.ops.measuring import Columns

_MERGES = {"start": np.minimum, "stop": np.maximum, "maximum": np.maximum}


def parts_of(statistics: Sequence[str], dtype: DType) -> list[str]:
    """What each chunk must find for them."""
    sums = ["sum"] if dtype.kind == "f" else [f"piece_{k}" for k in range(pieces_of(dtype))]
    spread = ["centre", "deviations", "squares", *["minimum"] * is_long(dtype)]
    parts = {"sum": sums, "mean": sums, "variance": spread, "standard_deviation": spread}
    parts |= {f"{one}_position": [one, f"{one}_position"] for one in ("minimum", "maximum")}
    return list(dict.fromkeys(["count", *[part for one in statistics for part in parts.get(one, [one])]]))


def merged(tables: Sequence[Columns], *, nan_is_least: bool) -> Columns:
    """Each has a row for every "label" that occurs in it. In the result they rise."""
    order = np.argsort(np.concatenate([table["label"] for table in tables]), stable=True)
    rows = {key: np.concatenate([table[key] for table in tables])[order] for key in tables[0]}
    if not order.size:
        return rows
    labels, starts, lengths = np.unique(rows.pop("label"), return_index=True, return_counts=True)
    merges = _MERGES | {"minimum": np.minimum if nan_is_least else np.fmin}
    with np.errstate(all="ignore"):
        found = {key: merges.get(parsed(key)[0], np.add).reduceat(x, starts) for key, x in rows.items()}
        for which in ("minimum", "maximum"):
            if (key := f"{which}_position") in rows:
                own, best = rows[which], found[which].repeat(lengths)
                hits = (own == best) | ((own != own) & (best != best))
                found[key] = np.minimum.reduceat(np.where(hits, rows[key], rows[key].max()), starts)
        if "squares" in rows:
            if "minimum" in rows and is_long(rows["minimum"].dtype):
                rows["centre"] += (rows["minimum"] - found["minimum"].repeat(lengths)).view(np.uint64)
            found |= _recentred(rows, starts, lengths)
    return {"label": labels, **found}


def _recentred(rows: Columns, starts: Any, lengths: Any) -> Columns:
    """The sums about each label's common centre. The deviations make up for the rounding of a row's own."""
    count, own, deviations = rows["count"], rows["centre"], rows["deviations"]
    centre = np.add.reduceat(count * own + deviations, starts) / np.add.reduceat(count, starts)
    shift = own - centre.repeat(lengths)
    moved = deviations + count * shift
    squares = np.add.reduceat(rows["squares"] + shift * (deviations + moved), starts)
    return {"centre": centre, "deviations": np.add.reduceat(moved, starts), "squares": squares.clip(0)}


def finished(table: Columns, statistics: Sequence[str]) -> Columns:
    """Those, with "label" and "count"."""

    def column(statistic: str) -> Any:
        if statistic in ("sum", "mean"):
            return _sum(table) / (table["count"] if statistic == "mean" else 1)
        if statistic == "standard_deviation":
            return np.sqrt(column("variance"))
        return table["squares"] / table["count"] if statistic == "variance" else table[statistic]

    with np.errstate(all="ignore"):
        return {one: column(one) for one in ("label", "count", *statistics)}


def _sum(table: Columns) -> Any:
    if "sum" in table:
        return table["sum"]
    pieces = [
        x.astype(object) << parsed(key)[1][0] * PIECE_BITS for key, x in table.items() if "piece" in key
    ]
    return np.sum(pieces, 0).astype(float)
