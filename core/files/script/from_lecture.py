"""A script's loss, penalties and update rule are copied from the source of core/lecture, so they cannot
differ.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from numbers import Real
from typing import Any

from core.files.script.code import blocks, function, lines
from core.formatting import exact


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
