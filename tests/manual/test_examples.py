"""Every Python example in the README and the manual runs: as a doctest if it has prompts, and else here."""

import doctest
import re
import textwrap

import numpy as np
import pytest

import clarray_ops as clo
from tests.api.support import CHECKOUT

README = CHECKOUT / "README.md"
PAGES = [README, *sorted((CHECKOUT / "docs").rglob("*.md"))]
PYTHON, OTHER_LANGUAGES = {"python", "pycon"}, {"c", "json", "sh", "text", "toml"}
FENCE = re.compile(r"^ *(`{3,}|~{3,})(.*?)\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)


def blocks(text):
    return [(language.strip(), textwrap.dedent(code)) for _, language, code in FENCE.findall(text)]


def scripts(page):
    found = blocks(page.read_text(encoding="utf-8"))
    return [code for language, code in found if language in PYTHON and ">>>" not in code]


def never_run(text, *, has_doctests):
    def runs(language, code):
        if language not in PYTHON or ">>>" not in code:
            return language in PYTHON | OTHER_LANGUAGES
        parts = doctest.DocTestParser().parse(code)
        return has_doctests and not any(
            x.strip() if isinstance(x, str) else x.options.get(doctest.SKIP) for x in parts
        )

    return [code for language, code in blocks(text) if not runs(language, code)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_is_left_out(page, pytestconfig):
    is_collected = any(page.is_relative_to(CHECKOUT / path) for path in pytestconfig.getini("testpaths"))
    has_doctests = is_collected and any(map(page.match, pytestconfig.getoption("doctestglob")))
    assert never_run(page.read_text(encoding="utf-8"), has_doctests=has_doctests) == []


@pytest.mark.parametrize(
    ("text", "has_doctests"),
    [
        ("```\nx = 1\n```", True),
        ("1. Item\n   ~~~py\n   x = 1\n   ~~~", True),
        ("```python\nx = 1\n>>> x\n```", True),
        ("```python\n>>> x  # doctest: +SKIP\n```", True),
        ("```python\n>>> x = 1\n```", False),
    ],
)
def test_an_example_that_is_left_out_would_be_noticed(text, has_doctests):
    assert len(never_run(text, has_doctests=has_doctests)) == 1


@pytest.mark.parametrize("page", [x for x in PAGES[1:] if scripts(x)], ids=lambda page: page.name)
def test_examples_without_prompts_stay_on_the_device(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = clo.stats()["fallbacks"]
    exec("\n".join(scripts(page)), {"clo": clo, "np": np})
    assert clo.stats()["fallbacks"] == before


def test_the_readmes_example_does_what_its_comments_say(capsys):
    from PIL import Image

    names = {}
    with clo.config_context(backend="opencl"):
        exec("\n".join(scripts(README)), names)
    pillows = Image.fromarray(names["batch"][0]).resize((224, 224), Image.Resampling.BILINEAR)
    assert np.array_equal(names["same"][0].get(), pillows)
    assert names["tiles"].shape == (32, 112, 112, 3)
    assert np.array_equal(names["totals"], names["small"].get().sum(axis=(1, 2)))
    assert type(names["bright"]) is clo.Array
    assert "reduce/" in capsys.readouterr().out
