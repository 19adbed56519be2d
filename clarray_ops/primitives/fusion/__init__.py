"""A formula inside the kernels of the reduce and resample engines.

Its planners raise UnsupportedError for work that they cannot join, which then stays apart.
"""
