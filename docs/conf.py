"""Sphinx's settings, for `make docs`. Pages are plain Markdown; what only the site needs is added here."""

import re
import sys
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent))

from docs import api_pages  # noqa: E402

project = html_title = "clarray_ops"
extensions = ["myst_parser"]
myst_heading_anchors = 3
smartquotes = False  # docstrings quote the values of arguments
nitpicky = True
nitpick_ignore_regex = [("py:class", ".*")]  # only the types of results, most of which have no entry
add_module_names = False
toc_object_entries_show_parents = "hide"
html_theme = "furo"
html_copy_source = html_show_copyright = False


def _contents(names, option):
    return "\n".join(["", "```{toctree}", option, *names, "```", ""])


def _front_page():
    """The README. Its table orders the pages, and any others follow."""
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    names = re.findall(r"\]\(docs/([\w-]+)\.md", readme.partition("## Documentation")[2])
    names += sorted({page.stem for page in DOCS.glob("*.md")} - {"index"})
    text = re.sub(r"\]\((?!\w+:|#)", "](../", readme).replace("](../docs/", "](")
    return text + _contents(dict.fromkeys(names), ":hidden:")


def _complete(_app, name, source):
    if name == "index":
        source[0] = _front_page()
    elif name == "api":
        source[0] += _contents([f"api/{page}" for page in api_pages.pages()], ":maxdepth: 1")


def setup(app):
    api_pages.write(DOCS / "api")
    app.connect("source-read", _complete)
