"""All that lies around a detector, on the device: letterbox, decoding, NMS, crops and pasted masks.

    python examples/detect.py coins.png other.jpg --into found

It finds bright round objects. `head` and `mask_head` are a few filters in place of a trained network, and
give what such a network would. It needs Pillow.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import clarray_ops as clo
from clarray_ops import ndimage, vision

SIZE, STRIDE, MASK = 384, 4, 28
ANCHORS = np.array([32, 38, 46, 55, 66], np.float32)  # the sides of boxes
LEAST_SCORE, MOST_OVERLAP, MARGIN = 0.13, 0.1, 0.15


def head(batch: clo.Array) -> clo.Array:
    """From NCHW to (image, anchor, row, column, 3): a centre's x and y within its cell, and a score."""
    grey, found = clo.resize(batch.mean(1), scale=1 / STRIDE, layout="NHW", method="area"), []
    for sigma in (ANCHORS / STRIDE / 8**0.5).tolist():
        peak = -ndimage.gaussian_laplace(grey, sigma, axes=(1, 2))
        slopes = [ndimage.gaussian_filter(grey, sigma, order, axes=(1, 2)) for order in ((0, 1), (1, 0))]
        steps = [(2 * slope / peak.clip(1e-3)).clip(-0.5, 0.5) for slope in slopes]
        found.append(clo.stack([0.5 + steps[0], 0.5 + steps[1], sigma**2 * peak], -1))
    return clo.stack(found, 1)


def mask_head(crops: clo.Array) -> clo.Array:
    """From NHWC to NHW: 1 where a crop is nearer to the brightness of its middle than to that of its rim."""
    grey = ndimage.gaussian_filter(crops.mean(3), 1, axes=(1, 2))
    distance = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, MASK)] * 2))
    middle, rim = (grey.mean((1, 2), keepdims=True, where=part) for part in (distance < 0.6, distance > 1))
    return ((2 * grey > middle + rim) & (distance < 1) | (distance < 0.5)).astype(np.float32)


@clo.fuse
def decoded(raw: clo.Array) -> clo.Array:
    """The box of each anchor and cell, in the pixels of the batch."""
    cells = np.indices(raw.shape[2:4], np.float32)[::-1].transpose(1, 2, 0)
    centres, half = (raw[..., :2] + cells) * STRIDE, ANCHORS[:, None, None, None] / 2
    return clo.concatenate([centres - half, centres + half], -1).reshape(len(raw), -1, 4)


def detect(photos: list[clo.Array]) -> list[tuple[clo.Array, clo.Array]]:
    """For each RGB photograph, its (K, 4) boxes and its (K, height, width) masks."""
    batch, scales, offsets = vision.letterbox(photos, (SIZE, SIZE), cval=60, antialias=True)
    raw = head(batch.transpose(0, 3, 1, 2).astype(np.float32) / 255)
    boxes, scores = decoded(raw), raw[..., 2].reshape(len(raw), -1)
    images, cells = clo.nonzero(scores > LEAST_SCORE)
    kept = vision.batched_nms(boxes[images, cells], scores[images, cells], images, MOST_OVERLAP)
    images, boxes = images[kept], boxes[images[kept], cells[kept]]

    found = []
    for k, photo in enumerate(photos):
        own = (boxes[images == k] - offsets[k].astype(np.float32)) / scales[k].astype(np.float32)
        wider = own + MARGIN * (own - clo.roll(own, 2, 1))
        crops = vision.crop_and_resize(photo, wider, (MASK, MASK), layout="HWC", dtype=np.float32)
        found.append((own, pasted(mask_head(crops), wider, photo.shape[:2])))
    return found


@clo.fuse
def pasted(masks: clo.Array, boxes: clo.Array, shape: tuple[int, int]) -> clo.Array:
    """To paste a mask is to crop it by the whole image, as seen from its box."""
    corners, sides = clo.tile(boxes[:, :2], 2), clo.tile(boxes[:, 2:] - boxes[:, :2], 2)
    whole = (np.array([0, 0, shape[1], shape[0]], np.float32) - corners) / sides * MASK
    return vision.crop_and_resize(masks, whole, shape, layout="NHW", mode="constant") > 0.5


def drawn(photo: clo.Array, boxes: clo.Array, masks: clo.Array) -> Image.Image:
    tinted = clo.where(masks.any(0)[..., None], photo // 2 + np.array([0, 110, 60], np.uint8), photo)
    picture = Image.fromarray(tinted.get())
    for box in boxes.tolist():
        ImageDraw.Draw(picture).rectangle(box, outline="yellow")
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("photos", nargs="+", type=Path)
    parser.add_argument("--into", type=Path, default=Path("found"), help="the folder for the pictures")
    options = parser.parse_args()

    photos = [clo.asarray(Image.open(path).convert("RGB")) for path in options.photos]
    options.into.mkdir(parents=True, exist_ok=True)
    for path, photo, (boxes, masks) in zip(options.photos, photos, detect(photos), strict=True):
        drawn(photo, boxes, masks).save(options.into / f"{path.stem}-found.png")
        print(f"{path}: {len(boxes)} objects")


if __name__ == "__main__":
    main()
