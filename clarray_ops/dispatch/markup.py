"""HTML for notebooks. Styles are inline and take their colours from the page, so that any theme suits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clarray_ops.dispatch.explain import Plan

_FRAME = "display:inline-block;max-width:100%;padding:6px 10px;border:1px solid #8886;border-radius:6px"
_CELL = "text-align:left;padding:2px 12px 2px 0"


def card(title: str, subtitle: str, *parts: str) -> str:
    """The title and the subtitle are text, and the parts HTML."""
    return f'<div style="{_FRAME}"><div><b>{escape(title)}</b></div>{note(subtitle)}{"".join(parts)}</div>'


def note(text: str) -> str:
    return f'<div style="font-size:85%;opacity:0.75">{escape(text)}</div>'


def preformatted(text: str) -> str:
    return f'<pre style="margin:6px 0 0;overflow-x:auto">{escape(text)}</pre>'


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    body = "".join(_row("td", row) for row in rows)
    return f'<table style="margin:6px 0 0"><thead>{_row("th", heads)}</thead><tbody>{body}</tbody></table>'


def _row(tag: str, cells: Sequence[object]) -> str:
    return "<tr>" + "".join(f'<{tag} style="{_CELL}">{escape(str(x))}</{tag}>' for x in cells) + "</tr>"


def plan_card(plan: Plan) -> str:
    rows = [(one.kernel, one.variant, one.groups, one.group_size) for one in plan.launches]
    launches = table(("kernel", "variant", "groups", "group size"), rows) if rows else ""
    return card(f"Plan {plan.shape} {plan.dtype}", f"by {plan.backend}: {plan.reason}", launches)
