"""The API reference leaves no public name out."""

import inspect
import re
import typing

import numpy as np

import clarray_ops as clo
from docs import api_pages


def described():
    """The full name of all that the pages have an entry for."""
    names = []
    for text in api_pages.pages().values():
        module = re.search(r"py:currentmodule:: (\S+)", text)[1]
        owner = None
        for indent, role, name in re.findall(r"^( *)\.\. py:(?!current)(\w+):: ([\w.]+)", text, re.MULTILINE):
            owner = owner if indent else name
            names.append(name if role == "module" else ".".join([module, *[owner] * bool(indent), name]))
    return names


def test_every_public_name_has_one_entry():
    expected = {
        "clarray_ops.ndimage",
        "clarray_ops.segmentation",
        "clarray_ops.testing",
        "clarray_ops.vision",
    }
    for module in (clo, clo.ndimage, clo.segmentation, clo.vision, clo.quantized, clo.testing):
        expected |= {f"{module.__name__}.{name}" for name in module.__all__}
    names = described()
    assert expected - set(names) == set()
    assert len(names) == len(set(names))


def test_the_members_of_classes_have_entries():
    of_ndarray = {name for name in dir(np.ndarray) if name[0] != "_" and name in dir(clo.Array)}
    members = {f"Array.{name}" for name in of_ndarray - {"data", "ndim"} | {"get", "with_queue"}}
    members |= {"Plan.launches", "ArraySpec.shape", "quantized.Params.zero_point", "ufunc.reduce"}
    assert {f"clarray_ops.{name}" for name in members} - set(described()) == set()


def test_the_reference_module_lists_its_names():
    listed = re.findall(r"~clarray_ops\.(\w+)", api_pages.pages()["reference"])
    assert set(listed) >= set(clo.reference.__all__)


def test_a_name_that_two_modules_have_links_to_the_pages_own():
    page = api_pages.pages()["ndimage"]
    assert "`~clarray_ops.ndimage.gaussian_filter`" in page
    assert "`~clarray_ops.gaussian_filter`" not in page


def test_results_have_types():
    functions = [x for x in map(vars(clo).get, clo.__all__) if inspect.isfunction(x)]
    assert [x.__name__ for x in functions if inspect.signature(x).return_annotation == "Any"] == []
    assert typing.get_type_hints(clo.zeros)["return"] is clo.Array
    assert clo.Array in typing.get_args(typing.get_type_hints(clo.resize)["return"])
    assert re.search(r"resize\(a, .*\) -> Result\n", api_pages.pages()["resizing"])


def test_a_new_name_appears_with_its_signature_and_docstring(monkeypatch):
    def novel(a: int, copy: bool = True):
        """Like `resize`, on `Array`s, unless `copy`."""

    monkeypatch.setattr(clo, "novel", novel, raising=False)
    monkeypatch.setattr(clo, "__all__", [*clo.__all__, "novel"])
    expected = r"""
        .. py:function:: novel(a, copy=True)

           Like :py:obj:`~clarray_ops.resize`, on :py:obj:`~clarray_ops.Array`\ s, unless ``copy``.
    """
    assert inspect.cleandoc(expected).strip() in "".join(api_pages.pages().values())
