"""scikit-image, on one thread of the host."""

from __future__ import annotations

import skimage

from benchmarks.object_work import ObjectWork, host_libraries
from benchmarks.peers.base import Peer
from benchmarks.rows import Case


class ScikitImage(Peer):
    version = skimage.__version__
    slow = True
    libraries = host_libraries()

    def takes_part(self, case: Case) -> bool:
        return isinstance(case.work, ObjectWork) and super().takes_part(case)
