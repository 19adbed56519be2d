"""Prints the figures of libraries.md: how far the default device's results lie from each library's.

Run it as `python -m docs.measure_libraries NAME...` where those libraries are installed. A name is one of
`compat`'s, or scipy, skimage, jax or onnxruntime.
"""

import importlib
import itertools
import sys

import numpy as np

import clarray_ops as clo
from tests.compat import libraries
from tests.compat.promises import calls, noise, promises_of

CALLS = 300  # for each method, dtype and setting


def resize(a, new_shape=None, **keywords):
    return clo.resize(clo.asarray(a), new_shape, **keywords).get()


def compat_pairs(name):
    """A label, the library's result and ours."""
    for promise in promises_of(name):
        method = "nearest" if "nearest" in promise.method.lower() else promise.method
        for a, keywords in calls(promise, CALLS):
            yield f"{promise.dtype} {method}", libraries.resize(a, **keywords), resize(a, **keywords)


def images():
    for shape, new_shape in np.random.RandomState(0).randint(2, 130, (CALLS // 3, 2, 2)).tolist():
        yield noise(shape, np.float32), tuple(new_shape)


def scipy_pairs():
    from scipy import ndimage

    modes = {
        "nearest": "nearest", "mirror": "mirror", "reflect": "symmetric", "grid-wrap": "wrap",
        "grid-constant": "constant",
    }  # fmt: skip
    for (a, shape), grid, order in itertools.product(images(), (False, True), (0, 1)):
        method, coords = ("nearest", "linear")[order], "half_pixel" if grid else "align_corners"
        for theirs, mode in modes.items():
            expected = ndimage.zoom(a, np.divide(shape, a.shape), order=order, mode=theirs, grid_mode=grid)
            yield method, expected, resize(a, shape, method=method, coords=coords, mode=mode)


def skimage_pairs():
    from skimage import transform

    for a, shape in images():
        blurred = clo.gaussian_filter(
            clo.asarray(a), np.maximum(np.divide(a.shape, shape) - 1, 0) / 2, mode="mirror"
        )
        yield "linear", transform.resize(a, shape, anti_aliasing=False), resize(a, shape, mode="mirror")
        yield "anti_aliasing", transform.resize(a, shape), resize(blurred, shape, mode="mirror")
        yield (
            "nearest",
            transform.resize(a, shape, 0, anti_aliasing=False),
            resize(a, shape, method="nearest"),
        )


def jax_pairs():
    import jax

    for a, shape in itertools.islice(images(), 20):  # it compiles for each shape
        for method, antialias in itertools.product(
            ("nearest", "linear", "cubic", "lanczos3", "lanczos5"), (False, True)
        ):
            expected = np.asarray(jax.image.resize(a, shape, method, antialias))
            yield method, expected, resize(a, shape, method=method, antialias=antialias, mode="renormalize")


def onnxruntime_pairs():
    import onnxruntime
    from onnx import TensorProto, helper

    def run(a, shape, **attributes):
        node = helper.make_node("Resize", ["x", "", "", "sizes"], ["y"], **attributes)
        x, y = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy")
        sizes = helper.make_tensor("sizes", TensorProto.INT64, [4], [1, 1, *shape])
        graph = helper.make_graph([node], "resize", x, y, [sizes])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
        return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": a[None, None]})[0][
            0, 0
        ]

    settings = [("half_pixel", 0), ("half_pixel", 1), ("asymmetric", 0), ("align_corners", 0)]
    for (a, shape), (coords, antialias), method, exclude in itertools.product(
        images(), settings, ("nearest", "linear", "cubic"), (0, 1)
    ):
        if not (antialias and method == "nearest") and (method == "cubic" or exclude <= antialias):
            expected = run(
                a, shape, mode=method, coordinate_transformation_mode=coords, antialias=antialias,
                exclude_outside=exclude,
            )  # fmt: skip
            yield method, expected, resize(
                a, shape, method=method, coords=coords, antialias=antialias, cubic_a=-0.75,
                nearest="half_down", mode="renormalize" if exclude else "edge",
            )  # fmt: skip


def report(name):
    plain = globals().get(f"{name}_pairs")
    print(name, importlib.import_module(name).__version__ if plain else libraries.version(name))
    found = {}
    for label, expected, result in plain() if plain else compat_pairs(name):
        difference = abs(result.astype(float) - expected)
        found.setdefault(label, []).append((difference.max(), np.count_nonzero(difference), difference.size))
    for label, rows in found.items():
        largest, unequal, sizes = np.transpose(rows)
        print(
            f"  {label:28}{len(rows):6} calls, {np.count_nonzero(largest):5} unequal; "
            f"largest difference {largest.max():.2g}, in {unequal.sum() / sizes.sum():.2%} of values"
        )


if __name__ == "__main__":
    clo.set_config(backend="opencl")
    for name in sys.argv[1:]:
        report(name)
