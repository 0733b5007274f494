"""Parses a formula into a tree. Python parses its grammar, and never sees its names or runs it."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from core.errors import UserError
from core.words import tr

MAX_CHARACTERS = 1000
MAX_DEPTH = 100

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))"
    r"|(?P<word>\w[\w.]*)"
    r"|`(?P<name>(?:[^`]|``)+)`"
    r"|[\"“”„«](?P<text>[^\"“”»]*)[\"“”»]|['‘](?P<single>[^'’]*)['’]"
    r"|(?P<sign>\*\*|[=!<>]=|<>|[-+*/^<>=()×·÷−≤≥≠（）])"
    r"|(?P<other>\S)"
)
_IN_PYTHON = {
    **{"^": "**", "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="},
    **{"×": "*", "·": "*", "÷": "/", "−": "-", "（": "(", "）": ")"},
}
_KEYWORDS = ("and", "or", "not")


class FormulaError(UserError):
    def __init__(self, position: int, headline: str, advice: str = "") -> None:
        super().__init__(headline, advice)
        # Where the mistake is, as an index into the formula.
        self.position = position


class Token(NamedTuple):
    sort: Literal["number", "name", "function", "text", "sign"]
    text: str
    start: int
    end: int


def tokens(formula: str) -> Iterator[Token]:
    if len(formula) > MAX_CHARACTERS:
        raise _too_long(MAX_CHARACTERS)
    for found in _TOKEN.finditer(formula):
        group = found.lastgroup or ""
        text, (start, end) = found[group], found.span()
        if group == "other":
            raise _unexpected(text, start)
        if group == "sign" or (group == "word" and text.lower() in _KEYWORDS):
            yield Token("sign", _IN_PYTHON.get(text, text.lower()), start, end)
        elif group == "word" and formula[end:].lstrip().startswith(("(", "（")):
            yield Token("function", text, start, end)
        elif group in ("word", "name"):
            yield Token("name", text.replace("``", "`"), start, end)
        else:
            yield Token("number" if group == "number" else "text", text, start, end)


def written_name(name: str) -> str:
    """Returns a column's name as a formula has to write it."""
    found = _TOKEN.fullmatch(name)
    is_plain = found and found.lastgroup == "word" and name.lower() not in _KEYWORDS
    return name if is_plain else f"`{name.replace('`', '``')}`"


class Syntax:
    """In the tree, every number, name and text is an ast.Name. `token` gives what it stands for."""

    def __init__(self, formula: str) -> None:
        self._tokens = list(tokens(formula))
        if not self._tokens:
            raise FormulaError(0, tr("The formula is empty."), tr("Type one, such as a + b."))
        self._check_brackets()
        parts = [token.text if token.sort == "sign" else "_" for token in self._tokens]
        self._starts = list(accumulate((len(part) + 1 for part in parts[:-1]), initial=0))
        self._check_order(formula)
        try:
            self.tree = ast.parse(" ".join(parts), mode="eval").body
        except SyntaxError as error:
            raise self._misplaced(formula, self._token_at((error.offset or 1) - 1)) from None
        except (RecursionError, MemoryError):
            raise _too_long(0) from None
        level: list[ast.AST] = [self.tree]
        for _ in range(MAX_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise _too_long(0)

    def token(self, node: ast.expr) -> Token:
        """Returns the first token of this part of the tree."""
        return self._token_at(node.col_offset)

    def _token_at(self, offset: int) -> Token:
        return self._tokens[max(0, bisect_right(self._starts, offset) - 1)]

    def _check_brackets(self) -> None:
        opened: list[int] = []
        for token in (token for token in self._tokens if token.sort == "sign"):
            if token.text == "(":
                opened.append(token.start)
            elif token.text == ")" and opened:
                opened.pop()
            elif token.text == ")":
                raise FormulaError(token.start, tr("A closing bracket has no opening one."))
            if len(opened) > MAX_DEPTH:
                raise _too_long(token.start)
        if opened:
            raise FormulaError(opened[-1], tr("A bracket is never closed."), tr("Add the closing one."))

    def _check_order(self, formula: str) -> None:
        """Values and signs take turns. That also rules out the tuples, calls and stars of Python."""
        needs_value = True
        for token in self._tokens:
            sign = token.text if token.sort == "sign" else ""
            if not needs_value and sign in ("", "("):
                raise FormulaError(
                    token.start,
                    tr("A sign is missing before “{text}”.", text=formula[token.start : token.end]),
                    tr("Write * to multiply. Put a name that has spaces in backticks, as in `floor area`."),
                )
            if sign not in ("", "(", "+", "-", "not") if needs_value else sign == "not":
                raise self._misplaced(formula, token)
            needs_value = token.sort == "function" or sign not in ("", ")")
        if needs_value:
            raise FormulaError(
                len(formula), tr("The formula ends too soon."), tr("Add a number or a column’s name.")
            )

    def _misplaced(self, formula: str, token: Token) -> FormulaError:
        return FormulaError(
            token.start, tr("“{text}” cannot stand here.", text=formula[token.start : token.end])
        )


def _too_long(position: int) -> FormulaError:
    return FormulaError(
        position,
        tr("The formula is too long, or has too many parts inside each other."),
        tr("Split it between two columns."),
    )


def _unexpected(text: str, position: int) -> FormulaError:
    if text in "`\"'“”„«‘":
        return FormulaError(
            position, tr("The mark {mark} is never closed.", mark=text), tr("Add the closing one.")
        )
    advice = tr("Use + - * / ^, comparisons such as == and <, and the words and, or, not.")
    if text == ",":
        advice = tr("In a formula, write numbers like 1500 and 2.5.")
    return FormulaError(position, tr("A formula cannot hold “{text}”.", text=text), advice)
