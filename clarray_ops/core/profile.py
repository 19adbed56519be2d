"""What the planners know of a device."""

from __future__ import annotations

from dataclasses import dataclass, field

from clarray_ops.core.arithmetic import ceil_div, power_of_two_within
from clarray_ops.core.tuning import Tuning

# Host data of fewer elements than this, input and result together, is faster in NumPy than on a device.
SMALL_HOST_CALL = 2**18
SMALL_HOST_RESIZE = 2**14
SMALL_HOST_LABELS = 2**12
SMALL_HOST_BOXES = 2**6


@dataclass(frozen=True, eq=False)
class DeviceProfile:
    """Compared by identity, which keeps it cheap as part of a cache key."""

    gpu: bool  # whether work-items run side by side; if not, each walks long runs with explicit vectors
    compute_units: int
    max_group_size: int
    local_bytes: int
    float64: bool
    tuning: Tuning = field(default_factory=Tuning)
    argument_bytes: int = 1024  # that a kernel may have; OpenCL promises this many
    subnormal_loads: bool = (
        False  # whether to read small integers as subnormal floats, which spares a conversion
    )
    ptx: int = 0  # the compute capability, such as 90, where kernels may use NVIDIA's assembly language
    racy_words: bool = True  # whether to read plainly what others lower by atomics; Oclgrind reports that
    variant: str | None = None  # to be preferred wherever it can do the work
    wide_indices: bool = False  # whether to index with 64 bits even where 32 would do

    @property
    def group_size(self) -> int:
        return power_of_two_within(min(self.tuning.group_size, self.max_group_size))

    @property
    def small_group_size(self) -> int:
        return min(self.tuning.small_group_size, self.group_size)

    @property
    def local_share(self) -> int:
        """The local memory that a work-group may take, so that a compute unit holds at least two."""
        return self.local_bytes // 2

    @property
    def workers(self) -> int:
        """How many work-items it takes to use the whole device."""
        return self.compute_units * (self.tuning.items_per_unit if self.gpu else self.tuning.groups_per_core)

    @property
    def launch_bytes(self) -> int:
        """The memory traffic that takes as long as a launch."""
        return self.tuning.launch_bytes_per_unit * self.compute_units

    def tasks_per_group(self, tasks: int, bytes_per_task: int) -> int:
        """How many tasks a CPU's work-item takes."""
        worthwhile = self.tuning.bytes_per_group // max(bytes_per_task, 1)
        return min(tasks, max(worthwhile, ceil_div(tasks, self.workers)))
