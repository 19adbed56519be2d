"""A valid call of everything public, as a line of code over the arrays of `values.py`.

`clo` is the library or its reference. Lines that start with `np` reach the library through NumPy's protocols.
"""

import numpy as np

import clarray_ops as clo
from clarray_ops.ops.universal import Ufunc
from tests.api.functions.twins import lines


def _ufunc(name):
    ufunc = getattr(np, name)
    data = "m" if any(loop.startswith("f") for loop in ufunc.types) else "ints"
    return f"clo.{name}({', '.join([data, 'ints' if name == 'ldexp' else data][: ufunc.nin])})"


UFUNCS = [_ufunc(name) for name in clo.__all__ if isinstance(getattr(clo, name), Ufunc)]

UFUNC_USES = lines("""
    clo.add(m, 2, out=out, where=mask)  clo.multiply(m, v, out)  clo.power(ints, 2, out=out_ints)
    clo.less(ints, 3)  clo.divmod(m, 2, out=(out, m2))  clo.negative(m, dtype='f4', casting='unsafe')
    clo.add(m, m, signature=('f4', 'f4', 'f4'))  clo.add.reduce(m, 1, out=row)
    clo.maximum.reduce(m, initial=0)
    clo.lcm.reduce(ints, 0)  clo.subtract.reduce(m, 1, out=row)  clo.bitwise_or.reduce(ints)
    clo.add.accumulate(m, 1, out=out)  clo.subtract.accumulate(m)  clo.multiply.outer(v, row)
    np.add(m, 2, out=out)  np.add.at(out, pair, 1)  np.add.reduceat(v, [0, 2])
""")

RESAMPLING = lines("""
    clo.resize(image, (2, 3), layout='HWC', out=out_image)  clo.resize(m, scale=(2, 0.5), method='nearest')
    clo.resize(m, (5, 2), method='cubic', antialias=True, mode='constant', roi=((0, 2), (1, 3.5)))
    clo.resize(v, 7, axes=0, method='area')  clo.resize(batch, (3, 3), axes=(1, 2), coords='align_corners')
    clo.resize(stored, (2, 9), layout='NHWC', compat='pillow')  clo.resize(m, scale=2, compat='opencv')
    clo.resize(m, scale=(1.5, 2), compat='torch')  clo.resize(m, (2, 9), compat='tensorflow')
    clo.resize(stored, (2, 9), layout='NHWC', compat='tflite')
    clo.resize_batch([m, square], (2, 3), fit='contain')  clo.resize_batch([m, square], (2, 3), fit='cover')
    clo.resize_batch([m, square], (3, 3), out=out_image)
    clo.gaussian_filter(m, (1, 0.5), mode='constant', out=out)  clo.gaussian_filter(batch, 1, layout='NHWC')
    clo.gaussian_pyramid(m, 2, mode='constant')  clo.gaussian_pyramid(batch, 3, layout='NHWC', step='orb')
""")

BLOCKS = lines("""
    clo.space_to_batch_nd(batch, (2, 2), out=out_batch)  clo.space_to_batch_nd(batch, [1], [(1, 0)])
    clo.space_to_batch_nd(no_pixels, (1, 2), ((0, 0), (0, 0)))  clo.batch_to_space_nd(batch, (2, 2))
    clo.batch_to_space_nd(no_images, (2, 1), ((1, 0), (0, 2)))  clo.batch_to_space_nd(batch, [2], [(1, 0)])
    clo.space_to_depth(batch, 2)  clo.space_to_depth(no_pixels, 2)  clo.depth_to_space(batch, 2)
    clo.required_space_to_batch_paddings((5, 8), (2, 3), ((0, 1), (1, 0)))
""")

