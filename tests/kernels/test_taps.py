"""The weights that the device works out, against the reference's."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clarray_ops as clo
from clarray_ops.arguments.methods import COORDS, METHODS, MODES, NEAREST
from clarray_ops.arguments.resampling import Resampling, Sampling, Stage
from clarray_ops.dispatch.bind import bind
from clarray_ops.primitives.resample import Resample, taps
from clarray_ops.primitives.resample.filters import Footprints
from clarray_ops.primitives.resample.sized import planner_for
from clarray_ops.primitives.resample.sized_kernels import PARAMS
from clarray_ops.reference.weights import settled, windows
from clarray_ops.testing.drawing.resizes import regions
from tests.kernels import operands
from tests.kernels.checks import check
from tests.kernels.machines import DESKTOP, forced
from tests.kernels.strategies import lengths, views

FLOAT32 = np.dtype(np.float32)


@st.composite
def samplings(draw):
    n, m = (draw(st.integers(1, 8) | st.integers(1, 200)) for _ in range(2))
    method = draw(st.sampled_from([*sorted(set(METHODS.values())), "binomial", "blur", "spline2", "spline5"]))
    coords = "half_pixel" if method in ("area", "adaptive") else draw(st.sampled_from(COORDS))
    (region,) = draw(regions([n], overhang=True)) or [None]
    return Sampling(
        0, n, m, method, coords, draw(st.booleans()), draw(st.sampled_from(MODES)),
        draw(st.sampled_from(NEAREST)), 2.5 if method == "blur" else draw(st.sampled_from([-0.5, -0.75])), 9,
        region=region and tuple(round(edge * 2**60) / 2**60 for edge in region),
        kept=draw(st.none() | st.just(range(draw(st.integers(0, m - 1)), m))),
    )  # fmt: skip


def on_device(sampling, data, cval):
    shape = (len(sampling.outputs), data.shape[1])
    stages, border = (Stage((sampling,), FLOAT32),), np.complex128(cval).tobytes()
    with forced("cpu", "general"):
        return bind(Resample(Resampling("resize", shape, FLOAT32, stages, cval=border)), data).get()


@settings(max_examples=settings().max_examples * 3)
@given(samplings(), st.booleans())
def test_a_table_holds_the_references_weights(sampling, flipped):
    """An identity matrix is resampled to the weights, and zeros to the share of the constant."""
    inputs, weights = settled(sampling)
    expected = np.zeros((len(inputs), sampling.n + 1))
    np.add.at(expected, (np.arange(len(inputs))[:, None], inputs), weights)
    unit = np.eye(sampling.n, dtype=FLOAT32)
    unit = clo.asarray(unit[::-1].copy())[::-1] if flipped else clo.asarray(unit)
    found = np.column_stack([on_device(sampling, unit, 0), on_device(sampling, unit[:, :1] * 0, 1)])
    # A weight and the total are each a few roundings off, of a size that negative weights make larger.
    gain = abs(expected).sum(axis=1, keepdims=True)
    assert (abs(found - expected) <= 8 * np.finfo(FLOAT32).eps * gain**2).all()


@settings(max_examples=settings().max_examples * 5)
@given(samplings())
def test_the_host_knows_each_outputs_inputs(sampling):
    found, (firsts, weights) = Footprints.of(sampling), windows(sampling)
    np.testing.assert_array_equal(found.firsts(), firsts)
    assert not weights[:, found.width :].any()


def test_a_long_signal_keeps_each_row_of_weights_once():
    blur = Sampling(0, 10**6, 10**6, "blur", mode="symmetric", parameter=25, radius=100)
    assert taps.tap_table(blur, FLOAT32, 2**16).weights.shape == (201, 201)
    sound = Sampling(0, 441_000, 160_000, "lanczos3", antialias=True)
    assert len(taps.tap_table(sound, FLOAT32, 2**16).weights) < 170


@pytest.mark.one_in(2)
@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "c8"])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 6)
@given(data=st.data())
def test_without_a_table(kind, dtype, data):
    shape = (data.draw(st.sampled_from([1, 6])), data.draw(lengths(1, 400)))
    size = (data.draw(st.sampled_from([shape[0], 4])), data.draw(lengths(1, 400)))
    keywords = {"roi": data.draw(regions(shape, overhang=True)), **data.draw(operands.samplings())}
    with forced(kind, "apply"):
        check(data, "resize", data.draw(views(shape, dtype)), size, variant="apply", axes=(0, 1), **keywords)


@pytest.mark.one_in(2)
@pytest.mark.parametrize(("n", "m"), [(3000, 4500), (9000, 3000), (3000, 3001)])
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
@settings(max_examples=settings().max_examples // 12)
@given(data=st.data())
def test_a_long_axis_is_cut_into_blocks_or_has_no_table(kind, n, m, data):
    keywords = {**data.draw(operands.samplings()), "coords": "half_pixel"}
    with forced(kind, None):
        plan = check(data, "resize", data.draw(views((n,), "f4")), m, **keywords)
    assert ("apply" in [launch.variant for launch in plan.launches]) == (m == 3001)
    assert max(getattr(table, "size", 0) for launch in plan.launches for table in launch.tables) < n


def test_weights_that_cancel_only_in_floats_still_count():
    """Output 1 lies 2^-55 before input 1, so input 0 has a weight."""
    a = np.array([np.inf, 1, 2, 3], FLOAT32)
    keywords = {"roi": (-(2.0**-54), 2), "coords": "asymmetric"}
    for function, x in (clo.resize, clo.asarray(a)), (clo.reference.resize, a):
        assert clo.asnumpy(function(x, 2, **keywords)).tolist() == [np.inf, np.inf]


@settings(max_examples=settings().max_examples * 10)
@given(samplings().filter(lambda one: one.method not in ("binomial", "blur")))
def test_the_short_way_to_the_number_of_taps_agrees(sampling):
    sampling = sampling._replace(kept=None, radius=0)
    request = Resampling("resize", (sampling.m,), FLOAT32, (Stage((sampling,), FLOAT32),))
    if sized := planner_for(DESKTOP, request, FLOAT32).plan([sampling], (sampling.n,), (4,), (4,)):
        assert sized[-1][PARAMS.index("x_width")] == Footprints.of(sampling).width
