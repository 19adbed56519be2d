"""Align two exposures by phase correlation, and sharpen their mean by Richardson-Lucy deconvolution.

    python examples/deconvolve.py sharpened.png [photo.png]

The exposures are made from the photograph: blurred, shifted, and with shot noise. Everything but `main` is
plain NumPy, and runs unchanged on ndarrays. It needs the extra [fft], Pillow and scikit-image's sample.
"""

import argparse
import time

import numpy as np
from PIL import Image
from skimage import data

import clarray_ops as clo

SHIFT, SIGMA, PHOTONS = (7, -12), 2.0, 20_000


def phase_correlation(reference, moving):
    """The shift, in whole pixels along each axis, that rolls `moving` onto `reference`."""
    cross = np.fft.rfftn(reference) * np.conj(np.fft.rfftn(moving))
    size = np.abs(cross)
    axes = range(reference.ndim)
    # Whitening stops short of the weakest frequencies, which hold only noise.
    surface = np.fft.irfftn(cross / (size + np.median(size) * 100 + 1e-30), reference.shape, axes)
    peak = np.unravel_index(np.argmax(surface), surface.shape)
    return tuple((int(at) + n // 2) % n - n // 2 for at, n in zip(peak, surface.shape, strict=True))


def convolved(image, transfer):
    return np.fft.irfftn(np.fft.rfftn(image) * transfer, image.shape, range(image.ndim))


def richardson_lucy(image, psf, rounds):
    """`psf` is centred, has the image's shape, and sums to 1. The borders wrap."""
    transfer = np.fft.rfftn(np.fft.ifftshift(psf))
    estimate = np.full_like(image, image.mean())
    for _ in range(rounds):
        ratio = image / np.maximum(convolved(estimate, transfer), 1e-6)
        estimate *= convolved(ratio, np.conj(transfer))
    return estimate


def gaussian(like, sigma):
    y, x = (np.arange(n, dtype=like.dtype, like=like) - n // 2 for n in like.shape)
    psf = np.outer(np.exp(-0.5 * (y / sigma) ** 2), np.exp(-0.5 * (x / sigma) ** 2))
    return psf / psf.sum()


def restored(scene, rng, rounds):
    """The shift that was found, the mean of the aligned exposures, and that mean deconvolved."""
    psf = gaussian(scene, SIGMA)
    light = np.maximum(convolved(scene, np.fft.rfftn(np.fft.ifftshift(psf))), 0) * PHOTONS
    first, second = (
        rng.poisson(x).astype(scene.dtype) / PHOTONS for x in (light, np.roll(light, SHIFT, (0, 1)))
    )
    shift = phase_correlation(first, second)
    mean = (first + np.roll(second, shift, (0, 1))) / 2
    return shift, mean, richardson_lucy(mean, psf, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("picture", help="gets the mean and the result side by side")
    parser.add_argument("photo", nargs="?")
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()

    photo = np.asarray(Image.open(options.photo).convert("L")) if options.photo else data.camera()
    start = time.perf_counter()
    with clo.config_context(backend="opencl"):  # any step on the host would be an error
        scene = clo.asarray(photo).astype(np.float32) / 255
        shift, mean, sharp = restored(scene, clo.random.default_rng(0), options.rounds)
        before, after = (float(np.sqrt(np.mean((x - scene) ** 2))) for x in (mean, sharp))
        picture = (255 * np.clip(np.hstack([mean, sharp]), 0, 1)).astype(np.uint8).get()
    Image.fromarray(picture).save(options.picture)
    print(f"shift {shift}; RMS error from {before:.4f} to {after:.4f}; {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