_TOTALS = """
    sum prod min max mean var std reduce_sum reduce_prod reduce_min reduce_max reduce_mean reduce_sum_square
    ptp nansum nanprod nanmin nanmax nanmean nanvar nanstd any all
"""
REDUCTIONS = [
    *(f"clo.{name}(m, 1, out=row)" for name in _TOTALS.split()),
    *(f"clo.{name}(m, 1, out=index)" for name in ("argmax", "argmin", "nanargmax", "nanargmin")),
    *(f"clo.{name}(m, 1, out=out)" for name in ("cumsum", "cumprod", "nancumsum", "nancumprod")),
    *lines("""
        clo.sum(ints, (0, 1))  clo.argmax(m)  clo.cumsum(m)  clo.nanvar(m, ddof=1)  clo.count_nonzero(m, 0)
        clo.softmax(m, out=out)  clo.allclose(m, m2)  clo.array_equal(m, m)  clo.bincount(i, v, 5)
        clo.bincount(i)  clo.histogram(m, 3, (0, 9))  clo.histogram(m)
        clo.histogram(m, [1, 2, 5], weights=m2)
        np.trace(m)  np.linalg.norm(m, 1)  np.linalg.norm(v)  np.linalg.vector_norm(m)  np.amin(m)  np.amax(m)
        np.linalg.matrix_norm(m)
        np.cumulative_sum(v, include_initial=True)  np.cumulative_prod(m, axis=1, out=out)
    """),
]

ELEMENTWISE = lines("""
    clo.where(mask, m, 0)  clo.where(mask)  clo.clip(m, 2, 5, out)  clo.clip(ints, min=2)
    clo.round(m, 1, out)
    clo.round(ints, -1)  clo.isclose(m, 2)  clo.nan_to_num(unreal)  clo.real(z)  clo.imag(z)  clo.imag(m)
    clo.astype(m, 'i4')  clo.copy(m)  clo.ascontiguousarray(m)  np.around(m)  np.diff(m, 2, prepend=0)
    np.diff(m)  np.copyto(out, 2)  np.copyto(out, m, where=mask)
""")

CREATION = lines("""
    clo.empty((2, 3), 'f4')  clo.zeros((2, 3), 'f4')  clo.ones(3, 'f4')  clo.full((2, 3), 7, 'f4')
    clo.full(2, 7)
    clo.empty_like(m)  clo.zeros_like(m)  clo.ones_like(m)  clo.full_like(ints, 7)  clo.eye(3, 4, 1, 'f4')
    clo.eye(0, 2, dtype='f4')  clo.arange(1, 7, 2)  clo.arange(5, dtype='f4')
    clo.linspace(0, 1, 5, dtype='f4')
    clo.linspace(v, 9, 3)  clo.asarray(m)  clo.asarray([1, 2], 'f4')  clo.asnumpy(m)  clo.to_pyopencl(m)
    np.zeros(3, like=m)  np.array([1, 2], ndmin=2, like=m)  clo.from_dlpack(m)  np.meshgrid(v, row)
    np.tril(m, 1)  np.triu(m)
""")

SHAPES = lines("""
    clo.reshape(m, (2, -1))  clo.reshape(empty, (0, 2))  clo.ravel(m)  clo.transpose(m, (1, 0))
    clo.moveaxis(m, 0, 1)  clo.swapaxes(m, 0, 1)  clo.flip(m, 0)  clo.rot90(m, 1, (0, 1))  clo.squeeze(one, 0)
    clo.expand_dims(m, (0, 2))  clo.broadcast_to(v, (3, 4))  clo.split(m, 2, 1)  clo.split(m, [1, 2])
    clo.split(empty, 2)  np.array_split(m, 2)  np.hsplit(m, 2)  np.vsplit(m, 3)  np.dsplit(image, 3)
    np.fliplr(m)  np.flipud(m)  np.rollaxis(m, 1)  np.matrix_transpose(m)  np.linalg.matrix_transpose(m)
    np.diagonal(m)  np.lib.stride_tricks.sliding_window_view(m, (2, 2))  np.unstack(m)
    np.broadcast_arrays(m, v)  np.atleast_1d(m)  np.atleast_2d(v)  np.atleast_3d(m, v)
    np.shape(m)  np.ndim(m)  np.size(m)  np.result_type(m, 1)  np.can_cast(m, 'f8')  np.common_type(m, v)
    np.iscomplexobj(m)  np.isrealobj(m)  np.shares_memory(m, m)  np.may_share_memory(m, m)
""")

