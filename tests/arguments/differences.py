"""The calls for which NumPy cannot say what is right. test_extremes.py has the answers to some."""

import re

_HUGE = r"(2\*\*\d\d|10\*\*|1e\d\d|extremes|unsigned|vast|tall)"

# Lines that NumPy is not asked about.
_UNASKED = [
    rf"(?=.*{_HUGE}).*(take|put)\(.*'wrap'",  # it wraps an index by one length at a time
    rf"(?=.*{_HUGE}).*(diff|repeat)\(",  # it takes every step, even through an empty array
    rf"nan(var|std)\(.*(ddof|correction)=.*{_HUGE}",  # its count overflows
    r"cval=-?(10\*\*40|1e39|1e308)",  # float32 work makes it infinite, and the reference's float64 does not
    r"\.dumps?\(",  # a pickle names its class
    r"\.view\(None",  # pyopencl's default, which is float64 to NumPy
]

# NumPy's, or the reference's, refusals of what the library takes.
_STRICTER = [
    r"construct a dtype from an array|array\(.* is not a dtype",  # a device array stands for its dtype
    r"only select the general DType",  # byte order is dropped
    r"too large to convert|integer is (less|greater) than",  # Python's integers have any size here
    r"ufunc 'isfinite' not supported|dtype\('O'\)",  # ... and do not become objects
    r"only supports up to 32 dimensions",
    r"object has no attribute '(shape|astype|ndim)'|should be a NumPy array or scalar",  # lists are operands
    r"needs to be a sequence",
    r"'(list|range)' object cannot be interpreted as an integer",  # any sequence may list axes
    r"'out' must be a tuple|return arrays must be of ArrayType",  # None, alone or in a tuple, is no `out`
    r"takes no keyword arguments",  # pyopencl's transpose(axes=)
    r"signature object to ufunc must be|cannot specify (both|.*out.*as both)",  # None is the default
    r"Device not understood",
]

# ... and the keywords whose type it is stricter about.
_LOOSER = r"\b(copy|keepdims|max_work)=|axis=np\.(ones\(\(0|broadcast_to\(1)|histogram.*weights="
_LOOSER += r"|mean=None|array_equal\(.*equal_nan=|conjugate\(\.\.\.\)"
_EMPTY = re.compile(r"np\.array\(\[\]\)|\b(empty|no_ints|no_images|vast|vast_images)\b|\[:0\]|\(\(0,2")


def is_unasked(line):
    return any(re.search(pattern, line) for pattern in _UNASKED)


def is_extension(line, refusal):
    """Whether the library may answer a call that the reference refuses so."""
    if "only integer scalar arrays" in str(refusal) and _EMPTY.search(line):  # as a sequence without items
        return True
    return any(re.search(pattern, repr(refusal), re.S) for pattern in _STRICTER) or re.search(_LOOSER, line)
