"""The records, by topic."""

import numpy as np

import clarray_ops as clo
from tests.api.support import DTYPES
from tests.records.distances import DISTANCES
from tests.records.flooding import FLOODING
from tests.records.measurements import MEASUREMENTS
from tests.records.ndimage import NDIMAGE
from tests.records.numerics import (
    contractions,
    editing,
    fourier,
    matrices,
    ordering,
    signals,
    updates,
)
from tests.records.objects import OBJECTS
from tests.records.record import Record, each, of_kinds
from tests.records.uses import USES
from tests.records.vision import boxes, colors, crops, warps

REALS, NUMBERS, BYTES = of_kinds("biuf"), of_kinds("iufc"), ("u1",)


def _has_loop(ufunc, dtypes):
    try:
        ufunc.resolve_dtypes((*map(np.dtype, dtypes), *[None] * ufunc.nout))
    except TypeError:
        return False
    return True


def _ufunc(ufunc, more):
    """NumPy's ufunc tells its operands and its dtypes."""
    data = "m" if any(loop.startswith("f") for loop in ufunc.types) else "ints"
    is_ldexp = ufunc is np.ldexp
    call = f"({', '.join([data, 'ints' if is_ldexp else data][: ufunc.nin])})"
    dtypes = [x for x in DTYPES if _has_loop(ufunc, [x, "i4" if is_ldexp else x][: ufunc.nin])]
    return Record(f"clo.{ufunc.__name__}", f"{call}  {more}", dtypes=tuple(dtypes))


_FURTHER_CALLS = {
    np.add: "(m, 2.5, out=out, where=mask)  (m, m, signature=('f4', 'f4', 'f4'))",
    np.multiply: "(m, v, out)  (m, 1.5)",
    np.power: "(ints, 2, out=out_ints)",
    np.less: "(ints, 3)",
    np.divmod: "(m, 2, out=(out, m2))",
    np.negative: "(m, dtype='f4', casting='unsafe')",
}
_NUMPYS = dict.fromkeys(getattr(np, name, None) for name in clo.__all__)
UFUNCS = [
    _ufunc(ufunc, _FURTHER_CALLS.get(ufunc, ""))
    for ufunc in _NUMPYS
    if isinstance(ufunc, np.ufunc) and not ufunc.signature
]

RESAMPLING = [
    Record(
        "clo.resize",
        """
        (image, (2, 3), layout='HWC', out=out_image)  (m, scale=(2, 0.5), method='nearest')
        (m, (5, 2), method='cubic', antialias=True, mode='constant', cval=2.5, roi=((0, 2), (1, 3.5)))
        (v, 7, axes=0, method='area')  (batch, (3, 3), axes=(1, 2), coords='align_corners')
        (stored, (2, 9), layout='NHWC', compat='pillow')  (m, scale=2, compat='opencv')
        (m, scale=(1.5, 2), compat='torch')  (m, (2, 9), compat='tensorflow')
        (stored, (2, 9), layout='NHWC', compat='tflite')
        """,
        dtypes=NUMBERS,
    ),
    Record(
        "clo.resize_batch",
        """
        ([m, square], (3, 3), out=out_image)  ([m, square], (2, 3), fit='contain')
        ([m, square], (2, 3), fit='cover')
        """,
        dtypes=NUMBERS,
    ),
    Record(
        "clo.gaussian_filter",
        "(m, (1, 0.5), mode='constant', out=out)  (batch, 1, layout='NHWC')",
        dtypes=NUMBERS,
    ),
    Record(
        "clo.gaussian_pyramid",
        "(m, 2, mode='constant')  (batch, 3, layout='NHWC', step='orb')",
        dtypes=NUMBERS,
    ),
]

BLOCKS = [
    Record(
        "clo.space_to_batch_nd",
        """
        (batch, (2, 2), out=out_batch)  (batch, [1], [(1, 0)], constant_values=2.5)
        (no_pixels, (1, 2), ((0, 0), (0, 0)))
        """,
    ),
    Record(
        "clo.batch_to_space_nd",
        "(batch, (2, 2))  (no_images, (2, 1), ((1, 0), (0, 2)))  (batch, [2], [(1, 0)])",
    ),
    Record("clo.space_to_depth", "(batch, 2)  (no_pixels, 2)"),
    Record("clo.depth_to_space", "(batch, 2)  (batch, 2, order='CRD')"),
    Record("clo.required_space_to_batch_paddings", "((5, 8), (2, 3), ((0, 1), (1, 0)))", is_operation=False),
]

