"""The text of a kernel, and the layout of its Params."""

from __future__ import annotations

import functools
import re
from pathlib import Path

from clarray_ops.core.schedule import Launch, Macros

_PACKAGE = Path(__file__).parent.parent
_INCLUDE = re.compile(r'^#include (?:"([^"]+)"|(\w+))$', re.MULTILINE)
_PARAMS = re.compile(r"typedef struct \{([^}]*)\} Params;")
_OWN_PARAMS = re.compile(r"^#define OWN_PARAMS(.*)$", re.MULTILINE)


def program_source(launch: Launch) -> str:
    """One text with every header in place, so that a cache of binaries sees any change."""
    macros = {"INDEX": "long" if launch.wide else "int", "GROUP": launch.group_size, **launch.macros}
    prelude = macros.pop("PRELUDE", "")  # a user's code, which comes before any macro that could change it
    return f"{prelude}{_defined(macros)}{_expanded(f'{launch.kernel}.cl', macros)}"


def _defined(macros: Macros) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in macros.items() if "." not in name)


def _expanded(name: str, macros: Macros) -> str:
    def replaced(match: re.Match[str]) -> str:
        return _expanded(match[1], macros) if match[1] else _named_by(match[2], macros)

    return _INCLUDE.sub(replaced, _read(name))


def _named_by(macro: str, macros: Macros) -> str:
    """The headers that a macro names, if any. "header:type" is a template, which gets the type as T.

    Within them, a macro "MACRO.NAME" takes the place of NAME.
    """
    own = {name.partition(".")[2]: value for name, value in macros.items() if name.startswith(f"{macro}.")}
    within = {**macros, **own}
    parts = [name.partition(":") for name in str(macros.get(macro, "")).strip('"').split()]
    text = "".join(
        f"#define T {kind}\n{_expanded(name, within)}#undef T\n" if kind else _expanded(name, within)
        for name, _, kind in parts
    )
    cleared = "".join(f"#undef {name.partition('(')[0]}\n" for name in own)
    restored = _defined({name: macros[name] for name in own if name in macros})
    return cleared + _defined(own) + text + cleared + restored


@functools.cache
def params_fields(kernel: str) -> tuple[tuple[str, str], ...]:
    """The type and name of each field of the Params that a family's header declares, and the kernel adds."""
    family = kernel.partition("/")[0]
    (body,) = _PARAMS.findall(re.sub(r"//.*", "", _read(f"{family}/{family}.h")))
    own = _OWN_PARAMS.findall(re.sub(r"\\\n|/\*.*?\*/", "", _read(f"{kernel}.cl")))
    body = body.replace("OWN_PARAMS", "".join(own))
    declarations = [declaration.replace(",", " ").split() for declaration in body.split(";")[:-1]]
    return tuple((kind, name) for kind, *names in declarations for name in names)


@functools.cache
def _read(name: str) -> str:
    """A wheel has the kernels inside the package, and a checkout beside it."""
    home = _PACKAGE if (_PACKAGE / "kernels").is_dir() else _PACKAGE.parent
    return (home / "kernels" / name).read_text(encoding="utf-8")
