"""The calls for which the reference cannot say what is right. test_extremes.py has the answers to some."""

import re

_HUGE = r"(2\*\*\d\d|10\*\*|1e\d\d|extremes|unsigned|vast|tall)"
_COMPLEX = r"(1j|complex|\bz\b)"
_NO_ITEMS = r"np\.array\(\[\]\)|\b(empty|no_ints|no_images|vast|vast_images)\b|\[:0\]|\(\(0,2"

# Lines that the reference is not asked about.
_UNASKED = [
    rf"(?=.*{_HUGE}).*(take|put)\(.*'wrap'",  # NumPy wraps an index by one length at a time
    rf"(?=.*{_HUGE}).*(diff|repeat)\(",  # it takes every step, even through an empty array
    rf"nan(var|std)\(.*(ddof|correction)=.*{_HUGE}",  # its count overflows
    rf"(var|std)\(.*mean=.*{_HUGE}|norm\(.*1e39",  # whether a power overflows depends on the steps taken
    rf"(var|std)\(.*mean=.*{_COMPLEX}",  # of real data, its var is then complex and its nanvar is not
    r"nan(var|std)\(.*dtype=np\.float16",  # it does not round to the dtype if there is an `out`
    rf"round\(.*{_HUGE}.*-\d",  # the cast back to an integer overflows
    r"roll\(.*np\.uint64",  # a sequence of that and an int becomes float64
    r"histogram\(.*(nan|unreal)",  # edges that are NaN give it negative counts
    rf"histogram\(.*weights=.*{_HUGE}",  # it sums integer weights as float64
    r"cval=-?(10\*\*40|1e39|1e308)",  # float32 work makes it infinite, and the reference's float64 does not
    r"(frexp|modf|divmod)\(.*\b(\w+), ?\2\)",  # two results in one array
    r"choose\(.*object\(\)",  # each run has an object of its own
    r"overwrite_input=|(median|quantile|percentile)\(.*, ?row, ?\w",  # it may then change its input
    r"argsort\((?!.*kind='stable')|unique\(.*sorted=",  # the order of equal elements, or of any, is open
    r"^(?!(clo\.searchsorted\(ordered,|ordered\.)(?!.*sorter)).*searchsorted",  # of what is not sorted
    rf"(?=.*{_HUGE}).*(tri[lu]|unique)\(",  # it lists every row or column, even of an empty array
    r"\.dumps?\(",  # a pickle names its class
    r"\.view\(None",  # pyopencl's default, which is float64 to NumPy
]

# Refusals of calls that the library answers, because their meaning is plain.
_STRICTER = [
    r"construct a dtype from an array|array\(.* is not a dtype",  # a device array stands for its dtype
    r"only select the general DType",  # byte order is dropped
    r"too large to convert|integer is (less|greater) than",  # Python's integers have any size here
    r"ufunc 'isfinite' not supported|dtype\('O'\)",  # ... and do not become objects
    r"only supports up to 32 dimensions",
    r"object has no attribute '(shape|astype|ndim|dtype)'|should be a NumPy array or",  # lists are operands
    r"needs to be a sequence",
    r"'(list|range)' object cannot be interpreted|'axis' must be None, an",  # any sequence may list axes
    r"iteration over a 0-d array",  # it stands for an integer
    r"'out' must be a tuple|return arrays must be of ArrayType",  # None, alone or in a tuple, is no `out`
    r"takes no keyword arguments",  # pyopencl's transpose(axes=)
    r"signature object to ufunc must be|cannot specify (both|.*out.*as both)",  # None is the default
    r"Device not understood",
]

# ... and those that count only in some lines.
_STRICTER_IN = {
    r"\b(copy|keepdims|max_work)=|(array_equal|unique)\(.*equal_nan=": "",  # any value is true or false
    r"descending=": "unexpected keyword",
    r"operator\.mul\(": "string multiply",  # an integer without axes repeats a string, as NumPy's scalars do
    r"norm\(": r"AxisError\((0|-1), 0,",  # one without axes may be reduced along the first, as by `sum`
    r"reflect_type=": "truth value",  # any but "odd" is "even"
    r"histogram.*weights=|take\(": "Cannot cast|cannot cast",
    r"roll\(": "not enough values to unpack",  # along no axes, nothing moves
    r"mean=None|arange\(None": "NoneType",
    r"conjugate\((\.\.\.|\(None,\))": "output must be an array",
    r"\.copy\(order=": "order must be",  # a false one is the default, as pyopencl's `queue=None` is
    r"where=np\.True_": "does not have an identity",
    r"arange\(": "Maximum allowed size|must be real number",  # of a range that is empty
    r"shares?_memory": "with a sequence|MemoryError",  # host data is not looked at
    _NO_ITEMS: "only integer scalar arrays|scalars or 1D sequences",  # it lists no axes
}


def is_unasked(line):
    return any(re.search(pattern, line) for pattern in _UNASKED)


def is_extension(line, refusal):
    """Whether the library may answer a call that the reference refuses so."""
    texts = [*_STRICTER, *(text for pattern, text in _STRICTER_IN.items() if re.search(pattern, line))]
    return any(re.search(text, repr(refusal), re.S) for text in texts)
