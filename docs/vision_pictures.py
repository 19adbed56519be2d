"""Draws augmented.jpg and detected.png with the two examples of vision.md.

Run it as `python -m docs.vision_pictures`. The photographs are scikit-image's: "astronaut" (NASA) and
"rocket" (SpaceX), in the public domain; "coffee", by Rachel Michetti, and "cat", by Stefan van der Walt
(CC0); and "coins", from the Brooklyn Museum Collection (no known copyright restrictions).
"""

from pathlib import Path

import numpy as np
from skimage import data

import clarray_ops as clo
from examples import augment, detect

if __name__ == "__main__":
    images = [clo.asarray(x()) for x in (data.astronaut, data.rocket, data.coffee, data.cat)]
    [(batch, _)] = augment.batches(clo.vision.resize_and_crop(images, augment.STORED, augment.STORED), 1)
    augment.drawn(batch[:16]).save(Path(__file__).with_name("augmented.jpg"), quality=90)
    coins = clo.asarray(np.dstack([data.coins()] * 3))
    detect.drawn(coins, *detect.detect([coins])[0]).save(
        Path(__file__).with_name("detected.png"), optimize=True
    )
