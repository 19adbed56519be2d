"""Deskew, denoise and project a light-sheet stack, with one upload and one download.

    python examples/deskew.py stack.tif projection.png

The defaults are those of a Zeiss Lattice Lightsheet 7. docs/ndimage.md says where to get such a stack.
It needs tifffile and Pillow.
"""

import argparse
import math
import time

import numpy as np
import tifffile
from PIL import Image

import clarray_ops as clo
from clarray_ops import ndimage


def deskewed(stack: clo.Array, angle: float, step: float) -> clo.Array:
    """From (frame, row, column) to cubic voxels in (depth, scan, column). Frames lie `step` pixels apart."""
    frames, rows, columns = stack.shape
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    to_sample = np.array([[0, sine, 0], [step, cosine, 0], [0, 0, 1]])
    shape = np.ceil(to_sample @ [frames, rows, columns]).astype(int)
    return ndimage.affine_transform(stack, np.linalg.inv(to_sample), output_shape=shape, order=1)


@clo.fuse
def projection(stack: clo.Array, angle: float, step: float) -> clo.Array:
    """As bytes: the view from above, and below it the view from the side."""
    volume = deskewed(stack, angle, step)
    volume = ndimage.median_filter(volume, 3)  # hot pixels
    volume = ndimage.gaussian_filter(volume, 0.7, output=np.float32)  # shot noise
    views = clo.concatenate([volume.max(0).T, volume.max(2)])
    return (255 * clo.sqrt(views / views.max())).astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("stack")
    parser.add_argument("picture")
    parser.add_argument("--angle", type=float, default=30, help="of the sheet to the scan, in degrees")
    parser.add_argument("--step", type=float, default=0.3, help="between frames, in microns")
    parser.add_argument("--pixel", type=float, default=0.145, help="in microns")
    options = parser.parse_args()

    stack = tifffile.imread(options.stack)
    if stack.ndim != 3:
        parser.error(f"the stack must have three axes, not shape {stack.shape}")
    start = time.perf_counter()
    picture = projection(clo.asarray(stack), options.angle, options.step / options.pixel).get()
    seconds, counts = time.perf_counter() - start, clo.stats()
    Image.fromarray(picture).save(options.picture)
    print(f"{stack.shape} {stack.dtype} in {seconds:.2f} s, with {counts['builds']} kernels to build or load")
    print(f"{counts['bytes_to_device']:,} bytes went up, and {counts['bytes_to_host']:,} came down")


if __name__ == "__main__":
    main()
