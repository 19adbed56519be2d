"""The tuning numbers of formulas and indexing."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Formulas:
    """A part of `Tuning`."""

    map_bytes_per_item: int = 32  # GPU: of the widest operand, in flight at once ...
    map_steps: int = 4  # ... in at most this many loads
    short_map_row: int = 64  # a shorter axis is walked together with the next one
    realigned_map_steps: int = 32  # GPU: a row of this many vectors is worth a ragged start that aligns them
    spaced_map_lanes: int = 4  # GPU: so many lanes of a broadcast operand are cheap to read one by one
    longest_map_period: int = 16  # a kernel is built for short fastest axes with up to so many elements ...
    periodic_map_elements: int = 2**14  # ... in a result this large, which is also worth shuffles
    interleaved_elements: int = 2**18  # a stack of channels this large is one formula
    uploaded_indices: int = 2**12  # take_along_axis counts a longer axis on the device
    woven_loads: int = 4  # most vectors that are read and shuffled into one

    piece_launches: int = 2  # pieces that are each worth so many launches get their own if they copy ...
    slow_pieces_share: int = 8  # ... or more than 1 in so many of their elements cannot be read in vectors
