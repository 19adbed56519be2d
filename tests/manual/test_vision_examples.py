"""examples/augment.py and examples/detect.py, on scikit-image's photographs."""

import importlib.util
import re
import runpy

import numpy as np
import scipy.ndimage
import skimage.data
import skimage.filters
import skimage.segmentation
from PIL import Image

import clarray_ops as clo
from tests.api.support import CHECKOUT, counting


def example(name, monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
    return runpy.run_path(str(CHECKOUT / "examples" / name))


def test_a_model_learns_from_augmented_batches_that_build_nothing_after_the_first(
    tmp_path, monkeypatch, capsys
):
    paths = [tmp_path / f"{name}.bmp" for name in ("astronaut", "coffee", "rocket")]
    for path in paths:
        Image.fromarray(getattr(skimage.data, path.stem)()).save(path)
    consumer = [] if importlib.util.find_spec("torch") else ["--numpy"]
    names = example(
        "augment.py", monkeypatch, *paths, "--steps", 25, "--picture", tmp_path / "b.png", *consumer
    )
    with clo.config_context(backend="opencl"), counting() as counts:
        names["main"]()

    right, builds = np.array(re.findall(r"(\d+)% right, (\d+)", capsys.readouterr().out), int).T
    assert right[-10:].mean() > 90
    assert builds[0] == builds[-1]
    assert counts["bytes_to_host"] == 25 * 32 * 3 * 96 * 96 * 2
    assert counts["launches"] <= 2 + 26 * 4  # crops, weights, blurs, and warps with all the rest
    assert np.shape(Image.open(tmp_path / "b.png")) == (4 * 96, 8 * 96, 3)


def coins():
    """The labels of the photograph, by scikit-image's watershed."""
    photo = skimage.data.coins()
    basins = skimage.segmentation.watershed(skimage.filters.sobel(photo), (photo < 30) + 2 * (photo > 150))
    return scipy.ndimage.label(
        scipy.ndimage.binary_opening(scipy.ndimage.binary_fill_holes(basins == 2), iterations=4)
    )[0]


def test_each_coin_gets_a_box_and_a_mask_without_leaving_the_device(tmp_path, monkeypatch, capsys):
    def upright(x):
        return np.rot90(x).repeat(2, 0).repeat(2, 1)

    photo, labels = np.dstack([skimage.data.coins()] * 3), coins()
    Image.fromarray(photo).save(tmp_path / "coins.png")
    names = example("detect.py", monkeypatch, tmp_path / "coins.png", "--into", tmp_path)
    photos = [clo.asarray(x) for x in (photo, upright(photo), 0 * photo[:99])]
    with clo.config_context(backend="opencl"), counting() as counts:
        *found, nothing = names["detect"](photos)
    assert counts["bytes_to_host"] < 200  # counts, and the checks of indices
    assert [x.shape for x in nothing] == [(0, 4), (0, 99, 384)]

    for (boxes, masks), truth in zip(found, (labels, upright(labels)), strict=True):
        x, y = boxes.get().reshape(-1, 2, 2).mean(1).astype(int).T
        assert sorted(truth[y, x]) == list(range(1, 25))
        own = truth == truth[y, x, None, None]
        assert ((masks.get() & own).sum((1, 2)) / (masks.get() | own).sum((1, 2))).min() > 0.8

    names["main"]()
    assert capsys.readouterr().out.endswith(": 24 objects\n")
    assert np.shape(Image.open(tmp_path / "coins-found.png")) == photo.shape
