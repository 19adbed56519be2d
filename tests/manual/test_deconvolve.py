"""examples/deconvolve.py."""

import runpy

import numpy as np
import pytest
from PIL import Image
from skimage import data, restoration

import clarray_ops as clo
from tests.api.support import CHECKOUT, counting

EXAMPLE = runpy.run_path(str(CHECKOUT / "examples" / "deconvolve.py"))
PHOTO = data.camera()[100:196, 200:328]


@pytest.fixture(autouse=True)
def _on_the_device():
    with clo.config_context(backend="opencl"):
        yield


def test_it_finds_the_shift_and_sharpens_with_one_download(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PHOTO).save("photo.png")
    monkeypatch.setattr("sys.argv", ["deconvolve.py", "result.png", "photo.png"])
    with counting() as rise:
        EXAMPLE["main"]()
    picture = np.asarray(Image.open("result.png"))
    before, after = (np.std(half - PHOTO.astype(float)) for half in np.hsplit(picture, 2))
    assert "shift (-7, 12)" in capsys.readouterr().out
    assert after < 0.8 * before
    assert rise["bytes_to_host"] < picture.nbytes + 256


def test_the_deconvolution_is_numpys_and_scikit_images():
    image = PHOTO.astype("f4") / 255 + 0.1
    psf = EXAMPLE["gaussian"](image, 1.0)
    found = EXAMPLE["richardson_lucy"](clo.asarray(image), clo.asarray(psf), 3).get()
    np.testing.assert_allclose(found, EXAMPLE["richardson_lucy"](image, psf, 3), atol=1e-4)
    peer = restoration.richardson_lucy(image, psf[43:54, 59:70], 3, clip=False)
    inside = slice(30, -30), slice(30, -30)  # its borders do not wrap
    np.testing.assert_allclose(found[inside], peer[inside], atol=1e-4)
