"""The HTML of an array's card."""

from __future__ import annotations

import base64
import math
from typing import Any

import numpy as np

from clarray_ops.arguments.common import shape_of
from clarray_ops.arrays import printing
from clarray_ops.arrays.display import png
from clarray_ops.arrays.display.framing import MOST_VALUES, Framing, framing_of
from clarray_ops.arrays.display.summary import Summary, summary_of
from clarray_ops.arrays.display.thumbnails import thumbnails_of
from clarray_ops.dispatch import markup
from clarray_ops.dispatch.config import config_context
from clarray_ops.errors import UnsupportedError
from clarray_ops.runtime.arrays import stream_of
from clarray_ops.runtime.devices import describe

EDGE_ITEMS = 3
MOST_PRINTED = 256
# A chequerboard shows through what is transparent.
_IMAGE = (
    "display:block;margin:0;image-rendering:pixelated;outline:1px solid #8886;"
    "background:repeating-conic-gradient(#e9b 0 25%,#fff 0 50%) 0 0/8px 8px"
)


def card_of(array: Any) -> str:
    shape = shape_of(array)
    has_numbers = array.dtype.kind in "biufc"
    framing = framing_of(shape) if has_numbers else None
    body = ""
    try:
        body = _values(array) if framing is None else ""
        if has_numbers and array.size > MOST_VALUES:
            with config_context(backend="opencl"):  # NumPy would need the whole array
                summary = summary_of(array)
                body += _pictures(array, framing, summary) if framing else ""
            body += markup.note(_summarised(summary, array.dtype))
    except (MemoryError, UnsupportedError) as error:
        body += markup.note(f"No {'summary' if body else 'preview'}: {error}")
    place = f"{_size(array.nbytes)} on {describe(stream_of(array).device)}"
    return markup.card(f"Array {shape} {array.dtype}", place, body)


def _size(nbytes: float) -> str:
    units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]
    while nbytes >= 1024:
        nbytes, units = nbytes / 1024, units[1:]
    return f"{nbytes} byte{'s' * (nbytes != 1)}" if units[0] == "bytes" else f"{nbytes:.1f} {units[0]}"


def _values(array: Any) -> str:
    """As NumPy prints them, with fewer edge items if the array has many axes."""
    formatter = np.get_printoptions()["formatter"]  # setting any other option would reset it
    for edge in range(EDGE_ITEMS, 0, -1):
        if math.prod([min(n, 2 * edge) for n in array.shape]) <= MOST_PRINTED:
            with np.printoptions(threshold=MOST_VALUES, edgeitems=edge, formatter=formatter):
                return markup.preformatted(printing.as_str(array))
    return markup.note("Too many axes to show values")


def _pictures(array: Any, framing: Framing, summary: Summary | None) -> str:
    found = thumbnails_of(array, framing, summary)
    height, width = framing.box
    figures = []
    for index, pixels in zip(framing.indices, found.pixels, strict=True):
        source = "data:image/png;base64," + base64.b64encode(png.encode(pixels)).decode()
        image = f'<img src="{source}" alt="thumbnail" width="{width}" height="{height}" style="{_IMAGE}">'
        caption = markup.note(_spelled(index)) if framing.images > 1 else ""
        figures.append(f'<div style="display:inline-block;margin:6px 6px 0 0">{image}{caption}</div>')
    shown = len(figures)
    ends = f"black is {_number(found.black, found.white)}, white {_number(found.white, found.black)}"
    facts = [
        f"{shown} of {framing.images:,} images" * (shown < framing.images),
        "magnitude" * (array.dtype.kind == "c"),
        "labels in colours, and 0 in black" if found.has_labels else ends,
        "NaN and infinity are transparent" * found.has_gaps + ", or magenta if lone" * found.has_marks,
    ]
    return f"<div>{''.join(figures)}</div>{markup.note('; '.join(filter(None, facts)))}"


def _summarised(summary: Summary | None, dtype: np.dtype[Any]) -> str:
    if summary is None:
        return "Too many overlapping elements to find the least, the greatest and any NaN"
    low, high, nans, below, above = summary
    least = -math.inf if below else low if low <= high else math.inf
    greatest = math.inf if above else high if low <= high else -math.inf
    ends = f"least {_number(least, greatest)}, greatest {_number(greatest, least)}"
    if dtype.kind == "b":
        ends = f"least {bool(least)}, greatest {bool(greatest)}"
    if (below or above) and low <= high:
        ends += f" (finite from {_number(low, high)} to {_number(high, low)})"
    facts = [
        (ends + " in magnitude" * (dtype.kind == "c")) * (least <= greatest),
        f"{nans:,} NaN" if nans else "no NaN" * (dtype.kind in "fc"),
        f"{below + above:,} infinite" * bool(below or above),
    ]
    return f"Whole array: {'; '.join(filter(None, facts))}"


def _spelled(index: tuple[int | slice, ...]) -> str:
    parts = [":" if isinstance(part, slice) else str(part) for part in index]
    return "[" + ",".join(parts).rstrip(":,") + "]"


def _number(value: float, other: float) -> str:
    """In as few digits as tell it from the other, and at least four."""
    if isinstance(value, int):
        return str(value)
    apart = (n for n in range(4, 17) if value == other or f"{value:.{n}g}" != f"{other:.{n}g}")
    digits = next(apart, 17)
    return f"{value:.{digits}g}"
