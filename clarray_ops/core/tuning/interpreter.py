"""The tuning numbers of the interpreter, which runs small work until that has paid for its own kernel."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Interpreter:
    """Within these limits a launch takes about as long as loading a kernel from disk, or less."""

    interpreted_size: int = 10**6  # CPU: work on so many elements is never interpreted
    interpreted_gpu_size: int = 2**22
    interpreted_commands: int = 2**24  # times elements, in a launch, for each compute unit
    interpreted_calls: int = 256  # CPU: at most, of one signature, ...
    interpreted_repeats: int = 2**20  # ... and only while they add up to no more elements than this
    interpreted_gpu_calls: int = 48
    interpreted_gpu_repeats: int = 2**22
    interpreted_sizes: int = 64  # at most, of the signatures that would share a kernel ...
    interpreted_total: int = 2**23  # ... and only while they add up to no more elements than this
    interpreted_lanes: int = 16  # CPU
    interpreted_rounds: int = 64  # CPU: elements of a reduction that one lane folds
    interpreted_gpu_rounds: int = 8  # each takes 2 us
