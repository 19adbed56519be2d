"""Draws filters.png, which compares the methods of resize on a photograph.

Run it as `python -m docs.filters`. The photograph is scikit-image's "camera", by Lav Varshney (CC0).
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import clarray_ops as clo
from clarray_ops.arguments.methods import METHODS

PICTURE = Path(__file__).with_name("filters.png")
COLUMNS, TILE, GAP, HEADING, MARGIN = 6, 168, 6, 34, 122
DETAIL = np.s_[326:356, 270:300]
SCENE, SHRUNK = np.s_[55:435, 90:470], 56
ROWS = (
    "A detail,\nenlarged 5.6x",
    "Shrunk 6.8x,\nno antialias\n(shown at 3x)",
    "Shrunk 6.8x,\nantialias=True\n(shown at 3x)",
)


def tiles(photograph: clo.Array, method: str) -> list[clo.Array]:
    """One for each of ROWS."""
    small = [
        clo.resize(photograph[SCENE], (SHRUNK, SHRUNK), method=method, antialias=on) for on in (False, True)
    ]
    shown = [clo.resize(x, (TILE, TILE), method="nearest") for x in small]
    return [clo.resize(photograph[DETAIL], (TILE, TILE), method=method), *shown]


def picture() -> Image.Image:
    photograph, methods = clo.asarray(data.camera()), list(dict.fromkeys(METHODS.values()))
    pitch = TILE + GAP
    band = HEADING + len(ROWS) * pitch
    sheet = Image.new("L", (MARGIN + COLUMNS * pitch, -(-len(methods) // COLUMNS) * band), "white")
    draw, large, small = ImageDraw.Draw(sheet), ImageFont.load_default(19), ImageFont.load_default(15)
    for k, method in enumerate(methods):
        left, top = MARGIN + k % COLUMNS * pitch, k // COLUMNS * band + HEADING
        draw.text((left + TILE // 2, top - GAP), method, "black", large, anchor="ms")
        for row, (label, tile) in enumerate(zip(ROWS, tiles(photograph, method), strict=True)):
            sheet.paste(Image.fromarray(tile.get()), (left, top + row * pitch))
            if k % COLUMNS == 0:
                draw.text((GAP, top + row * pitch + TILE // 2), label, "black", small, anchor="lm")
    return sheet


if __name__ == "__main__":
    picture().save(PICTURE, optimize=True)
