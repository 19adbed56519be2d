import numpy as np

import clarray_ops as clo
from tests.api.support import counting_as_planned
from tests.kernels.checks import assert_same_bits

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def noise(*shape, dtype="f4", seed=0):
    """On the device."""
    rng = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "fc":
        return clo.asarray(rng.normal(size=shape).astype(dtype))
    return clo.asarray(rng.integers(0, 256, shape).astype(dtype))


def counted(counter, function, *args, **keywords):
    with counting_as_planned() as rise:
        result = function(*args, **keywords)
    return rise[counter], result


def _with_one_nan(x):
    """IEEE 754 leaves the sign and the payload of a NaN to the compiler."""
    return np.where(np.isnan(x), x.dtype.type(np.nan), x) if x.dtype.kind == "f" else x


def assert_same_array(found, expected):
    assert type(found) is type(expected)
    assert_same_bits(*(_with_one_nan(clo.asnumpy(x)) for x in (found, expected)))
    moving = [k for k, n in enumerate(found.shape) if n > 1 and found.size]
    assert [found.strides[k] for k in moving] == [expected.strides[k] for k in moving]


def assert_fuses(function, *args, launches=None, **keywords):
    """The traced call and a repeated one give the bits of the plain function, in that many launches."""
    fused, expected = clo.fuse(function), function(*args, **keywords)
    for _ in range(2):
        count, found = counted("launches", fused, *args, **keywords)
        assert launches is None or count == launches
        pairs = zip(found, expected, strict=True) if isinstance(expected, tuple) else [(found, expected)]
        for one, other in pairs:
            assert_same_array(one, other)
    if launches is not None:
        assert len(clo.explain(fused, *args, **keywords).launches) == launches
    return fused


def preprocess(frames, mean, std, size=(14, 18)):
    x = clo.resize(frames, size, layout="NHWC", antialias=True, dtype=np.float32)
    return clo.ascontiguousarray(((x / 255 - mean) / std).transpose(0, 3, 1, 2), dtype=np.float16)


def labels(logits, scale=8):
    return clo.argmax(clo.resize(logits, scale=scale, layout="NCHW"), axis=1)
