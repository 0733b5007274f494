"""Pieces of HTML. Every text goes through `tag`, which escapes it."""

from collections.abc import Container, Iterable, Sequence
from html import escape

from core.progress import paced


def tag(name: str, text: str, style: str = "") -> str:
    return around(name, [escape(text)], style) if text or name in ("td", "th") else ""


def around(name: str, parts: Iterable[str], style: str = "") -> str:
    """`parts` are HTML already."""
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{''.join(parts)}</{name}>" + "\n" * (name not in ("span", "b"))


def table(rows: Sequence[Sequence[str]], numbers: Container[int] = range(1, 1000)) -> str:
    """The first row is the heading. The columns in `numbers` are set right."""

    def row(cells: Sequence[str], name: str) -> str:
        return around("tr", (tag(name, cell, "n" * (index in numbers)) for index, cell in enumerate(cells)))

    body = around("tbody", (row(cells, "td") for cells in paced(rows[1:])))
    return around("table", [around("thead", [row(rows[0], "th")]), body])


def section(title: str, *parts: str) -> str:
    return around("section", [tag("h3", title), *parts]) if any(parts) else ""
