"""The memory of an array, as the library itself reaches it."""

from __future__ import annotations

from typing import Any

import pyopencl.array as cla


class Unmade:
    """What an array has in place of memory, as one of a traced function does."""

    size = None

    def make(self) -> None:
        """Give its arrays their memory."""
        raise NotImplementedError

    def adopt(self, view: cla.Array) -> Any:
        raise NotImplementedError


def buffer_of(array: cla.Array) -> Any:
    """`base_data`, for work that records its event on the array. The pool may then still reuse the block."""
    if isinstance(memory := array.__dict__["base_data"], Unmade):
        memory.make()
    return array.__dict__["base_data"]
