"""Options of `resize` that several stops share."""

from typing import Any, TypeAlias

Keywords: TypeAlias = dict[str, Any]

NEAREST: Keywords = {"method": "nearest"}
CUBIC: Keywords = {"method": "cubic"}
WIDE: Keywords = {"method": "cubic", "antialias": True}
BORDER: Keywords = {"mode": "constant", "cval": 9}
PILLOW: Keywords = {"compat": "pillow", "method": "lanczos"}
OPENCV: Keywords = {"compat": "opencv", "method": "linear"}
PLANES: Keywords = {"axes": (1, 2)}
FLOATS: Keywords = {"dtype": "f4"}
