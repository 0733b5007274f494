"""Small tools for writing Python that people will read."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from core.formatting import exact

WIDTH = 100


class Section(NamedTuple):
    """Users' text goes only into the code, and there only as quoted strings."""

    title: str
    explanation: str
    code: str


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def blocks(*parts: str) -> str:
    return "\n\n\n".join(filter(None, parts))


def function(signature: str, *body: str) -> str:
    return f"def {signature}:\n{indented(lines(*body))}"


def indented(code: str) -> str:
    return textwrap.indent(code, "    ")


def quoted(text: str) -> str:
    literal = repr(str(text))
    return literal if '"' in literal or "\\" in literal else f'"{literal[1:-1]}"'


def bracketed(items: Iterable[str], opening: str = "[", closing: str = "]") -> str:
    """On one line if that is short, else filled over several."""
    rows = [""]
    for item in items:
        if rows[-1] and len(rows[-1]) + len(item) > WIDTH - 25:
            rows.append("")
        rows[-1] += f"{item}, "
    if len(rows) == 1:
        return f"{opening}{rows[0][:-2]}{closing}"
    return lines(opening, *(f"    {row.rstrip()}" for row in rows), closing)


def array(values: np.ndarray) -> str:
    if values.ndim == 1:
        return f"np.array({bracketed(map(repr, values.tolist()))})"
    return lines(
        "np.array([", *(indented(bracketed(map(_number, row))) + "," for row in values), "], dtype=float)"
    )


def _number(value: float) -> str:
    return "np.nan" if np.isnan(value) else exact(value)
