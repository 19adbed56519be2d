"""Matplotlib draws a device array as it draws the ndarray. Warnings are errors here."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import clarray_ops as clo
from tests.api.support import images

plt = pytest.importorskip("matplotlib.pyplot")

PHOTO = images((6, 8, 3), np.uint8)
PICTURES = {
    "colour": (PHOTO, lambda a: a),
    "a flipped channel": (PHOTO, lambda a: a[::-1, :, 1]),
    "channels first": (images((3, 6, 8)) / 99, lambda a: a.transpose(1, 2, 0)),
    "bool": (PHOTO[..., 0] > 50, np.transpose),
    "float16 with NaN": (np.where(PHOTO[..., 0] > 80, np.nan, PHOTO[..., 1]).astype("f2"), lambda a: a),
}


def drawn(draw, *args):
    plt.switch_backend("agg")
    figure = plt.figure(figsize=(1, 1))
    try:
        with clo.config_context(backend="auto"):
            draw(*args)
            plt.axis("off")
            figure.canvas.draw()
        return np.array(figure.canvas.buffer_rgba())
    finally:
        plt.close(figure)


@pytest.mark.parametrize("name", PICTURES)
def test_imshow(name):
    a, pick = PICTURES[name]
    assert_array_equal(drawn(plt.imshow, pick(clo.asarray(a))), drawn(plt.imshow, pick(a)))


@pytest.mark.parametrize(("name", "shape"), [("plot", (6, 2)), ("hist", 48), ("contour", (6, 8))])
def test_other_plots(name, shape):
    a, draw = images(shape), getattr(plt, name)
    assert_array_equal(drawn(draw, clo.asarray(a)), drawn(draw, a))


def test_the_opencl_backend_forbids_the_download():
    with pytest.raises(clo.UnsupportedError, match=r"\.get\(\)"):
        plt.Figure().subplots().imshow(clo.asarray(PHOTO))
