"""Valid uses of methods, attributes, indexing and operators, which lead to the functions of the records."""

from tests.api.functions.twins import lines

# The record of `pad` has the modes that only move elements.
MARGINS = lines("""
    clo.pad(v, 1, 'mean', stat_length=2)  clo.pad(v, (1, 2), 'linear_ramp', end_values=(3, 4))
    clo.pad(v, 2, 'symmetric', reflect_type='odd')
""")

UFUNC_METHODS = lines("""
    clo.add.reduce(m, 1, out=row)  clo.maximum.reduce(m, initial=0)  clo.lcm.reduce(ints, 0)
    clo.bitwise_or.reduce(ints)  clo.add.accumulate(m, 1, out=out)  clo.multiply.outer(v, row)
    np.add(m, 2, out=out)  np.add.at(out, pair, 1)  np.add.reduceat(v, [0, 2])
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

# These have no kernel.
FALLBACKS = lines("""
    clo.histogram(v, 'sqrt')  clo.subtract.reduce(m, 1, out=row)  clo.subtract.accumulate(m)
""")

USES = {
    "fallbacks": FALLBACKS,
    "margins": MARGINS,
    "ufunc methods": UFUNC_METHODS,
    "methods": METHODS + ATTRIBUTES,
    "indexing": INDEXING,
    "operators": OPERATORS,
}
