"""The pages of the API reference, from each module's `__all__` and the docstrings.

Docstrings are reStructuredText, except that code stands between single backticks.
"""

import dataclasses
import inspect
import re
import shutil
import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyopencl.array as cla

import clarray_ops as clo
from clarray_ops.ops.universal import Ufunc

# A name goes to the first topic that has its module, or a package above that.
TOPICS = {
    "Resizing and filtering": "ops.resizing ops.batches ops.filters",
    "Space to batch and depth": "ops.blocks",
    "Reductions": "ops.reductions ops.statistics ops.logic ops.scans ops.counting ops.nans",
    "Sorting and sets": "ops.sorting ops.quantiles ops.sets",
    "Matrix products": "ops.products",
    "Elementwise functions": "ops.elementwise ops.universal",
    "Shapes, copies and indexing": "ops.shapes ops.copies ops.joining ops.tiling ops.padding ops.selection",
    "Creating and converting": "array ops.creation ops.ranges",
    "Devices, back ends and plans": "dispatch.config dispatch.explain runtime errors",
}
FIRST = ("resize", "resize_batch", "space_to_batch_nd", "argmax", "reduce_sum", "asarray")  # on their pages
TWINNED = "fft", "linalg", "random", "ndimage", "segmentation", "vision"
OTHERS = "Composing"  # every other name
HOMES = {"ArraySpec": "dispatch.explain", "Plan": "dispatch.explain"}
HOMES |= {"FallbackWarning": "errors", "UnsupportedError": "errors"}


def pages() -> dict[str, str]:
    """The text of each page, by its file's stem."""
    topics: dict[str, list[str]] = {title: [] for title in [*TOPICS, OTHERS]}
    for name in dict.fromkeys([*FIRST, *clo.__all__]):
        if name != "Array" and not inspect.ismodule(getattr(clo, name)):
            topics[_topic(name)].append(name)
    found = {}
    for title, names in topics.items():
        if names:
            found[re.findall(r"\w+", title)[0].lower()] = _page(title, clo, _entries(clo, names))
    found["array"] = _page("Array", clo, [_entry(clo, "Array")])
    for stem in (*TWINNED, "quantized", "testing"):
        module = getattr(clo, stem)
        found[stem] = _module_page(module, _entries(module, module.__all__))
    names = ", ".join(f":py:obj:`~clarray_ops.{name}`" for name in clo.reference.__all__)
    twins = ", ".join(f":py:mod:`~clarray_ops.{stem}`" for stem in TWINNED)
    found["reference"] = _module_page(clo.reference, [f"It has {names}, and all of {twins}."])
    return found


