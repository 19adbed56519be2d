"""Who works on a matrix: a lane of a CPU's vectors, a GPU's work-item, or a team of those."""

from __future__ import annotations

from typing import NamedTuple

from clarray_ops.arguments.common import real_dtype
from clarray_ops.arguments.matrices import Factorization
from clarray_ops.core.arithmetic import power_of_two_within
from clarray_ops.core.schedule import Schedule

VECTOR_BYTES = 64  # CPU
LARGEST_UNROLLED = 4  # CPU: the order above which unrolling costs more in the build than it saves
REGISTER_BYTES = 320  # GPU: a larger matrix is left to a team ...
LARGEST_ROTATED_IN_REGISTERS = 6  # ... as are the eigenvalues of a higher order, whose sweep is long
SMALLEST_TEAM = 4
LARGEST_TEAM = 16
TEAMS_GROUP = 64  # work-items, unless local memory holds too few matrices for them
EXPONENT_BYTES = 2  # beside each entry of an elimination in local memory


class Sharing(NamedTuple):
    variant: str
    group: int = 1
    lanes: int = 1
    team: int = 1
    unrolled: bool = False

    @property
    def problems(self) -> int:
        """Of a task."""
        return self.group // self.team * self.lanes


def sharing_of(schedule: Schedule, request: Factorization) -> Sharing:
    profile, n, itemsize = schedule.profile, request.order, request.work.itemsize
    if not profile.gpu:
        lanes = min(profile.tuning.cpu_lanes, VECTOR_BYTES // real_dtype(request.work).itemsize)
        return Sharing("lanes", lanes=lanes, unrolled=n <= LARGEST_UNROLLED)
    rotates = request.name in ("eigh", "eigvalsh")
    fits = n * n * itemsize <= REGISTER_BYTES and not (rotates and n > LARGEST_ROTATED_IN_REGISTERS)
    variants = [Sharing("items", profile.small_group_size, unrolled=fits)]

    entry_bytes = {"eigh": 2 * itemsize, "eigvalsh": itemsize, "cholesky": itemsize}
    matrix_bytes = n * (n | 1) * entry_bytes.get(request.name, itemsize + EXPONENT_BYTES)
    group = min(TEAMS_GROUP, power_of_two_within(profile.max_group_size))
    if group >= SMALLEST_TEAM and matrix_bytes < profile.local_bytes:
        slots = power_of_two_within(max(min(profile.local_share // matrix_bytes, group // SMALLEST_TEAM), 1))
        team = min(group // slots, LARGEST_TEAM)
        variants.insert(int(fits), Sharing("teams", slots * team, team=team))
    return schedule.choose({one.variant: one for one in variants})
