"""A user's formula as NumPy source. It is built from the parsed tree, so none of the user's text is in it."""

import ast
from collections.abc import Mapping

from core.data.formulas import FUNCTIONS, Syntax
from core.formatting import exact
from core.table import Table, match_labels

_SIGNS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.UAdd: "+", ast.USub: "-"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}


class NotPlain(Exception):
    """The formula leans on the app's reading of dates or labels."""


def formula_code(formula: str, table: Table, variables: Mapping[str, str], is_rule: bool = False) -> str:
    """`variables` hold the columns' own values, by the columns' names."""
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
