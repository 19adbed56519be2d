"""`fuse`. The rest of the package is imported when it is first applied."""

from __future__ import annotations

import functools
from typing import Any, cast

from clarray_ops.errors import F, shown


def fuse(function: F, /) -> F:
    """Run a function of arrays in as few launches as possible, with the same result.

    An elementwise chain takes one launch. It also joins a reduction that follows it, and a resize that comes
    before it. Whatever does not fuse runs as ordinary calls; `explain` shows which launches are left.

    The function is traced once for each set of dtypes, ranks and other arguments, so its Python code does
    not run on every call, and it cannot branch on an array's values.

    >>> @clo.fuse
    ... def distance(a, b):
    ...     return ((a - b) ** 2).sum(axis=-1)
    >>> a = clo.asarray([[0.0, 3.0], [1.0, 1.0]])
    >>> distance(a, a[::-1])
    Array([5., 5.])
    >>> len(clo.explain(distance, a, a).launches)
    1
    """
    if not callable(function):
        raise TypeError(f"fuse: expected a function, not {shown(function)}")
    from clarray_ops.fusion.cache import Fused

    run = Fused(function)

    @functools.wraps(function)
    def fused(*args: Any, **keywords: Any) -> Any:
        return run(args, keywords)

    vars(fused)["_is_fused"] = True
    return cast("F", fused)
