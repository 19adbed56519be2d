"""The tuning numbers of selections: medians, quantiles and partitions of long lines."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Selection:
    """A part of `Tuning`."""

    select_bins: int = 2**12  # the cells of a pass, at most
    select_group_size: int = 512  # GPU: at most
    select_items: int = 64  # GPU: elements of a line for each work-item that searches it whole
    select_loads: int = 4  # GPU: 16-byte words in flight for each work-item
    select_room: int = 32  # so few keys are ranked by counting
    few_selected: int = 16  # up to this many places share a build, ...
    most_selected: int = 256  # ... and so do up to this many; more are searched in turns
    longest_selected_whole: int = 2**16  # a longer line is sampled, and searched in pieces ...
    shortest_selected_piece: int = 2**14  # ... of at least this length
    select_sample: int = 2**13  # elements of its sample, at most, ...
    select_sample_share: int = 64  # ... and at most its length divided by this
    select_kept_share: int = 8  # a piece has room to keep its length divided by this
    narrow_spread: int = 2**13  # GPU: a partition of a shorter line takes a quarter of the work-items
    shortest_spread_piece: int = 2**14  # a partition does not cut a line into shorter pieces
