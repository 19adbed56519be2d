"""The tuning numbers of the interpreter, which runs small work until that has paid for its own kernel."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Interpreter:
    interpreted_size: int = 10**6  # work on so many elements is never interpreted
    interpreted_calls: int = 8  # at most, of one signature ...
    interpreted_elements: int = 2**15  # ... and after the first, only while they add up to no more than this
    interpreted_sizes: int = 16  # at most, of the signatures that would share a kernel ...
    interpreted_total: int = 2**22  # ... and only while they add up to no more elements than this
    interpreted_commands: int = 2**24  # in a launch, for each compute unit: about 8 ms of a CPU's core
    interpreted_lanes: int = 16  # CPU
    interpreted_rounds: int = 64  # CPU: elements of a reduction that one lane folds
    interpreted_gpu_rounds: int = 8  # the same on a GPU, where each takes 2 us
