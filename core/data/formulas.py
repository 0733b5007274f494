"""Parses formulas, and works out formula columns and the rows that a rule chooses.

Python parses the grammar of a formula, but never sees its names or runs it. True is 1 and false is 0. A
result is blank where a value that it needs is blank, or where it is impossible.
"""

import ast
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.data import messages
from core.data.values.cells import tidy
from core.data.values.dates import parse_typed_date
from core.data.values.numbers import parse_typed
from core.errors import UserError
from core.progress import checkpoint
from core.table import Column, Floats, Table, match_labels, yes_or_no
from core.words import tr

MAX_CHARACTERS = 1000
MAX_DEPTH = 100

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9０-９]+[.．。]?[0-9０-９]*|[.．。][0-9０-９]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))"
    r"|(?P<word>\w[\w.]*)"
    r"|`(?P<name>(?:[^`]|``)+)`"
    r"|[\"“”„«](?P<text>[^\"“”»]*)[\"“”»]|['‘](?P<single>[^'’]*)['’]"
    r"|(?P<sign>\*\*|[=!<>]=|<>|[-+*/^<>=()×·÷−≤≥≠（）－＋＊／＾＜＞＝])"
    r"|(?P<other>\S)"
)
_IN_PYTHON = {
    **{"^": "**", "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="},
    **{"×": "*", "·": "*", "÷": "/"},
}
_KEYWORDS = ("and", "or", "not")

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "abs": np.abs,
}
_SIGNS: dict[type[ast.AST], Any] = {
    **{ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide, ast.Pow: np.power},
    **{ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal},
    **{ast.Gt: np.greater, ast.GtE: np.greater_equal},
    **{ast.UAdd: np.positive, ast.USub: np.negative, ast.Not: np.logical_not},
}


class FormulaError(UserError):
    def __init__(self, position: int, headline: str, advice: str = "") -> None:
        super().__init__(headline, advice)
        # This is the index in the formula at which the mistake is.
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
        text = tidy(text) if group in ("number", "sign") else text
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
    """Parses a formula into a tree whose leaves are all ast.Name. `token` gives what each stands for."""

    def __init__(self, formula: str) -> None:
        self._formula, self._tokens = formula, list(tokens(formula))
        if not self._tokens:
            raise FormulaError(0, tr("The formula is empty."), tr("Type one, such as a + b."))
        self._check_brackets()
        parts = [token.text if token.sort == "sign" else "_" for token in self._tokens]
        self._starts = list(accumulate((len(part) + 1 for part in parts[:-1]), initial=0))
        self._check_order()
        try:
            self.tree = ast.parse(" ".join(parts), mode="eval").body
        except SyntaxError as error:
            raise self._misplaced(self._token_at((error.offset or 1) - 1)) from None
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
                raise FormulaError(token.start, tr("There is a closing bracket without an opening bracket."))
            if len(opened) > MAX_DEPTH:
                raise _too_long(token.start)
        if opened:
            raise FormulaError(
                opened[-1], tr("A bracket is never closed."), tr("Add the missing bracket or quotation mark.")
            )

    def _check_order(self) -> None:
        """Checks that values and signs take turns, which rules out Python's tuples, calls and stars."""
        needs_value = True
        for token in self._tokens:
            sign = token.text if token.sort == "sign" else ""
            if not needs_value and sign in ("", "("):
                raise FormulaError(
                    token.start,
                    tr("An operator, such as + or *, is missing before “{text}”.", text=self._typed(token)),
                    tr("Write * to multiply. Put a name that has spaces in backticks, as in `floor area`."),
                )
            if sign not in ("", "(", "+", "-", "not") if needs_value else sign == "not":
                raise self._misplaced(token)
            needs_value = token.sort == "function" or sign not in ("", ")")
        if needs_value:
            raise FormulaError(
                len(self._formula), tr("The formula ends too soon."), tr("Add a number or a column’s name.")
            )

    def _typed(self, token: Token) -> str:
        return self._formula[token.start : token.end]

    def _misplaced(self, token: Token) -> FormulaError:
        headline = tr("“{text}” is not allowed at this place in the formula.", text=self._typed(token))
        return FormulaError(token.start, headline)


def _too_long(position: int) -> FormulaError:
    return FormulaError(
        position,
        tr("The formula is too long, or has too many parts inside each other."),
        tr("Calculate a part of the formula in another column first."),
    )


def _unexpected(text: str, position: int) -> FormulaError:
    if text in "`\"'“”„«‘":
        return FormulaError(
            position,
            tr("There is an opening {mark} without a closing one.", mark=text),
            tr("Add the missing bracket or quotation mark."),
        )
    advice = tr("Use + - * / ^, comparisons such as == and <, and the words and, or, not.")
    if text == ",":
        advice = tr("In a formula, write numbers like 1500 and 2.5.")
    return FormulaError(position, tr("A formula cannot contain “{text}”.", text=text), advice)


