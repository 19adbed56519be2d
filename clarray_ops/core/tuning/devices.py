"""The tuning numbers of any kernel, and of transfers."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Devices:
    """A part of `Tuning`."""

    # Any GPU kernel
    group_size: int = 256
    small_group_size: int = 128  # where a group works through local memory, and for formulas
    items_per_unit: int = 1024  # work-items for each compute unit that keep a GPU busy to the end
    coalesced_items: int = 32  # neighbouring work-items that should touch neighbouring memory

    # Any CPU kernel
    groups_per_core: int = 16  # enough to even out the load
    bytes_per_group: int = 2**16  # less is not worth waking a thread
    cpu_lanes: int = 16
    prefetch_bytes: int = 2**12  # how far ahead of its reads a core asks for memory

    # Transfers between the host and a GPU with its own memory
    smallest_staged_bytes: int = 2**23  # the driver's own staging serves smaller transfers
    pinned_block_bytes: int = 2**22
    ring_blocks: int = 16
    smallest_piece_bytes: int = 2**20  # a transfer that would not fill the ring is cut finer, down to this
    copy_threads: int = 12  # at most, and no more than there are cores
