"""Draws ndimage.png, which shows filters, morphology and warps on photographs.

Run it as `python -m docs.ndimage_pictures`. They are scikit-image's "camera", by Lav Varshney (CC0), and
"coins", from the Brooklyn Museum Collection (no known copyright restrictions).
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import clarray_ops as clo
from clarray_ops import ndimage

PICTURE = Path(__file__).with_name("ndimage.png")
TILE, GAP, HEADING = 192, 6, 26


def rows() -> list[dict[str, clo.Array]]:
    photograph = clo.resize(clo.asarray(data.camera()[30:414, 80:464]), (TILE, TILE), antialias=True)
    spots = np.random.default_rng(0).random(photograph.shape)
    noisy = clo.where(spots < 0.1, (spots < 0.05) * np.uint8(255), photograph)
    coins = clo.resize(clo.asarray(data.coins()[10:300, 10:300]), (TILE, TILE), antialias=True)
    disk = np.hypot(*np.mgrid[-24:25, -24:25]) <= 24
    flat = ndimage.white_tophat(coins, footprint=disk)
    mask = ndimage.binary_closing(flat > 55, iterations=2)
    y, x = np.indices(photograph.shape)
    ripples = [y + 5 * np.sin(x / 9), x + 5 * np.sin(y / 9)]
    return [
        {
            "salt and pepper": noisy,
            "median_filter": ndimage.median_filter(noisy, 3),
            "uniform_filter": ndimage.uniform_filter(noisy, 7),
            "gaussian_filter": ndimage.gaussian_filter(noisy, 2),
            "sobel": 128 + ndimage.sobel(photograph, output="f4") / 4,
        },
        {
            "uneven light": coins,
            "white_tophat": flat * 1.4,
            "> 55": 255 * (flat > 55),
            "binary_closing": 255 * mask,
            "morphological_gradient": ndimage.morphological_gradient(coins, 3) * 1.5,
        },
        {
            "rotate": ndimage.rotate(photograph, 25, reshape=False),
            'rotate, mode="reflect"': ndimage.rotate(photograph, 25, reshape=False, mode="reflect"),
            "affine_transform": ndimage.affine_transform(photograph, [[2, 0], [0.8, 2]], mode="grid-wrap"),
            "map_coordinates": ndimage.map_coordinates(photograph, ripples, mode="nearest"),
            "zoom": ndimage.zoom(photograph[30:78, 50:98], 4),
        },
    ]


def picture() -> Image.Image:
    tiles, pitch = rows(), TILE + GAP
    sheet = Image.new("L", (len(tiles[0]) * pitch - GAP, len(tiles) * (HEADING + pitch)), "white")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for row, named in enumerate(tiles):
        for column, (label, tile) in enumerate(named.items()):
            left, top = column * pitch, row * (HEADING + pitch) + HEADING
            draw.text((left + TILE // 2, top - GAP), label, "black", font, anchor="ms")
            sheet.paste(Image.fromarray(tile.clip(0, 255).astype(np.uint8).get()), (left, top))
    return sheet


if __name__ == "__main__":
    picture().save(PICTURE, optimize=True)
