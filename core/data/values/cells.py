"""Tidies the text of a cell, and knows the ways to write "no value"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

_TIDY = (
    {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width forms
    | dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" "))
    | dict.fromkeys(map(ord, "−–—‐‑"), ord("-"))
    | dict.fromkeys(map(ord, "。｡"), ord("."))  # what the point's key types in Chinese
    | dict.fromkeys(map(ord, "’ʼ"), ord("'"))
    | dict.fromkeys(map(ord, "\u200b\u200e\u200f\u061c\ufeff"))
    | {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0) for digit in range(10)}  # Arabic and Persian
    | {0x66A: ord("%"), 0x66C: ord("'"), 0x60C: ord(",")}  # their percent sign, thousands mark and comma
)

# These mean a missing value in any column.
NEVER_LABELS = frozenset(
    {"", "?", "-", "--", "n/a", "nan", "<na>", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
    | {"#null!", "#spill!", "#calc!", "#error!", "#nv", "#wert!", "#н/д", "#дел/0!", "#знач!"}
    | {"#¡div/0!", "#¡valor!", "#n/d", ".", "..", "...", "…", "---", "\\n"}
)
# These mean a missing value among numbers and dates. Among labels, NA may be North America.
NEVER_NUMBERS = NEVER_LABELS | (  # not shown
    {"na", "n.a.", "none", "null", "nil", "nat", "missing", "unknown"}
    | {":", "н/д", "нет данных", "s/d", "n/d", "sin datos", "无", "缺失"}
    | {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞", "nan")}
)
# These say why there is no value. Such a word is a stray, and never makes labels of the numbers beside it.
_ABSENCE = re.compile(
    r"abs(?:ent)?|sick|ill|ex(?:c|cused|empt)?|lost|late|pending|tb[acd]|dn[fs]|dq|error|x"
    r"|no[t ].*|.*n[’']t .*|н|не[т ].*|отсутств.*|болел.*|ausente|falt[aó]|sin .*|缺.*|未.*|请假|\W*"
)


class StoredNumber(str):
    """Marks a number that a workbook stores as one, so that its point is a decimal point in any locale."""

    __slots__ = ()


@dataclass(frozen=True)
class Numbers:
    """Holds a column's plain numbers, read in bulk. Whoever reads it may keep `values` and change them."""

    values: NDArray[np.float64]
    may_have_marks: bool
    # This has the text of each row that is to be read from its text instead.
    others: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Texts:
    """Holds each different text of a column once, and each row's position among them."""

    texts: list[str]
    positions: NDArray[np.intp]


# Each column of a block comes in one of these forms.
Cells = Sequence[str] | Numbers | Texts


def tidy(text: str) -> str:
    """Gives digits, spaces and dashes their ASCII forms."""
    # Not NFKC, which would turn 10² into 102.
    return (text if text.isascii() else text.translate(_TIDY)).strip()


def is_missing(text: str) -> bool:
    return tidy(text).lower() in NEVER_NUMBERS


def is_absence(text: str) -> bool:
    return bool(_ABSENCE.fullmatch(text.lower()))


def is_padded_code(text: str) -> bool:
    """Tells whether the text is like the postal code 02134. Nobody writes an amount so."""
    return len(text) > 4 and text[0] == "0" and text.isdigit()


def shortened(text: str, max_length: int = 40) -> str:
    """Cuts a cell or a line short enough for a message."""
    text = " ".join(text[: 4 * max_length].split())
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def unguarded(text: str) -> str:
    """Removes the apostrophe that keeps a spreadsheet from taking the likes of +ve for a formula."""
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") and len(text) > 2 else text
