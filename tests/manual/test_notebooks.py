"""The notebooks run, and their own checks pass."""

import re
import sys
import tempfile

import pytest

from tests.api.support import CHECKOUT

nbclient, nbformat, jupyter_client = map(pytest.importorskip, ("nbclient", "nbformat", "jupyter_client"))

TOUR, COUNTING = (CHECKOUT / "examples" / f"{name}.ipynb" for name in ("tour", "count_objects"))
MOST_BYTES = 250_000


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def kinds(notebook):
    return [sorted(output.get("data", [output.get("name")])) for output in outputs(notebook)]


def run(path, monkeypatch):
    """What it prints. Its outputs are of the kinds that are stored."""
    stored, notebook = nbformat.read(path, 4), nbformat.read(path, 4)
    monkeypatch.delenv("CLARRAY_OPS_BACKEND", raising=False)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    with tempfile.TemporaryDirectory() as folder:  # its path is short enough for a socket
        monkeypatch.setenv("IPYTHONDIR", folder)
        sockets = {} if sys.platform == "win32" else {"transport": "ipc", "ip": f"{folder}/kernel"}
        this_python = jupyter_client.kernelspec.KernelSpecManager(kernel_dirs=[])
        manager = jupyter_client.AsyncKernelManager(kernel_spec_manager=this_python, **sockets)
        client = nbclient.NotebookClient(notebook, km=manager, timeout=300, coalesce_streams=True)
        client.execute(cleanup_kc=True, cwd=CHECKOUT)
    printed = "".join(output.get("text", "") for output in outputs(notebook))
    assert "Warning" not in printed
    assert [x for x in kinds(notebook) if x != ["stderr"]] == kinds(stored)
    return printed


def test_the_tour(monkeypatch):
    printed = run(TOUR, monkeypatch)
    assert printed.count(" agrees") == 4
    assert "fell back to NumPy: 0" in printed


def test_objects_are_counted_as_on_the_host_and_no_image_comes_down(monkeypatch):
    printed = run(COUNTING, monkeypatch).replace(",", "")
    assert re.findall(r"The host agrees: (\d+)", printed) == ["24", "150"]
    counts = re.findall(r"(\d+) objects; (\d+) bytes came down", printed)
    assert [int(down) <= 4096 + 256 * int(objects) for objects, down in counts] == [True, True]


@pytest.mark.parametrize("path", [TOUR, COUNTING], ids=lambda path: path.stem)
def test_a_stored_notebook_is_small_and_has_no_paths(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    texts = [x.get("text") or x["data"]["text/plain"] for x in outputs(notebook)]
    assert not re.search(r"(?<!\w)(/\w+/|[A-Z]:\\)", str([texts, notebook.metadata]))
    assert path.stat().st_size <= MOST_BYTES
