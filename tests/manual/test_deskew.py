"""examples/deskew.py, on the stack that a tilted sheet would see of a ball."""

import runpy

import numpy as np
import tifffile
from PIL import Image

import clarray_ops as clo
from tests.api.support import CHECKOUT


def test_a_ball_is_round_again_after_one_upload_and_one_download(tmp_path, monkeypatch):
    frame, row, column = np.ogrid[:48, :64, :40]
    depth, scan = row / 2, frame * 2 + row * np.sqrt(3) / 2
    stack = 1000 * (np.sqrt((depth - 16) ** 2 + (scan - 75) ** 2 + (column - 20) ** 2) < 10).astype(np.uint16)
    stack[5, 5, 5] = 60_000
    tifffile.imwrite(tmp_path / "stack.tif", stack)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["deskew.py", "stack.tif", "views.png", "--step", "2", "--pixel", "1"])
    before = clo.stats()
    with clo.config_context(backend="opencl"):
        runpy.run_path(str(CHECKOUT / "examples" / "deskew.py"), run_name="__main__")
    moved = {key: count - before[key] for key, count in clo.stats().items()}

    picture = np.asarray(Image.open("views.png"))
    assert moved["bytes_to_host"] == picture.nbytes
    assert 0 <= moved["bytes_to_device"] - stack.nbytes < 1024  # a matrix and weights
    for view, centre in [(picture[:40], (20, 75)), (picture[40:], (16, 75))]:
        distance = np.hypot(*(np.indices(view.shape).T - centre).T)
        assert (view[distance < 8] > 180).all()
        assert (view[distance > 12] < 64).all()
