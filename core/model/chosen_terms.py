"""Terms as a user writes them: `a*b`, `x^2`, with backticks around a name that holds one of these signs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from core.errors import UserError
from core.model.settings import MAX_DEGREE
from core.table import Table
from core.words import tr

_POWER = re.compile(r"(.*?)\s*\^\s*([0-9]{1,9})", re.DOTALL)


def _pieces(text: str, sign: str) -> list[str]:
    """The text cut at each sign that is not between backticks."""
    pieces = [""]
    for place, stretch in enumerate(text.split("`")):
        first, *others = [f"`{stretch}`"] if place % 2 else stretch.split(sign)
        pieces[-1] += first
        pieces += others
    return [piece.strip() for piece in pieces]


def split_terms(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _pieces(text, ",")))


def _factors(text: str) -> list[str]:
    """The name of each factor, as many times as it is multiplied."""
    names: list[str] = []
    for piece in _pieces(text.replace("**", "^") if "`" not in text else text, "*"):
        name, power = found.groups() if (found := _POWER.fullmatch(piece)) else (piece, "1")
        if not name.strip("`") or not int(power) or ("^" in name and not name.endswith("`")):
            raise UserError(
                tr("“{term}” is not a product or a power of columns.", term=text),
                tr("Write a product like a*b, and a power like x^2."),
            )
        if len(names) + int(power) > MAX_DEGREE:
            raise UserError(
                tr("The degree of “{term}” is above {limit}.", term=text, limit=MAX_DEGREE),
                tr("Use a lower power."),
            )
        names += [name.strip("`")] * int(power)
    return names


def term_columns(table: Table, text: str) -> tuple[str, ...]:
    """The term's factors, as the table spells them."""
    columns = [table.column(name) for name in _factors(text)]
    for column, power in Counter(columns).items():
        if power > 1 and column.kind == "category":
            raise UserError(
                tr("“{name}” holds labels, so it has no powers.", name=column.name),
                tr("Multiply it by another column to give each label its own slope."),
            )
    return tuple(column.name for column in columns)


def term_text(names: Iterable[str]) -> str:
    def written(name: str, power: int) -> str:
        return (f"`{name}`" if re.search(r"[*^,]", name) else name) + (f"^{power}" if power > 1 else "")

    return "*".join(written(name, power) for name, power in Counter(names).items())


def renamed_term(text: str, new_names: Mapping[str, str]) -> str:
    return term_text(new_names.get(name, name) for name in _factors(text))