def _known(result: Any, *operands: Floats) -> Floats:
    """Blanks the result wherever it or one of its operands is not finite."""
    return np.where(reduce(np.logical_and, map(np.isfinite, (*operands, result))), result, np.nan)


def _applied(sign: ast.AST, *operands: Floats) -> Floats:
    return _known(_SIGNS[type(sign)](*operands), *operands)


def _joined(operands: list[Floats], is_or: bool) -> Floats:
    """Works out an "or" or an "and". One part can settle it, even if another part is blank."""
    settles = reduce(np.logical_or, (np.abs(part) > 0 if is_or else part == 0 for part in operands))
    return np.where(settles, is_or, _known(not is_or, *operands))


class _Evaluation:
    def __init__(self, formula: str, table: Table, is_new: bool) -> None:
        """Prepares the formula. A new one may name only labels that are there; an old one outlives them."""
        self._syntax, self._table, self._is_new = Syntax(formula), table, is_new

    def values(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.broadcast_to(_known(self._numbers(self._syntax.tree)), self._table.rows).copy()

    def _numbers(self, node: ast.expr) -> Floats:
        checkpoint()
        match node:
            case ast.BinOp(left, sign, right):
                return _applied(sign, self._numbers(left), self._numbers(right))
            case ast.UnaryOp(sign, operand):
                return _applied(sign, self._numbers(operand))
            case ast.BoolOp(sign, parts):
                return _joined([self._numbers(part) for part in parts], isinstance(sign, ast.Or))
            case ast.Compare(left, signs, rest):
                return _joined(list(map(self._compared, [left, *rest], signs, rest)), is_or=False)
            case ast.Call(name, [argument]):
                return _known(self._function(self._syntax.token(name))(self._numbers(argument)))
        return self._leaf(self._syntax.token(node))

    def _function(self, token: Token) -> Callable[[Floats], Floats]:
        if function := FUNCTIONS.get(token.text.lower()):
            return function
        raise FormulaError(
            token.start,
            tr("There is no function named “{name}”.", name=token.text),
            tr("The functions are {names}. Write * to multiply.", names=tuple(FUNCTIONS)),
        )

    def _leaf(self, token: Token) -> Floats:
        if token.sort == "number":
            return np.array(float(token.text))
        if token.sort == "text":
            raise FormulaError(
                token.start,
                tr(
                    "“{text}” is in quotation marks, so it is read as a label or a date, not as a "
                    "column's name.",
                    text=token.text,
                ),
                tr("Put a name that has spaces in backticks, as in `floor area`."),
            )
        column = self._column(token)
        if column.kind != "category":
            return column.values
        if None not in (answers := [yes_or_no(level) for level in column.levels]):
            return column.by_level(list(map(bool, answers)))
        example = f'{written_name(column.name)} == "{column.levels[0]}"'
        raise FormulaError(
            token.start,
            tr("“{name}” holds labels, not numbers.", name=column.name),
            tr("Compare it with a label, as in {example}.", example=example),
        )

    def _column(self, token: Token) -> Column:
        if column := self._table.find(token.text):
            return column
        raise FormulaError(
            token.start,
            tr("There is no column named “{name}” in {table}.", name=token.text, table=self._table.name),
            tr("Check its spelling. If it is a label, put it in quotation marks."),
        )

    def _compared(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Floats:
        self._refuse_bare_date(left, right)
        self._refuse_bare_date(right, left)
        pair = []
        if isinstance(left, ast.Name) and isinstance(right, ast.Name):
            one, other = self._syntax.token(left), self._syntax.token(right)
            pair = self._as_written(one, other, sign) or self._as_written(other, one, sign)[::-1]
        return _applied(sign, *(pair or map(self._numbers, (left, right))))

    def _refuse_bare_date(self, name: ast.expr, other: ast.expr) -> None:
        """Refuses a date without quotation marks: 2023-07-01 is a subtraction, and 1990 a day in 1975."""
        token = self._syntax.token(name)
        is_date = isinstance(name, ast.Name) and token.sort == "name" and self._column(token).kind == "date"
        leaves = (self._syntax.token(node) for node in ast.walk(other) if isinstance(node, ast.Name))
        if is_date and all(leaf.sort == "number" for leaf in leaves):
            raise FormulaError(
                self._syntax.token(other).start,
                tr("“{name}” holds dates, so it cannot be compared with a number.", name=token.text),
                tr("Write the date in quotation marks, as in {example}.", example='"2024-03-19"'),
            )

    def _as_written(self, name: Token, other: Token, sign: ast.cmpop) -> list[Floats]:
        """Returns a column's values, and the label, date or labels beside it as that column holds them."""
        if name.sort != "name":
            return []
        column = self._column(name)
        if column.kind != "category":
            return [column.values, np.array(_quoted_value(column, other))] if other.sort == "text" else []
        if not isinstance(sign, ast.Eq | ast.NotEq):
            return []
        if other.sort == "name":
            if (second := self._column(other)).kind != "category":
                return []
            places = match_labels(second.levels, column.levels)
            return [column.values, second.by_level([-1 if place is None else place for place in places])]
        (place,) = match_labels([other.text], column.levels)
        if place is None and other.sort == "number" and None not in map(yes_or_no, column.levels):
            return []
        if place is None and self._is_new:
            raise FormulaError(
                other.start,
                tr("“{name}” has no label “{label}”.", name=column.name, label=other.text),
                tr("Its labels are {labels}.", labels=column.levels),
            )
        return [column.values, np.array(-1.0 if place is None else place)]


def _quoted_value(column: Column, token: Token) -> float:
    if column.kind == "date":
        value = parse_typed_date(token.text, column.notation.day_first)
        mistake = tr("“{text}” is not a date like 2024-03-19.", text=token.text)
    else:
        value, mistake = parse_typed(token.text), tr("“{text}” is not a number.", text=token.text)
    if value is None:
        raise FormulaError(token.start, mistake)
    return value


def evaluate(formula: str, table: Table, name: str = "") -> Column:
    """Returns the column that a newly typed formula gives. `name` is the column that it is meant for."""
    values = _Evaluation(formula, table, is_new=True).values()
    for token in tokens(formula):
        if token.sort == "name" and name in _needed(table, [token.text]):
            raise FormulaError(token.start, tr("“{name}” cannot be calculated from itself.", name=name))
    return Column(name, "number", values, formula=formula.strip())


def rows_where(rule: str, table: Table) -> NDArray[np.bool_]:
    values = _Evaluation(rule, table, is_new=True).values()
    if np.any((values != 0) & (np.abs(values - 1) > 0)):
        raise FormulaError(
            0, tr("A rule has to be true or false for each row."), tr("Use a comparison, as in Year == 2005.")
        )
    return np.asarray(values == 1)


def named_in(formula: str, table: Table) -> list[str]:
    """Lists the columns that the formula itself names, as the table spells them."""
    found = (table.find(token.text) for token in tokens(formula) if token.sort == "name")
    return list(dict.fromkeys(column.name for column in found if column))


def _needed(table: Table, names: Iterable[str]) -> list[str]:
    """Lists these columns and all that they are worked out from, each after those that it needs."""
    done: dict[str, None] = {}
    opened, waiting = set(), [table.column(name) for name in names]
    while waiting:
        column = waiting[-1]
        if column.name in opened:
            done[waiting.pop().name] = None
        else:
            opened.add(column.name)
            waiting += [table.column(name) for name in named_in(column.formula, table) if name not in opened]
    return list(done)


def sources(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """Lists the plain columns that these come from, in the table's order. A plain one comes from itself."""
    needed = set(_needed(table, names))
    return tuple(column.name for column in table.columns if column.name in needed and not column.formula)


def sources_of(table: Table, name: str) -> tuple[str, ...]:
    """Lists the plain columns behind this one. Most columns are their own, which needs no search."""
    return sources(table, [name]) if table.column(name).formula else (name,)


def renamed(formula: str, table: Table, old: str, new: str) -> str:
    """Returns the formula once the table's column `old` is called `new`."""
    for token in reversed(list(tokens(formula))):
        if token.sort == "name" and table.find(token.text) is table.column(old):
            formula = formula[: token.start] + written_name(new) + formula[token.end :]
    return formula


def _put(table: Table, column: Column) -> Table:
    old = table.find(column.name)
    if old is None or old.name != column.name:
        return replace(table, columns=(*table.columns, column))
    return replace(table, columns=tuple(column if other is old else other for other in table.columns))


def with_formulas(new: Table, like: Table, names: Iterable[str] | None = None) -> Table:
    """Gives new rows the formula columns of `like`: all of them, or those that `names` need."""
    for name in _needed(like, like.names if names is None else names):
        if formula := like.column(name).formula:
            values = _Evaluation(formula, new, is_new=False).values()
            new = _put(new, Column(name, "number", values, formula=formula))
    return new


def followed(table: Table, changed: Collection[str]) -> Table:
    """Works out each formula column again if it follows one of these columns."""
    stale = set(changed)
    for column in map(table.column, _needed(table, (c.name for c in table.columns if c.formula))):
        if column.formula and not stale.isdisjoint([column.name, *named_in(column.formula, table)]):
            try:
                values = _Evaluation(column.formula, table, is_new=False).values()
                column = replace(column, values=values, findings=())
            except FormulaError:
                broken = (messages.BROKEN_FORMULA(name=column.name),)
                column = replace(column, values=np.full(table.rows, np.nan), findings=broken)
            table = _put(table, column)
            stale.add(column.name)
    return table
