"""SciPy's image functions as recipes: each checks its arguments, and gives a tree of requests.

A recipe has the signature of its function. `clarray_ops.ndimage` binds the tree, and its twin computes it.
"""
