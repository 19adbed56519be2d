"""SciPy's ndimage, on one thread."""

from __future__ import annotations

import functools

import scipy
from scipy import ndimage

from benchmarks.image_work import ImageWork
from benchmarks.object_work import ObjectWork
from benchmarks.peers.base import Peer, Way
from benchmarks.rows import Case


class SciPy(Peer):
    version = scipy.__version__
    filters = slow = True
    libraries = scipy

    def takes_part(self, case: Case) -> bool:
        return isinstance(case.work, ImageWork | ObjectWork) and super().takes_part(case)

    def image_work(self, case: Case, work: ImageWork) -> list[Way]:
        return [functools.partial(getattr(ndimage, work.function), **work.keywords)]
