"""Stencils and warps take in the formulas before and after them, and keep their bits."""

import numpy as np
import pytest

import clarray_ops as clo
from clarray_ops import ndimage
from tests.api.support import counting
from tests.kernels.checks import assert_same_bits
from tests.kernels.machines import forced

RNG = np.random.default_rng(0)
CROSS = ndimage.generate_binary_structure(2, 1)
STEPS = {
    "weighted": lambda x: ndimage.sobel(x, mode="constant"),
    "two passes": lambda x: ndimage.gaussian_filter(x, 1),
    "box": lambda x: ndimage.uniform_filter(x, 7),
    "chords": lambda x: ndimage.grey_dilation(x, footprint=CROSS),
    "rank": lambda x: ndimage.median_filter(x, 3),
    "bits": lambda x: ndimage.binary_dilation(x > 0.6, iterations=2),
    "warp": lambda x: ndimage.rotate(x, 20, reshape=False, order=1, mode="mirror"),
}


@pytest.mark.parametrize("kind", ["gpu", "cpu"])
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.one_in(2)
def test_formulas_join_on_both_sides(kind, step):
    def pipeline(raw, gain, out):
        clo.add(STEPS[step](raw[1:] * gain) * np.float32(0.5), gain, out=out)

    raw, gain = clo.asarray(RNG.integers(0, 4, (24, 53), "u1")), clo.asarray(RNG.random(53, "f4"))
    outs = [clo.ones((53, 23), "f4").T for _ in range(2)]
    with forced(kind, None):
        pipeline(raw, gain, outs[0])
        scaled = raw[1:] * gain
        with counting() as alone:
            STEPS[step](scaled)
        with counting() as fused:
            clo.fuse(pipeline)(raw, gain, outs[1])
    assert_same_bits(outs[1].get(), outs[0].get())
    assert fused["launches"] == alone["launches"] - (step == "bits")
