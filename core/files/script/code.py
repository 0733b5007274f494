"""These tools write Python source that people will read.

A script's loss, penalties and update rule are copied from the source of core/lecture, so they cannot differ.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from core.data.formulas import FUNCTIONS, Syntax
from core.formatting import exact
from core.table import Table, match_labels

WIDTH = 100


class Section(NamedTuple):
    """A section is one titled part of a script. Users' text goes only into its code, as quoted strings."""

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
    """Writes items between brackets, on one line if that is short and otherwise filled over several."""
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


class Copier:
    """This turns the methods of a loss, a penalty or a rule into plain functions, with all that they use.

    `names` says what the script calls any attribute that does not keep its own name.
    """

    def __init__(self, owner: object, **names: str) -> None:
        self._owner, self._names = owner, names
        self._written: set[str] = set()

    def functions(self, *methods: str) -> str:
        """Returns these methods as functions, after whatever they use that has not been written yet."""
        return blocks(*(self._define(name, getattr(self._owner, name)) for name in methods))

    def inline(self, method: str) -> tuple[str, str, str]:
        """Returns what a method uses, its statements, and the expression that it returns."""
        code = getattr(self._owner, method)
        body = _body(code, with_docstring=False)
        statements, _, returned = self._renamed(body).rpartition("return ")
        return self._needs(code, body), statements.rstrip(), returned

    def _renamed(self, body: str) -> str:
        return re.sub(r"\bself\.(\w+)", lambda found: self._names.get(found[1], found[1]), body)

    def _needs(self, code: Callable[..., Any], body: str) -> str:
        own = {name: getattr(self._owner, name, None) for name in re.findall(r"\bself\.(\w+)", body)}
        shared = {name: code.__globals__.get(name) for name in code.__code__.co_names if name not in own}
        definitions = [self._define(name, value) for name, value in (shared | own).items()]
        constants = [text for text in definitions if "\n" not in text]
        return blocks(lines(*constants), *(text for text in definitions if "\n" in text))

    def _define(self, name: str, value: Any) -> str:
        if name in self._written:
            return ""
        self._written.add(name)
        called = self._names.get(name, name)
        if isinstance(value, Real):
            return f"{called} = {exact(float(value))}"
        if not (inspect.isfunction(value) or inspect.ismethod(value)):
            return ""
        body = _body(getattr(value, "__func__", value), with_docstring=True)
        signature = f"{called}({', '.join(inspect.signature(value).parameters)})"
        return blocks(self._needs(value, body), function(signature, self._renamed(body)))


@cache
def _source(code: Callable[..., Any]) -> str:
    return textwrap.dedent(inspect.getsource(code))


def _body(code: Callable[..., Any], with_docstring: bool) -> str:
    source = _source(getattr(code, "__func__", code))
    node = ast.parse(source).body[0]
    assert isinstance(node, ast.FunctionDef) and node.returns
    last_line_of_heading = node.returns.end_lineno
    if ast.get_docstring(node) and not with_docstring:
        last_line_of_heading = node.body[0].end_lineno
    return textwrap.dedent("\n".join(source.splitlines()[last_line_of_heading:]))


_SIGNS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.UAdd: "+", ast.USub: "-"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}


class NotPlain(Exception):
    """This is raised for a formula that relies on the app's reading of dates or labels."""


def formula_code(formula: str, table: Table, variables: Mapping[str, str], is_rule: bool = False) -> str:
    """Writes a user's formula as NumPy source. `variables` gives the variable that holds each column.

    The source is built from the parsed tree, so none of the user's text is in it.
    """
    syntax = Syntax(formula)

    def is_truth(node: ast.expr) -> bool:
        return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)

    def number(node: ast.expr) -> str:
        if is_truth(node):
            return f"np.where({code(node)}, 1.0, 0.0)"
        return code(node) if isinstance(node, ast.Name | ast.Call) else f"({code(node)})"

    def truth(node: ast.expr) -> str:
        return f"({code(node)})" if is_truth(node) else f"({number(node)} != 0)"

    def compared(left: ast.expr, sign: ast.cmpop, right: ast.expr) -> str:
        name, label = syntax.token(left), syntax.token(right)
        if isinstance(left, ast.Name) and name.sort == "name" and label.sort == "text":
            column = table.column(name.text)
            if (place := match_labels([label.text], column.levels)[0]) is not None:
                return f"{variables[column.name]} {_SIGNS[type(sign)]} {place}"
        return f"{number(left)} {_SIGNS[type(sign)]} {number(right)}"

    def code(node: ast.expr) -> str:
        match node:
            case ast.BinOp(left, sign, right):
                return f"{number(left)} {_SIGNS[type(sign)]} {number(right)}"
            case ast.UnaryOp(ast.Not(), operand):
                return f"np.logical_not{truth(operand)}"
            case ast.UnaryOp(sign, operand):
                return f"{_SIGNS[type(sign)]}{number(operand)}"
            case ast.BoolOp(sign, parts):
                return (" | " if isinstance(sign, ast.Or) else " & ").join(map(truth, parts))
            case ast.Compare(left, signs, rest):
                first, *others = map(compared, [left, *rest], signs, rest)
                return " & ".join(f"({part})" for part in (first, *others)) if others else first
            case ast.Call(name, [argument]) if syntax.token(name).text.lower() in FUNCTIONS:
                inside = number(argument) if is_truth(argument) else code(argument)
                return f"np.{syntax.token(name).text.lower()}({inside})"
        token = syntax.token(node)
        if token.sort == "number":
            return exact(float(token.text))
        if token.sort != "name" or table.column(token.text).levels:
            raise NotPlain
        return variables[table.column(token.text).name]

    return number(syntax.tree) if is_truth(syntax.tree) and not is_rule else code(syntax.tree)