COPIES = lines("""
    clo.concatenate([m, m2], 0)  clo.concatenate([v, 2], None)  clo.stack([v, v, v], out=out)
    clo.hstack([m, m2])
    clo.vstack([m, v])  np.dstack([m, m2])  np.column_stack([v, v])  np.append(m, v)  clo.tile(m, (2, 1))
    clo.tile(empty, 2)  clo.repeat(m, 2, 0)  clo.repeat(v, [1, 0, 2, 1])  clo.repeat(hollow, [1, 0, 2], 0)
    clo.roll(m, (1, 2), (0, 1))  clo.roll(m, 1)  np.resize(m, (2, 7))  clo.pad(m, 1, constant_values=2)
    clo.pad(m, ((1, 0), (0, 9)), 'reflect', reflect_type='even')  clo.pad(hollow, ((1, 2), (0, 0)), 'wrap')
    clo.pad(v, (1, 2), 'edge')  clo.pad(v, 1, 'mean', stat_length=2)
""")

SELECTION = lines("""
    clo.take(m, i, 1, out)  clo.take(m, [0, 5], mode='wrap')  clo.take(m, 2, mode='clip')
    np.put(out, [0, 5], 2)
    clo.take_along_axis(m, ii, 1)  clo.put_along_axis(out, ii, m, 1)  clo.nonzero(mask)  np.flatnonzero(mask)
    np.argwhere(mask)  np.compress([True, False, True], m, 0)
""")

SORTING = lines("""
    clo.sort(m, 0)  clo.argsort(m, kind='stable')  clo.top_k(m, 2, axis=0)
    clo.searchsorted(ordered, m, 'right')
    clo.median(m, 1, out=row)  clo.quantile(m, 0.25, 1, row)  np.percentile(m, [25, 50], method='lower')
    clo.unique(ii, True, axis=0)  clo.unique(m)  clo.unique_all(ii)  clo.unique_counts(ii)
    clo.unique_inverse(ii)  clo.unique_values(one)  clo.isin(m, [1, 2])
""")

PRODUCTS = lines("""
    clo.matmul(m, v, row)  clo.vecdot(m, v)  clo.dot(m, v)  clo.tensordot(m, m2, ([0], [0]))  np.inner(m, v)
    np.vdot(m, m2)  np.linalg.matmul(m, v)  np.linalg.vecdot(m, m2)  np.linalg.tensordot(m, m2)
""")

QUANTIZED = lines("""
    clo.quantized.Params(0.5, 3)  clo.quantized.quantize(m, Params(0.4, 3))
    clo.quantized.dequantize(stored, Params(0.5, 3))
    clo.quantized.resize(stored, (2, 3), q=Params(1, 3), out_q=Params(0.25, 1), layout='NHWC', cval=1)
    clo.quantized.space_to_batch_nd(stored, (2, 2), ((1, 1), (0, 0)), q=Params(0.5, 3), axes=None, out=None)
    clo.quantized.reduce_sum(stored, 1, q=Params(0.5, 3), out_q=Params(0.25, 9))
    clo.quantized.reduce_prod(stored, 3, q=Params(1, 3), out_q=Params(1, 99))
    clo.quantized.reduce_mean(stored, 1, q=Params(1, 3), out_q=Params(0.25, 9))
""")

