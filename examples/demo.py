"""Take photographs through resize, space_to_batch_nd, argmax and reduce_sum on the best OpenCL device.

Each result is checked against clarray_ops.reference and timed beside Pillow or NumPy, and the stages are
drawn in one picture. The exit status is 1 if a result is wrong, and 2 if the demo could not run.
"""

from __future__ import annotations

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from time import perf_counter
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps, UnidentifiedImageError

import clarray_ops as clo
from clarray_ops import reference

SAMPLES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "retina.jpg", "hubble_deep_field.jpg")
LONGEST_SIDE = 320
BLOCK = (2, 2)
TIMED_CALLS = 15

CAPTIONS = (
    "resize: bilinear, antialias",
    "space_to_batch_nd: 2x2 blocks",
    "argmax: each block's brightest pixel",
    "reduce_sum: down each column",
)
CHANNEL_COLOURS = ((214, 69, 65), (64, 160, 90), (60, 110, 210))
MARGIN, CAPTION_HEIGHT, TILE_GAP = 14, 24, 4


@dataclass(frozen=True)
class Stage:
    """One of our calls: what it gave, how, and how long it and another library took."""

    function: str
    result: clo.Array
    values: NDArray[Any]
    correct: bool
    kernels: str
    ms: float
    peer: str
    peer_ms: float


def run_stages(photo: Image.Image) -> list[Stage]:
    """The four calls. Each takes an earlier result where it lies, on the device."""
    shrink = LONGEST_SIDE / max(photo.size)
    height, width = max(1, round(photo.height * shrink)), max(1, round(photo.width * shrink))
    paddings, _ = clo.required_space_to_batch_paddings((height, width), BLOCK)
    frames = clo.asarray(np.asarray(photo)[None])

    # The device works in float32 and the reference in float64, so next to a tie they may round apart.
    small = run_stage(
        "resize", frames,
        {"new_shape": (height, width), "layout": "NHWC", "method": "bilinear", "antialias": True},
        "Pillow", lambda: photo.resize((width, height), Image.Resampling.BILINEAR), tolerance=1,
    )  # fmt: skip
    tiles = run_stage(
        "space_to_batch_nd", small.result, {"block_shape": BLOCK, "paddings": paddings.tolist()},
        "NumPy", lambda: numpy_space_to_batch(small.values, paddings),
    )  # fmt: skip
    labels = run_stage("argmax", tiles.result, {"axis": 0}, "NumPy", lambda: tiles.values.argmax(axis=0))
    totals = run_stage("reduce_sum", small.result, {"axis": 1}, "NumPy", lambda: small.values.sum(axis=1))
    return [small, tiles, labels, totals]


def run_stage(
    name: str,
    x: clo.Array,
    keywords: dict[str, Any],
    peer: str,
    peer_call: Callable[[], object],
    tolerance: int = 0,
) -> Stage:
    function = getattr(clo, name)
    result = function(x, **keywords)
    found, expected = result.get(), getattr(reference, name)(x.get(), **keywords)
    correct = (found.shape, found.dtype) == (expected.shape, expected.dtype) and bool(
        np.abs(found.astype(np.int64) - expected.astype(np.int64)).max() <= tolerance
    )
    launches = clo.explain(function, x, **keywords).launches
    kernels = " + ".join(f"{launch.kernel} ({launch.variant})" for launch in launches)
    ms = median_ms(lambda: function(x, **keywords).finish())
    return Stage(name, result, found, correct, kernels, ms, peer, median_ms(peer_call))


def numpy_space_to_batch(a: NDArray[Any], paddings: NDArray[Any]) -> NDArray[Any]:
    padded = np.pad(a, ((0, 0), *paddings, (0, 0)))
    n, height, width, channels = padded.shape
    rows, columns = height // BLOCK[0], width // BLOCK[1]
    blocks = padded.reshape(n, rows, BLOCK[0], columns, BLOCK[1], channels)
    return blocks.transpose(2, 4, 0, 1, 3, 5).reshape(-1, rows, columns, channels)


def median_ms(call: Callable[[], object]) -> float:
    times = []
    for _ in range(TIMED_CALLS):
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return 1e3 * statistics.median(times)


def sample_paths() -> list[Path]:
    try:
        return [Path(str(resources.files("skimage.data") / name)) for name in SAMPLES]
    except ModuleNotFoundError:
        give_up("the sample photographs come with scikit-image: install it, or name files of your own")


def load(path: Path) -> Image.Image:
    """The picture in a file, upright and as 8-bit RGB, with white behind what is transparent."""
    try:
        with Image.open(path) as stored:
            image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):
            image = stretch_to_bytes(image)
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(
            "RGB"
        )
    except UnidentifiedImageError:
        give_up(f"cannot read {path}: it is not an image in a format that Pillow knows")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        give_up(f"cannot read {path}: {getattr(error, 'strerror', None) or error}")