def write(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for stem, text in pages().items():
        (folder / f"{stem}.rst").write_text(text, encoding="utf-8")


def _topic(name: str) -> str:
    home = HOMES.get(name) or getattr(clo, name).__module__.removeprefix("clarray_ops.")
    for title, modules in TOPICS.items():
        if any(f"{home}.".startswith(f"{module}.") for module in modules.split()):
            return title
    return OTHERS


def _page(title: str, module: Any, parts: list[str]) -> str:
    return "\n\n".join(
        [f"{title}\n{'=' * len(title)}", f".. py:currentmodule:: {module.__name__}", *parts, ""]
    )


def _module_page(module: Any, parts: list[str]) -> str:
    name = module.__name__
    return _page(name, module, [f".. py:module:: {name}", _text(module.__doc__), *parts])


def _entries(module: Any, names: list[str]) -> list[str]:
    """The ufuncs come last, after what they share."""
    ufuncs = [name for name in names if isinstance(getattr(module, name), Ufunc)]
    parts = [_entry(module, name) for name in names if name not in ufuncs]
    if ufuncs:
        parts += [
            "Ufuncs\n------",
            "Each is called as NumPy's is. Those of two arguments have these methods.",
        ]
        methods = {name: x for name, x in vars(Ufunc).items() if not name.startswith("_")}
        parts += [_function("method", f"ufunc.{name}", x) for name, x in methods.items()]
        parts += [_entry(module, name) for name in ufuncs]
    return parts


def _entry(module: Any, name: str) -> str:
    value = getattr(module, name)
    if value.__name__ != name and getattr(module, value.__name__, None) is value:
        return _directive("function", f"{name}(...)", _text(f"Another name for `{value.__name__}`."))
    if isinstance(value, Ufunc):
        result = "Result" if value.nout == 1 else "tuple[Result, Result]"
        inputs = "x" if value.nin == 1 else "x1, x2"
        head = f"{name}({inputs}, /, out=None, *, where=True, dtype=None, ...) -> {result}"
        return _directive("function", head, _text(value.__doc__))
    if not inspect.isclass(value):
        return _function("function", name, value, module=module)
    if issubclass(value, BaseException):
        doc = value.__doc__ if value.__module__.startswith("clarray_ops") else "NumPy's own class."
        return _directive("exception", name, _text(f"{doc}\n\nA `{value.__base__.__name__}`."))
    head = name if value in (clo.Array, clo.Plan) else _head(name, _signature(value))  # users make neither
    return _directive("class", head, "\n\n".join([_text(value.__doc__), *_members(value)]))


def _members(kind: type) -> list[str]:
    """Not those that only pyopencl defines."""
    fields = [x.name for x in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    found = [_directive("attribute", name, "") for name in fields if not name.startswith("_")]
    own = {name for base in kind.__mro__ if base not in cla.Array.__mro__ for name in vars(base)}
    for name in sorted([name for name in own - {*fields} if not name.startswith("_")], key=str.lower):
        member = inspect.getattr_static(kind, name)
        is_method = inspect.isfunction(member)
        doc = member.__doc__ if is_method or isinstance(member, property) else None
        if kind is clo.Array and is_method and member is getattr(clo, member.__name__, None):
            doc = f"`{member.__name__}` of the array."
        doc = doc or f"`ndarray.{name}`." * (kind is clo.Array)
        found.append(
            _function("method", name, member, doc) if is_method else _directive("attribute", name, _text(doc))
        )
    return [re.sub(r"(?<=[ \[])Result\b", "Array", x) for x in found] if kind is clo.Array else found


def _function(role: str, name: str, function: Any, doc: str | None = None, module: Any = clo) -> str:
    signature = _signature(function, skip=int(role == "method"))
    return _directive(
        role, _head(name, signature), _text(doc or function.__doc__ or "", signature.parameters, module)
    )


def _head(name: str, signature: inspect.Signature) -> str:
    """Python's parser must take the defaults, or Sphinx would not tell the parameters apart."""
    text = re.sub(r"<class '([\w.]+)'>", r"\1", str(signature)).replace("<no value>", "...")
    return name + re.sub(r" -> '(.*)'$", r" -> \1", text)


def _signature(function: Any, skip: int = 0) -> inspect.Signature:
    """With the type of the result, but none for the parameters."""
    signature = inspect.signature(function)
    parameters = [x.replace(annotation=x.empty) for x in signature.parameters.values()][skip:]
    result = signature.empty if inspect.isclass(function) else signature.return_annotation
    return inspect.Signature(parameters, return_annotation=result)


def _directive(role: str, head: str, body: str) -> str:
    return f".. py:{role}:: {head}\n\n{textwrap.indent(body, '   ')}"


def _text(doc: str, parameters: Collection[str] = (), module: Any = clo) -> str:
    """Public names and the manual's pages become links, except in examples. The module's own come first."""

    def code(match: re.Match[str]) -> str:
        name = match[1]
        home = module if name in module.__all__ else clo
        is_public = name in home.__all__ and name not in parameters
        return (f":py:obj:`~{home.__name__}.{name}`" if is_public else f"``{name}``") + "\\ " * bool(match[2])

    def prose(text: str) -> str:
        text = re.sub(r"`([^`]+)`(?=(\w?))", code, text)
        return re.sub(r"\bdocs/([\w-]+)\.md", r":doc:`/\1`", text)

    paragraphs = inspect.cleandoc(doc).split("\n\n")
    return "\n\n".join([text if text.startswith(">>>") else prose(text) for text in paragraphs])