METHODS = lines("""
    m.all()  m.any()  m.argpartition(1)  m.argsort()  m.astype('i4')  m.byteswap()
    ii.choose([1, 2, 3])  m.clip(2, 5)  m.compress([True], 0)  z.conj()  z.conjugate(z)  m.copy()
    m.cumprod(1)
    m.cumsum()  m.diagonal()  m.dot(v)  out.fill(2)  m.flatten()  m.get()  m.get_async()  m.getfield('f4')
    m.item(1)  m.item(1, 2)  m.mul_add(2, m2, 3)  m.nonzero()  out.partition(1)
    out.put([1], [2])  m.ravel()  m.repeat(2)  m.reshape(2, 6)  out.resize(2, 6)  m.reverse()
    m.round()  ordered.searchsorted(2)  out.set(np.ones((3, 4), 'f4'))
    out.setfield(1, 'f4')  out.setflags(False)
    out.setitem(0, 2)  out.sort()  one.squeeze()  m.swapaxes(0, 1)  m.take([1])
    m.to_device(queue)  m.tobytes()  m.tolist()  m.trace()  m.transpose(1, 0)  m.view('i4')
    m.with_queue(queue)  m.add_event(event)  m.finish()  m.dumps()  m.dump(io.BytesIO())
""")

ATTRIBUTES = lines("""
    getattr(m, 'T')  getattr(m, 'mT')  getattr(z, 'real')  getattr(z, 'imag')  setattr(out, 'real', 2)
    setattr(z, 'imag', 2)  setattr(out, 'flat', 2)  m.flat.__getitem__(1)  m.flat.__getitem__(slice(1, 5, 2))
    out.flat.__setitem__([1, 2], 2)
""")

INDEXING = lines("""
    operator.getitem(m, (1, slice(0, 3, 2)))  operator.getitem(m, (pair, [0, 1]))  operator.getitem(m, mask)
    operator.getitem(m, (..., i))  operator.setitem(out, (1, slice(0, 3, 2)), 2)
    operator.setitem(out, mask, 2)
    operator.setitem(out, (pair, [0, 1]), [3, 4])  operator.contains(m, 2)
""")

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_BITWISE = ("lshift", "rshift", "and", "or", "xor")
OPERATORS = [
    *(f"operator.{name}(m, 2)" for name in (*_ARITHMETIC, "lt", "le", "gt", "ge", "eq", "ne")),
    *(f"operator.i{name}(out, 2)" for name in _ARITHMETIC),
    *(f"operator.__{name}__(ints, 2)" for name in _BITWISE),
    *(f"operator.i{name}(out_ints, 2)" for name in _BITWISE),
    *lines("""
        operator.neg(m)  operator.pos(m)  operator.abs(m)  operator.invert(ints)  operator.matmul(m, v)
        divmod(m, 2)  m.__rsub__(2)  m.__rpow__(2)  m.__rmul__(2)
    """),
]

SETTINGS = lines("""
    clo.set_config(backend=None, device=None)  clo.config_context(backend='auto', device=queue)
    clo.get_config()
    clo.get_queue()  clo.devices()  clo.stats()  clo.free_memory()  clo.ArraySpec((2, 3), 'f4')
    clo.explain(clo.sum, clo.ArraySpec((2, 3), 'f4'), axis=0)
    clo.explain(clo.resize, clo.ArraySpec((2, 3), 'f4'), (4, 5))
    clo.fuse(operator.neg)  clo.elementwise('x * y', ['x', 'y'], name='product')
""")

FAMILIES = {
    "ufuncs": UFUNCS,
    "ufunc uses": UFUNC_USES,
    "resampling": RESAMPLING,
    "blocks": BLOCKS,
    "reductions": REDUCTIONS,
    "elementwise": ELEMENTWISE,
    "creation": CREATION,
    "shapes": SHAPES,
    "copies": COPIES,
    "selection": SELECTION,
    "sorting": SORTING,
    "products": PRODUCTS,
    "quantized": QUANTIZED,
    "methods": METHODS + ATTRIBUTES,
    "indexing": INDEXING,
    "operators": OPERATORS,
    "settings": SETTINGS,
}
CALLS = [line for family in FAMILIES.values() for line in family]
