"""Each library's own call, behind the keywords of resize. A library is imported when it is first called."""

import importlib
import warnings

import numpy as np


def version(compat):
    module = {"pillow": "PIL", "opencv": "cv2", "tflite": "tensorflow"}.get(name := compat.rstrip("12"), name)
    return importlib.import_module(module).__version__


def resize(a, *, compat, **keywords):
    return globals()[compat](a, **keywords)


def pillow(a, *, layout, method, new_shape=None, scale=None, roi=None):
    from PIL import Image, ImageOps

    # These modes have no alpha, or one that is already multiplied in.
    mode = {(2,): "La", (4,): "CMYK"}.get(a.shape[2:])
    image = Image.frombytes(mode, a.shape[1::-1], a.tobytes()) if mode else Image.fromarray(a)
    if scale:
        return np.asarray(ImageOps.scale(image, scale[0], Image.Resampling[method]))
    box = roi and (roi[1][0], roi[0][0], roi[1][1], roi[0][1])
    return np.asarray(image.resize(new_shape[::-1], Image.Resampling[method], box))


pillow12 = pillow


def opencv(a, *, layout, method, new_shape=None, scale=None):
    import cv2

    fy, fx = scale or (0, 0)
    return cv2.resize(a, new_shape and new_shape[::-1], fx=fx, fy=fy, interpolation=getattr(cv2, method))


def torch(a, *, layout, method, new_shape=None, scale=None, coords=None, antialias=False):
    import torch

    channels = layout.index("C")
    result = torch.nn.functional.interpolate(
        torch.from_numpy(a).movedim(channels, 1), new_shape, scale, method,
        align_corners=coords == "align_corners" or None, antialias=antialias,
    )  # fmt: skip
    return result.movedim(1, channels).numpy()


def tensorflow(a, *, layout, method, new_shape, antialias=False):
    import tensorflow as tf

    return tf.image.resize(a, new_shape, method, antialias=antialias).numpy()


def tensorflow1(a, *, layout, method, new_shape, coords):
    import tensorflow as tf

    flags = {"align_corners": coords == "align_corners"}
    if method != "area":
        flags["half_pixel_centers"] = coords == "half_pixel"
    return getattr(tf.compat.v1.image, f"resize_{method}")(a, new_shape, **flags).numpy()


def tflite(a, *, layout, method, new_shape, coords):
    import tensorflow as tf

    with warnings.catch_warnings(action="ignore"):  # that the interpreter is moving to another package
        interpreter = tf.lite.Interpreter(
            model_content=_one_op_model(a, method, new_shape, coords),
            experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, a)
    interpreter.invoke()
    return interpreter.get_tensor(2)


def _one_op_model(a, method, new_shape, coords):
    import flatbuffers
    from tensorflow.lite.python import schema_py_generated as schema

    def make(kind, **fields):
        made = getattr(schema, kind + "T")()
        vars(made).update(fields)
        return made

    def image(shape):
        unit = make("QuantizationParameters", scale=[1.0], zeroPoint=[0]) if a.dtype.kind != "f" else None
        kind = getattr(schema.TensorType, a.dtype.name.upper())
        return make("Tensor", shape=list(shape), type=kind, quantization=unit)

    options, code = method.title().replace("_", "") + "Options", getattr(schema.BuiltinOperator, method)
    flags = make(options, alignCorners=coords == "align_corners", halfPixelCenters=coords == "half_pixel")
    op = make(
        "Operator", inputs=[0, 1], outputs=[2], builtinOptions=flags,
        builtinOptionsType=getattr(schema.BuiltinOptions, options),
    )  # fmt: skip
    size = make("Tensor", shape=[2], type=schema.TensorType.INT32, buffer=1)
    tensors = [image(a.shape), size, image((len(a), *new_shape, a.shape[3]))]
    model = make(
        "Model", version=3,
        operatorCodes=[make("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, version=3)],
        subgraphs=[make("SubGraph", tensors=tensors, inputs=[0], outputs=[2], operators=[op])],
        buffers=[make("Buffer"), make("Buffer", data=np.array(new_shape, "<i4").view(np.uint8))],
    )  # fmt: skip
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
