"""The tour notebook runs, and its own checks pass."""

import re
import sys
import tempfile

import pytest

from tests.api.support import CHECKOUT

nbclient, nbformat, jupyter_client = map(pytest.importorskip, ("nbclient", "nbformat", "jupyter_client"))

TOUR = CHECKOUT / "examples" / "tour.ipynb"
MOST_BYTES = 250_000


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def kinds(notebook):
    return [sorted(output.get("data", [output.get("name")])) for output in outputs(notebook)]


def test_the_tour_runs_as_it_is_stored(monkeypatch):
    stored, notebook = nbformat.read(TOUR, 4), nbformat.read(TOUR, 4)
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
    assert printed.count(" agrees") == 4
    assert "fell back to NumPy: 0" in printed
    assert "Warning" not in printed
    assert [x for x in kinds(notebook) if x != ["stderr"]] == kinds(stored)


def test_the_stored_tour_is_small_and_has_no_paths():
    notebook = nbformat.read(TOUR, 4)
    nbformat.validate(notebook)
    texts = [x.get("text") or x["data"]["text/plain"] for x in outputs(notebook)]
    assert not re.search(r"(?<!\w)(/\w+/|[A-Z]:\\)", str([texts, notebook.metadata]))
    assert TOUR.stat().st_size <= MOST_BYTES
