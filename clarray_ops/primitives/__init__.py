"""The primitives: a folder each, with the class in its `__init__` and the planners beside it.

A class imports its planners when it first plans. Few programs need them all, and together they would be a
fifth of the time of `import clarray_ops`.
"""