_ALONG_ROWS = "(m, 1, out=row)"
REDUCTIONS = [
    Record("clo.reduce_sum", f"{_ALONG_ROWS}  (ints, (0, 1))  (m, 0, initial=2.5)"),
    *each("clo.reduce_prod clo.reduce_min clo.reduce_max clo.reduce_mean clo.reduce_sum_square", _ALONG_ROWS),
    *each("clo.var clo.std clo.nansum clo.nanprod clo.nanmin clo.nanmax clo.nanstd clo.any", _ALONG_ROWS),
    *each("clo.all clo.nanmean", f"{_ALONG_ROWS}  (m, where=mask)"),
    Record("clo.nanvar", f"{_ALONG_ROWS}  (m, ddof=1)"),
    Record("clo.ptp", _ALONG_ROWS, dtypes=NUMBERS),
    Record("clo.argmax", "(m, 1, out=index)  (m)"),
    *each("clo.argmin clo.nanargmax clo.nanargmin", "(m, 1, out=index)"),
    Record("clo.cumsum", "(m, 1, out=out)  (m)"),
    *each("clo.cumprod clo.nancumsum clo.nancumprod", "(m, 1, out=out)"),
    Record("np.cumulative_sum", "(v, include_initial=True)"),
    Record("np.cumulative_prod", "(m, axis=1, out=out)"),
    Record("clo.count_nonzero", "(m, 0)"),
    Record("clo.softmax", "(m, out=out)", dtypes=REALS),
    *each("clo.allclose clo.array_equal", "(m, m2)  (m, m)"),
    Record("clo.bincount", by_values="(i)  (i, v, 5)", dtypes=of_kinds("biu")),
    Record(
        "clo.histogram",
        "(m, 3, (0, 9))  (m, [1, 2, 5], weights=m2)",
        by_values="(m)",
        without_kernel=of_kinds("c"),
    ),
    Record("np.linalg.norm", "(m, 1)  (v)  (m, axis=0)"),
    *each("np.trace np.linalg.vector_norm np.linalg.matrix_norm", "(m)"),
]

ELEMENTWISE = [
    Record("clo.where", "(mask, m, 0)", by_values="(mask)"),
    Record("clo.clip", "(m, 2, 5, out=out)  (m, 1.5, 4.5)  (ints, min=2)"),
    Record("clo.round", "(m, 1, out=out)  (ints, -1)", dtypes=NUMBERS),
    Record("clo.isclose", "(m, 2)"),
    Record("clo.nan_to_num", "(m)  (unreal, nan=2.5)"),
    *each("clo.real clo.imag", "(m)  (z)"),
    Record("clo.astype", "(m, 'i4')"),
    *each("clo.copy clo.ascontiguousarray", "(m)"),
    Record("np.diff", "(m)  (m, 2, prepend=0)"),
    Record("np.copyto", "(out, m, where=mask)  (out, 2.5)"),
]

CREATION = [
    *each("clo.empty clo.zeros", "((2, 3), 'f4')"),
    Record("clo.ones", "(3, 'f4')"),
    Record("clo.full", "((2, 3), 7.5, 'f4')  (2, 7)"),
    *each("clo.empty_like clo.zeros_like clo.ones_like np.triu", "(m)"),
    Record("clo.full_like", "(ints, 7)  (m, v)"),
    Record("clo.eye", "(3, 4, 1, 'f4')  (0, 2, dtype='f4')"),
    Record("clo.arange", "(1, 7, 2)  (0.5, 5, dtype='f4')"),
    Record("clo.linspace", "(0, 1.5, 5, dtype='f4')  ([1, 2], 9, 3)"),
    Record("np.meshgrid", "(v, row)"),
    Record("np.tril", "(m, 1)"),
]

