"""The OpenCL C, by dtype kinds, of the arithmetic that both the ufuncs and `ndimage`'s recipes do."""

ADD = {"b": "a | b", "iu": "convert_U(a) + convert_U(b)", "fc": "a + b"}
SUBTRACT = {"iu": "convert_U(a) - convert_U(b)", "fc": "a - b"}
MULTIPLY = {"b": "a & b", "iu": "convert_U(a) * convert_U(b)", "f": "a * b", "c": "complex_multiply(a, b)"}
SQRT = {"f": "sqrt(a)", "c": "complex_sqrt(a)"}
