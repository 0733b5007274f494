"""Works out formula columns from the others, and the rows that a rule chooses.

True is 1 and false is 0. A result is blank where a value that it needs is blank, or where it is impossible.
"""

import ast
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.data import messages
from core.data.formula_syntax import FormulaError, Syntax, Token, tokens, written_name
from core.data.values.dates import parse_typed_date
from core.data.values.numbers import parse_typed
from core.progress import checkpoint
from core.table import Column, Floats, Table, match_labels, yes_or_no
from core.words import tr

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


def _known(result: Any, *operands: Floats) -> Floats:
    return np.where(reduce(np.logical_and, map(np.isfinite, (*operands, result))), result, np.nan)


def _joined(operands: list[Floats], is_or: bool) -> Floats:
    """One true part settles an "or", and one false part an "and", even if another part is blank."""
    settles = reduce(np.logical_or, (np.abs(part) > 0 if is_or else part == 0 for part in operands))
    return np.where(settles, is_or, _known(not is_or, *operands))


class _Evaluation:
    def __init__(self, formula: str, table: Table, is_new: bool) -> None:
        """A new formula may name only labels that are there. An old one outlives them."""
        self._syntax, self._table, self._is_new = Syntax(formula), table, is_new

    def values(self) -> Floats:
        with np.errstate(all="ignore"):
            return np.broadcast_to(_known(self._numbers(self._syntax.tree)), self._table.rows).copy()

    def _numbers(self, node: ast.expr) -> Floats:
        checkpoint()
        match node:
            case ast.BinOp(left, sign, right):
                operands = [self._numbers(left), self._numbers(right)]
                return _known(_SIGNS[type(sign)](*operands), *operands)
            case ast.UnaryOp(sign, operand):
                values = self._numbers(operand)
                return _known(_SIGNS[type(sign)](values), values)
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
                    "“{text}” is in quotation marks, so it can only be compared with a column.",
                    text=token.text,
                ),
                tr("Put a name that has spaces in backticks, as in `floor area`."),
            )
        column = self._column(token)
        if column.kind != "category":
            return column.values
        if None not in (answers := [yes_or_no(level) for level in column.levels]):
            return column.by_level(list(map(bool, answers)))
        raise FormulaError(
            token.start,
            tr("“{name}” holds labels, not numbers.", name=column.name),
            tr("Compare it with a label, as in {example}.", example=_example(column)),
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
        if isinstance(left, ast.Name) and isinstance(right, ast.Name):
            one, other = self._syntax.token(left), self._syntax.token(right)
            if pair := self._as_written(one, other, sign) or self._as_written(other, one, sign)[::-1]:
                return _known(_SIGNS[type(sign)](*pair), *pair)
        pair = [self._numbers(left), self._numbers(right)]
        return _known(_SIGNS[type(sign)](*pair), *pair)

    def _refuse_bare_date(self, name: ast.expr, other: ast.expr) -> None:
        """Without quotation marks, 2023-07-01 is a subtraction, and 1990 a day in 1975."""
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
        """A column, and a label, a date or another column of labels as that column would hold it."""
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


def _example(column: Column) -> str:
    return f'{written_name(column.name)} == "{next(iter(column.levels), "")}"'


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
            raise FormulaError(token.start, tr("“{name}” cannot be worked out from itself.", name=name))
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
                column = replace(
                    column, values=_Evaluation(column.formula, table, is_new=False).values(), findings=()
                )
            except FormulaError:
                broken = (messages.BROKEN_FORMULA(name=column.name),)
                column = replace(column, values=np.full(table.rows, np.nan), findings=broken)
            table = _put(table, column)
            stale.add(column.name)
    return table
