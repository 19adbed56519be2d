"""`numpy.random` on the device: generators whose numbers depend only on the seed and the calls."""

from clarray_ops.random.generator import Generator, default_rng

Generator.__module__ = __name__  # pickles name it so

__all__ = ["Generator", "default_rng"]
