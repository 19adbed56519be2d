"""The tuning numbers of fusion."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Fusion:
    """A part of `Tuning`."""

    # Fusion, whose costs count in bytes of memory traffic
    launch_bytes_per_unit: int = 2**16  # a launch costs this much for each compute unit
    operations_per_byte: int = 4  # additions of floats
    always_fused: int = 2**13  # a reduction or a product takes any formula of this many elements, ...
    fused_loss_share: int = 16  # ... and one that adds at most its own cost divided by this
    hidden_operations: int = 8  # so many cost nothing there, even one element at a time
    lookup_bytes: int = 20  # CPU: finding an element of an operand that is broadcast or has gaps
    scattered_bytes: int = 48  # an element that is far from its neighbours

    # Stencils of rolled or padded arrays, on a GPU
    shifted_registers: int = 128  # for the loads that a work-item has in flight, ...
    shifted_elements: int = 16  # ... for at most this many elements

    # Formulas with reductions inside
    rowwise_reuse: int = 8  # an operand that is read so often counts as broadcast
    rowwise_heavy_operations: int = 20  # GPU: a lone reduction of so long a formula is also faster there
    rowwise_kept_bytes: int = 128  # GPU: registers for a work-item's share of the row, ...
    rowwise_kept_steps: int = 16  # ... in this many loads; at a pinch twice as many
    rowwise_streamed_steps: int = 16  # GPU: a work-item's share of a row that is not kept
    rowwise_long_row_bytes: int = 3 * 2**16  # GPU: a row that spills from a work-group's registers ...
    rowwise_long_row_folds: int = 4  # ... takes at most so many folds. A scaled variance has five.
    rowwise_idle_share: int = 3  # GPU: long rows must keep one in so many of its work-items busy
    rowwise_run_bytes: int = 128  # GPU: what neighbouring work-items read together
    rowwise_stack_bytes: int = 2**16  # CPU: for what is kept of a row
    rowwise_streams: int = 64  # CPU: the longest row whose elements are not neighbours
    rowwise_few_lanes: int = 8  # CPU: fewer neighbouring rows do not get the lanes, ...
    rowwise_short_row: int = 32  # ... nor does a shorter row
    rowwise_ahead_bytes: int = 256  # CPU: replaces prefetch_bytes where the lanes lie across rows