def stretch_to_bytes(image: Image.Image) -> Image.Image:
    """Grey of more than 8 bits, which Pillow's own conversion would clip."""
    values = np.nan_to_num(np.asarray(image, np.float64), posinf=0, neginf=0)
    return Image.fromarray(np.rint(255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8))


def give_up(reason: str) -> NoReturn:
    print(f"demo: {reason}", file=sys.stderr)
    sys.exit(2)


def print_stages(name: str, photo: Image.Image, stages: list[Stage]) -> None:
    print(f"\n{name}, {photo.height}x{photo.width}")
    for stage in stages:
        shape, verdict = "x".join(map(str, stage.values.shape)), "ok" if stage.correct else "WRONG"
        print(
            f"  {stage.function:<17} -> {shape:<12} {verdict:<5} {stage.ms:7.3f} ms"
            f"   {stage.peer:<6} {stage.peer_ms:7.3f} ms   {stage.kernels}"
        )


def draw_strip(name: str, photo: Image.Image, stages: list[Stage]) -> Image.Image:
    """The photograph and its four stages, side by side."""
    small, tiles, labels, totals = (stage.values for stage in stages)
    resized = Image.fromarray(small[0])
    panels = [
        photo.resize(resized.size, Image.Resampling.LANCZOS),
        resized,
        draw_tiles(tiles),
        draw_labels(labels, len(tiles), resized.size),
        draw_curves(totals[0] / (255 * resized.height), resized.size),
    ]
    pitch, height = LONGEST_SIDE + TILE_GAP + MARGIN, max(panel.height for panel in panels)
    strip = Image.new("RGB", (MARGIN + len(panels) * pitch, CAPTION_HEIGHT + height + MARGIN), "white")
    pen, font = ImageDraw.Draw(strip), ImageFont.load_default(15)
    for k, (panel, caption) in enumerate(zip(panels, (name, *CAPTIONS), strict=True)):
        left = MARGIN + k * pitch
        pen.rectangle((left - MARGIN, 0, strip.width, CAPTION_HEIGHT), "white")
        pen.text((left, 4), caption, "black", font)
        strip.paste(panel, (left, CAPTION_HEIGHT))
    return strip


def draw_tiles(tiles: NDArray[np.uint8]) -> Image.Image:
    """The batch as a grid, with each tile at its offset in the block."""
    down, across = tiles.shape[1] + TILE_GAP, tiles.shape[2] + TILE_GAP
    grid = Image.new("RGB", (BLOCK[1] * across - TILE_GAP, BLOCK[0] * down - TILE_GAP), "white")
    for k, tile in enumerate(tiles):
        row, column = divmod(k, BLOCK[1])
        grid.paste(Image.fromarray(tile), (column * across, row * down))
    return grid


def draw_labels(labels: NDArray[Any], count: int, size: tuple[int, int]) -> Image.Image:
    """Each channel's index as its brightness, which shows the picture in relief."""
    levels = (labels * 255 // (count - 1)).astype(np.uint8)
    return Image.fromarray(levels).resize(size, Image.Resampling.NEAREST)


def draw_curves(levels: NDArray[Any], size: tuple[int, int]) -> Image.Image:
    """One curve for each channel, from 0 at the bottom to 1 at the top."""
    plot = Image.new("RGB", size, "whitesmoke")
    for curve, colour in zip(levels.T, CHANNEL_COLOURS, strict=True):
        points = list(enumerate(((1 - curve) * (plot.height - 1)).tolist()))
        ImageDraw.Draw(plot).line(points, colour, width=2)
    return plot


def save_picture(strips: list[Image.Image], path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.concatenate([np.asarray(strip) for strip in strips])).save(path)
    except (OSError, ValueError) as error:
        give_up(f"cannot write {path}: {getattr(error, 'strerror', None) or error}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="your pictures (default: scikit-image's samples)")
    parser.add_argument("--output", type=Path, default=Path("build/demo.png"), help="default: %(default)s")
    options = parser.parse_args()
    photos = [(path.name, load(path)) for path in options.files or sample_paths()]
    if not clo.devices():
        give_up("there is no OpenCL device; `python -m clarray_ops` says how to get one")

    device = clo.get_queue().device
    print(f"Device: {device.name.strip()} ({device.platform.name})")
    print("Each line: the result's shape, its check against the reference, our time, a peer's, our kernels.")
    print(f"Times are medians of {TIMED_CALLS} calls, with the data on the device and the kernels built.")
    strips, wrong = [], 0
    with clo.config_context(backend="opencl"):
        for name, photo in photos:
            stages = run_stages(photo)
            print_stages(name, photo, stages)
            wrong += sum(not stage.correct for stage in stages)
            strips.append(draw_strip(name, photo, stages))
    save_picture(strips, options.output)
    verdict = f"WRONG results: {wrong}" if wrong else "Every result matches the reference"
    print(f"\n{verdict}. The stages are drawn in {options.output}")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
