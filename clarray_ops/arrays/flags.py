"""Array.flags."""

from __future__ import annotations

import weakref

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.host import may_repeat
from clarray_ops.core.layout import WORD, Layout
from clarray_ops.runtime.arrays import ArrayBase

_SHOWN = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED", "WRITEBACKIFCOPY")
_KEYS = {
    **{key: key.lower() for key in (*_SHOWN, "CONTIGUOUS", "FORTRAN", "FORC", "FNC", "BEHAVED", "CARRAY")},
    "C": "c_contiguous", "F": "f_contiguous", "O": "owndata", "W": "writeable", "A": "aligned",
    "X": "writebackifcopy", "B": "behaved", "CA": "carray", "FA": "farray", "FARRAY": "farray",
}  # fmt: skip


class Flags:
    """NumPy's flags, as attributes or by key. Only `writeable` can be set."""

    writebackifcopy = False

    def __init__(self, array: ArrayBase) -> None:
        # pyopencl's functions store an input's flags in their result, which must not keep the input alive.
        self._array = weakref.ref(array)
        strides = tuple(map(int, array.strides))
        layout = self._layout = Layout(shape_of(array), strides, array.dtype, int(array.offset) % WORD)
        self._read_only, self._base_read_only = array._read_only, getattr(array._base, "_read_only", False)
        self.c_contiguous = self.contiguous = layout.c_contiguous
        self.f_contiguous = self.fortran = layout.transposed.c_contiguous
        self.forc = self.c_contiguous or self.f_contiguous
        self.fnc = self.f_contiguous and not self.c_contiguous
        self.owndata = array._base is None

    @property
    def aligned(self) -> bool:
        return self._layout.aligned

    @property
    def behaved(self) -> bool:
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        return self.behaved and self.c_contiguous

    @property
    def farray(self) -> bool:
        return self.behaved and self.fnc

    @property
    def writeable(self) -> bool:
        return not (self._read_only or self._overlaps())

    @writeable.setter
    def writeable(self, value: bool) -> None:
        if value and self._overlaps():
            strides = self._layout.strides
            raise ValueError(f"flags: elements overlap with strides {strides}, so the view stays read-only")
        if value and self._base_read_only:
            raise ValueError("flags: a view of a read-only array stays read-only")
        self._read_only, array = not value, self._array()
        if array is not None:
            array._read_only = not value

    def _overlaps(self) -> bool:
        return may_repeat(self._layout.shape, self._layout.strides, self._layout.dtype.itemsize)

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _KEYS[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("WRITEABLE", "W"):
            raise KeyError(f"flags: only WRITEABLE can be set, not {key!r}")
        self.writeable = value

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other) if isinstance(other, Flags) else NotImplemented

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in _SHOWN)
