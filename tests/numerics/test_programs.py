"""Ordinary NumPy programs, unchanged, give NumPy's answer and download no data."""

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.support import counting

RNG = np.random.default_rng(5)
TABLE = RNG.normal(2, 1, (600, 3)) @ RNG.normal(size=(3, 3))
IMAGE = RNG.random((32, 48))
STACK = np.where(RNG.random((5, 32, 48)) < 0.1, np.nan, RNG.random((5, 32, 48)))


def principal_components(x):
    variances, axes = np.linalg.eigh(np.cov(x, rowvar=False))
    return np.abs((x - np.average(x, axis=0)) @ axes) / np.sqrt(variances)


def mahalanobis(x):
    centred = x - x.mean(0)
    return np.einsum("ni,ij,nj->n", centred, np.linalg.inv(np.cov(x.T)), centred)


def optical_flow(image):
    gy, gx = np.gradient(image)
    g, change = (
        np.stack([gy, gx], -1).reshape(8, 4, 12, 4, 2),
        (np.roll(image, 1, 1) - image).reshape(8, 4, 12, 4),
    )
    tensor = np.einsum("aybxi,aybxj->abij", g, g)
    return np.linalg.solve(tensor, -np.einsum("aybxi,aybx->abi", g, change)[..., None])


def composite(stack):
    middle = np.nanmedian(stack, axis=0)
    low, high = np.nanpercentile(middle, [2, 98])
    return np.select([middle < low, middle > high], [0.0, 1.0], (middle - low) / (high - low))


def equalised(image):
    counts, edges = np.histogram(image, 16, (0, 1))
    return np.interp(image, edges[1:], np.cumsum(counts) / image.size)


def radial_spectrum(image):
    power = np.abs(np.fft.fftshift(np.fft.fft2(image - image.mean()))) ** 2
    y, x = (np.arange(n, like=image) - n // 2 for n in image.shape)
    rings, totals = np.digitize(np.hypot(y[:, None], x), np.arange(1, 16.5, 2)), np.zeros(9, like=image)
    np.add.at(totals, rings, power)
    return totals


def phase_of_a_signal(x):
    smooth = np.convolve(x[:, 0], np.ones(5) / 5, "same")
    return np.trapezoid(np.unwrap(np.angle(smooth + 1j * np.gradient(smooth))), dx=0.01)


def nearest_neighbours(x):
    distances = ((x[:50, None] - x[None]) ** 2).sum(-1)
    return np.sort(np.argpartition(distances, 4, axis=1)[:, :4], axis=1)


def density(x):
    counts, *_ = np.histogram2d(x[:, 0], x[:, 1], 6, [(-9, 9), (-9, 9)])
    return np.pad(np.delete(counts, 0, 0), 1, "linear_ramp")


@pytest.mark.parametrize(
    ("program", "data"),
    [
        *[
            (f, TABLE)
            for f in (principal_components, mahalanobis, phase_of_a_signal, nearest_neighbours, density)
        ],
        *[(f, IMAGE) for f in (optical_flow, equalised, radial_spectrum)],
        (composite, STACK),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_it_stays_on_the_device(program, data):
    with counting() as rise:
        found = program(clo.asarray(data))
    assert rise["bytes_to_host"] <= 64  # truths and extremes, for errors
    np.testing.assert_allclose(found.get(), program(data), rtol=1e-9, atol=1e-12, strict=True)


def test_a_seeded_simulation_gives_numpys_answer():
    def share_inside(rng):
        points = rng.uniform(-1, 1, (5000, 2))[rng.integers(0, 5000, 5000)]
        return int(np.count_nonzero(np.linalg.norm(points, axis=1) < 1))

    assert share_inside(clo.random.default_rng(3)) == share_inside(np.random.default_rng(3))