CONVERSIONS = [
    Record("clo.array", "(m)  ([1, 2], 'f4', ndmin=2)", is_operation=False),
    Record("clo.asarray", "(m)  ([1, 2], 'f4')", is_operation=False),
    *each("clo.asnumpy clo.to_pyopencl clo.from_dlpack", "(m)", is_operation=False),
    Record("np.zeros", "(3, like=m)", is_operation=False),
    Record("np.array", "([1, 2], ndmin=2, like=m)", is_operation=False),
    *each(
        "np.asarray np.asanyarray np.ascontiguousarray np.asfortranarray",
        "([1, 2], like=m)",
        is_operation=False,
    ),
]

SHAPES = [
    Record("clo.reshape", "(m, (2, -1))  (empty, (0, 2))"),
    Record("clo.transpose", "(m, (1, 0))  (image)"),
    *each("clo.moveaxis clo.swapaxes", "(image, 0, -1)"),
    Record("clo.flip", "(m, 0)  (image)"),
    Record("clo.rot90", "(m, 1, (0, 1))  (image, 3)"),
    Record("clo.squeeze", "(one, 0)"),
    Record("clo.expand_dims", "(m, (0, -1))"),
    Record("clo.broadcast_to", "(v, (3, 4))"),
    Record("clo.split", "(m, 2, 1)  (m, [1, 9])  (empty, 2)"),
    *each("np.array_split np.hsplit", "(m, 2)"),
    *each("np.vsplit np.dsplit", "(image, [1])"),
    *each("clo.ravel np.fliplr np.flipud np.matrix_transpose np.linalg.matrix_transpose np.unstack", "(m)"),
    *each("np.rollaxis np.diagonal", "(m, 1)"),
    Record("np.lib.stride_tricks.sliding_window_view", "(m, (2, 2))"),
    *each("np.broadcast_arrays np.atleast_3d", "(m, v)"),
    *each("np.atleast_1d np.atleast_2d", "(v)"),
]

QUESTIONS = [
    *each("np.shape np.ndim np.size np.iscomplexobj np.isrealobj", "(m)", is_operation=False),
    Record("np.result_type", "(m, 1)", is_operation=False),
    Record("np.can_cast", "(m, 'f8')", is_operation=False),
    Record("np.common_type", "(m, v)", is_operation=False),
    *each("np.shares_memory np.may_share_memory", "(m, m)", is_operation=False),
]

COPIES = [
    Record("clo.concatenate", "([m, m2], 0)  ([m, m], -1)  ([v, 2], None)"),
    Record("clo.stack", "([v, v, v], out=out)  ([m, m2], 1)"),
    *each("clo.hstack np.dstack", "([m, m2])"),
    Record("clo.vstack", "([m, v])"),
    Record("np.column_stack", "([v, i])"),
    Record("np.append", "(m, v)"),
    Record("clo.tile", "(m, (2, 1, 2))  (empty, 2)"),
    Record("clo.repeat", "(m, 2, 0)  (v, [1, 0, 2, 1])  (hollow, [1, 0, 2], 0)", by_values="(m, i, 1)"),
    Record("clo.roll", "(m, (1, -7), (0, -1))  (m, 5)"),
    Record("np.resize", "(m, (2, 7))"),
    Record(
        "clo.pad",
        """
        (m, (1, 2), constant_values=(7, 8))  (m, 1, constant_values=2.5)  (v, (1, 2), 'edge')
        (m, ((1, 0), (0, 9)), 'reflect', reflect_type='even')  (hollow, ((1, 2), (0, 0)), 'wrap')
        """,
    ),
]

SELECTION = [
    Record("clo.take", "(m, i, 1, out=out)  (m, [0, 5], mode='wrap')  (m, 2, mode='clip')"),
    Record("np.put", "(out, [0, 5], 2)  (out, i, v, 'clip')"),
    Record("clo.take_along_axis", "(m, ii, 1)"),
    Record("clo.put_along_axis", "(out, orders, m, 1)"),
    *each("clo.nonzero np.flatnonzero np.argwhere", by_values="(mask)"),
    Record("np.compress", "([True, False, True], m, 0)", by_values="(i, m, 1)"),
]

