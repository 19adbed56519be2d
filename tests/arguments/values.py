"""What may take the place of an argument."""

import numpy as np

from tests.api.functions.twins import lines
from tests.records import arrays
from tests.records.arrays import numbers

ODD = {
    "scalar": np.array(2, "f4"),
    "whole": np.array(1),
    "truth": np.array(True),
    "no_ints": np.empty(0, "i8"),
    "vast": np.empty((0, 2**50), "f4"),
    "vast_images": np.empty((0, 2**50, 2, 4), "u1"),
    "tall": np.empty((2**50, 0), "f4"),
    "deep": numbers((3, *[1] * 62, 4)),
    "extremes": np.array([2**63 - 1, -(2**63), -1, 2**56 + 2**31]),
    "unsigned": np.array([2**64 - 1, 2**63, 0, 1], "u8"),
    "flags": numbers((3, 4)) > 2,
    "spread": (numbers(4), lambda a: np.broadcast_to(a, (3, 4))),
}
SAMPLES = arrays.ARRAYS | ODD

# As a length, each is either small or more than any address space holds, and so is the quotient of any two.
# Cut to 32 bits, the large ones become 0, 1, -1 or the lowest integer.
NUMBERS = lines("""
    0  1  -1  2  -7  33  2**56+1  -2**56-1  2**56+2**31  2**62  2**63-1  2**63  -2**63  2**64  10**40
    -10**40  10**400  True  False  0.0  -0.0  0.5  2.0  -1.5  1e17  1e39  1e308  -1e308  5e-324  nan
    inf  -inf  1j  complex(nan,inf)  np.int8(-128)  np.uint64(2**64-1)  np.int64(2**62)  np.float32(nan)
    np.float16(2)  np.True_  np.longdouble(2)  Fraction(1,2)
""")
TEXTS = [
    *lines(r"""''  'x'  '2'  'C'  'unsafe'  'NHWC'  'wrap'  '\0'  '\ud800'  b'x'"""),
    "'0); } #error //'",
]
SEQUENCES = lines("""
    ()  []  [[]]  (0,)  (0,0)  (-1,-1)  [1,2]  (1,0)  (1,2,3)  [[1,2],[3,4]]  [[1,2],[3]]  [1,[2]]  (None,)
    (1,None)  (0.5,nan)  ('a','b')  (2**56,2**56)  (0,2**56)  (0,2**62)  (2**63,0)  [10**40]  (1,)*65
    range(2)  range(2**50)  range(10**40)  nested(65)  nested(5000)  endless()  {0:1}  {'a':1}  {1,2}
    iter([1,2])  slice(None)  slice(0,1,0)  [m,m]  [m,v]  [m,None]  (out,)  (out,out)
""")
DTYPES = lines("""
    bool  'u1'  complex  '>f4'  object  str  'M8[s]'  np.longdouble  'f4,f4'  '(2,)f4'  'f4,('  np.floating
""")
HOST_ARRAYS = lines("""
    np.array(2)  np.array([])  np.ones((3,4),'f4')  np.ones((3,4),'>f4')  np.ones((2,2),int)  np.array(['a'])
    np.array([1,None])  np.ma.array([1,2],mask=[0,1])  np.broadcast_to(np.float32(1),(3,4))
    np.broadcast_to(1,2**50)[:0]  np.ones((0,2**50),int)  np.ones((2**50,0),int)
""")
OTHERS = lines("None  ...  thing  len")
ARRAYS = [*ODD, *lines("empty  hollow  no_images  no_pixels  pair  unreal  z  m  v  ints  batch")]
KINDS = [NUMBERS, TEXTS, SEQUENCES, DTYPES, HOST_ARRAYS, OTHERS, ARRAYS]


def nested(depth):
    found = 1
    for _ in range(depth):
        found = [found]
    return found


def endless():
    found = []
    found.append(found)
    return found
