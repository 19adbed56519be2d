"""The tuning numbers of fusion."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Fusion:
    # Fusion, whose costs count in bytes of memory traffic
    launch_bytes_per_unit: int = 2**16  # a launch costs this much for each compute unit
    operations_per_byte: int = 4  # additions of floats
    always_fused: int = 2**13  # a reduction or a product takes any formula of this many elements, ...
    fused_loss_share: int = 16  # ... and one that adds at most its own cost divided by this
    hidden_operations: int = 8  # so many cost nothing there, even one element at a time
    lookup_bytes: int = 20  # CPU: finding an element of an operand that is broadcast or has gaps
    scattered_bytes: int = 48  # an element that is far from its neighbours