SORTING = [
    Record("clo.sort", "(m, 0)"),
    Record("clo.argsort", "(m, kind='stable')"),
    Record("clo.top_k", "(m, 2, axis=0)"),
    Record("clo.searchsorted", "(ordered, m, 'right')"),
    Record("clo.median", _ALONG_ROWS),
    Record("clo.quantile", "(m, 0.25, 1, out=row)", dtypes=of_kinds("iuf")),
    Record("np.percentile", "(m, [25, 50.0], method='lower')", dtypes=REALS),
    Record("clo.unique", by_values="(m)  (ii, True, axis=0)"),
    *each("clo.unique_all clo.unique_counts clo.unique_inverse clo.unique_values", by_values="(ii)"),
    Record("clo.isin", "(m, [1, 2])"),
]

PRODUCTS = [
    Record("clo.matmul", "(m, v, out=row)  (square, m)"),
    *each("clo.vecdot clo.dot np.inner", "(m, v)"),
    Record("clo.tensordot", "(m, m2, ([0], [0]))"),
    Record("np.vdot", "(m, m2)"),
]

_QUANTIZED = {
    "dequantize": "(stored, Params(0.5, 3))",
    "resize": "(stored, (2, 3), q=Params(1, 3), out_q=Params(0.25, 1), layout='NHWC', cval=1)",
    "space_to_batch_nd": "(stored, (2, 2), ((1, 1), (0, 0)), q=Params(0.5, 3), axes=None, out=None)",
    "reduce_sum": "(stored, 1, q=Params(0.5, 3), out_q=Params(0.25, 9))",
    "reduce_prod": "(stored, 3, q=Params(1, 3), out_q=Params(1, 99))",
    "reduce_mean": "(stored, 1, q=Params(1, 3), out_q=Params(0.25, 9))",
}
QUANTIZED = [
    Record("clo.quantized.Params", "(0.5, 3)", is_operation=False),
    Record("clo.quantized.quantize", "(m, Params(0.4, 3))", dtypes=REALS),
    *(Record(f"clo.quantized.{name}", calls, dtypes=BYTES) for name, calls in _QUANTIZED.items()),
]

_SETTINGS = {
    "set_config": "(backend=None, device=None)",
    "config_context": "(backend='auto', device=queue)",
    **dict.fromkeys(["get_config", "get_queue", "devices", "stats", "free_memory"], "()"),
    "ArraySpec": "((2, 3), 'f4')",
    "explain": """
        (clo.sum, clo.ArraySpec((2, 3), 'f4'), axis=0)  (clo.resize, clo.ArraySpec((2, 3), 'f4'), (4, 5))
    """,
    "fuse": "(operator.neg)",
    "elementwise": "('x * y', ['x', 'y'], name='product')",
}
SETTINGS = [Record(f"clo.{name}", calls, is_operation=False) for name, calls in _SETTINGS.items()]

TOPICS = {
    "ufuncs": UFUNCS, "resampling": RESAMPLING, "blocks": BLOCKS, "reductions": REDUCTIONS,
    "elementwise": ELEMENTWISE, "creation": CREATION, "conversions": CONVERSIONS, "shapes": SHAPES,
    "questions": QUESTIONS, "copies": COPIES, "selection": SELECTION, "sorting": SORTING,
    "products": PRODUCTS, "quantized": QUANTIZED, "settings": SETTINGS, "ndimage": NDIMAGE,
    "objects": OBJECTS, "flooding": FLOODING, "measurements": MEASUREMENTS, "distances": DISTANCES,
    "crops": crops.RECORDS, "warps": warps.RECORDS, "colors": colors.RECORDS, "boxes": boxes.RECORDS,
    "contractions": contractions.RECORDS,
    "editing": editing.RECORDS,
    "fourier": fourier.RECORDS,
    "matrices": matrices.RECORDS,
    "ordering": ordering.RECORDS,
    "signals": signals.RECORDS,
    "updates": updates.RECORDS,
}  # fmt: skip
RECORDS = [record for topic in TOPICS.values() for record in topic]
OPERATIONS = [record for record in RECORDS if record.is_operation]

# Every valid call, as a line of code.
FAMILIES = {name: [x.line for one in topic for x in one.samples] for name, topic in TOPICS.items()} | USES
CALLS = [line for family in FAMILIES.values() for line in family]
