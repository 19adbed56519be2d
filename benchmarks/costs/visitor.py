"""A new process, which runs one example or notebook, and prints what that took as a line of JSON.

Its arguments are the file and the file's own. It is run by its path and imports nothing of the benchmarks, so
PYTHONPATH alone says which release of the library it measures.
"""

import ast
import contextlib
import importlib
import io
import json
import runpy
import sys
import time
from pathlib import Path
from typing import Any

OURS = "clarray_ops"


def cells_of(path: Path) -> list[ast.Module]:
    """A script is one cell. A notebook's magics are left out."""
    if path.suffix == ".py":
        return [ast.parse(path.read_text(encoding="utf-8"))]
    cells = [x for x in json.loads(path.read_text(encoding="utf-8"))["cells"] if x["cell_type"] == "code"]
    return [ast.parse("".join(line for line in x["source"] if not line.startswith("%"))) for x in cells]


def import_others(cell: ast.Module) -> None:
    """The other libraries, whose imports take the same time whatever ours does."""
    importlib.import_module("pyopencl")
    for node in cell.body:
        if isinstance(node, ast.Import | ast.ImportFrom) and OURS not in ast.unparse(node):
            exec(ast.unparse(node), {})


def run_notebook(cells: list[ast.Module]) -> None:
    """A cell's last value is shown as Jupyter would show it. Figures are made, but not drawn."""
    names: dict[str, Any] = {}
    for cell in cells:
        *body, last = cell.body
        exec(compile(ast.Module(body, []), "cell", "exec"), names)
        if not isinstance(last, ast.Expr):
            exec(compile(ast.Module([last], []), "cell", "exec"), names)
            continue
        value = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        repr(value)
        for method in ("_repr_html_", "_repr_mimebundle_"):
            getattr(value, method, lambda: None)()


def main(path: Path, arguments: list[str]) -> None:
    cells, sys.argv = cells_of(path), [str(path), *arguments]
    sys.path[0] = str(path.parent)
    import_others(cells[0])
    start, used = time.perf_counter(), time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        if path.suffix == ".ipynb":
            run_notebook(cells)
        else:
            try:
                runpy.run_path(str(path), run_name="__main__")
            except SystemExit as end:
                if end.code:
                    raise
    took = {"seconds": time.perf_counter() - start, "processor_seconds": time.process_time() - used}
    print(json.dumps({**took, "builds": sys.modules[OURS].stats()["builds"]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
