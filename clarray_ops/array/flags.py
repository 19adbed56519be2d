"""Array.flags."""

from __future__ import annotations

from clarray_ops.arguments.common import shape_of
from clarray_ops.arguments.host import may_repeat
from clarray_ops.plan.layout import WORD, Layout
from clarray_ops.runtime.arrays import ArrayBase

_KEYS = {
    "C_CONTIGUOUS": "c_contiguous", "F_CONTIGUOUS": "f_contiguous", "OWNDATA": "owndata", "WRITEABLE": "writeable",
    "ALIGNED": "aligned",
}  # fmt: skip
_OTHER_KEYS = {
    "C": "c_contiguous", "CONTIGUOUS": "c_contiguous", "F": "f_contiguous", "FORTRAN": "f_contiguous",
    "O": "owndata", "W": "writeable", "A": "aligned", "FORC": "forc", "FNC": "fnc",
}  # fmt: skip


class Flags:
    """NumPy's flags, as attributes or by key. Only `writeable` can be set."""

    def __init__(self, array: ArrayBase) -> None:
        self._array = array
        self._layout = Layout(
            shape_of(array), tuple(map(int, array.strides)), array.dtype, int(array.offset) % WORD
        )
        self.c_contiguous = self.contiguous = self._layout.c_contiguous
        self.f_contiguous = self.fortran = self._layout.transposed.c_contiguous
        self.forc = self.c_contiguous or self.f_contiguous
        self.fnc = self.f_contiguous and not self.c_contiguous
        self.owndata = array._base is None

    @property
    def aligned(self) -> bool:
        return self._layout.aligned

    @property
    def writeable(self) -> bool:
        layout = self._layout
        return not (self._array._read_only or may_repeat(layout.shape, layout.strides, layout.dtype.itemsize))

    @writeable.setter
    def writeable(self, value: bool) -> None:
        layout = self._layout
        if value and may_repeat(layout.shape, layout.strides, layout.dtype.itemsize):
            raise ValueError(
                f"flags: elements overlap with strides {layout.strides}, so the view stays read-only"
            )
        if value and getattr(self._array._base, "_read_only", False):
            raise ValueError("flags: a view of a read-only array stays read-only")
        self._array._read_only = not value

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, {**_KEYS, **_OTHER_KEYS}[key]))

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("WRITEABLE", "W"):
            raise KeyError(f"flags: only WRITEABLE can be set, not {key!r}")
        self.writeable = value

    def __repr__(self) -> str:
        return "".join(f"  {key} : {self[key]}\n" for key in _KEYS)
