"""Finds words in the source that a user would read without their going through the catalogue."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from translation.extracting import TRANSLATING, name_of

# Ends a line whose text looks like words, but is a format, a key, or something that the reader looks for.
NOT_SHOWN = "# not shown"
# Calls whose text is for programs or programmers.
_UNREAD = re.compile(
    r"compile|fullmatch|match|search|sub|split|findall|startswith|endswith|removeprefix|removesuffix|cast"
    r"|TypeVar|ParamSpec|NewType|QKeySequence|QSettings|setStyleSheet|setStyle|setObjectName|getattr|hasattr|einsum"
    r"|(?:Value|Type|Key|Index|Runtime|Assertion|NotImplemented|Lookup|Attribute)Error"
)
_MARKUP = re.compile(r"<[^>]*>?|^[^<]*>|\\[A-Za-z]+|&\w+;|\{[^}]*\}|Descent Lab|(?:Ctrl|Shift|Alt)\+\S*")
_WORDS = re.compile(
    r"\b[A-Za-z][a-z]+[,.:;]? +(?:[A-Za-z][a-z]+|a)\b|^\W*[A-Z][a-z]{2,}\W*$|\0 [a-z]{2,}\b|\b[a-z]{2,} \0"
)


def bypasses(path: Path) -> Iterator[tuple[int, str]]:
    """Line numbers, each with what is wrong there."""
    source = path.read_text(encoding="utf-8")
    lines = source.splitlines()

    def visit(node: ast.AST, at_import: bool) -> Iterator[tuple[int, str]]:
        if isinstance(node, ast.stmt | ast.expr) and _is_passed_over(node, lines):
            return
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        children = [child for child in ast.iter_child_nodes(node) if child is not annotation]
        if isinstance(node, ast.Call) and (name := name_of(node)) in TRANSLATING:
            if any(isinstance(argument, ast.JoinedStr | ast.BinOp) for argument in node.args[:2]):
                yield node.lineno, f"{name} needs a whole sentence, written out"
            if at_import and name.startswith("tr"):
                yield node.lineno, f"{name} runs before the language is known: use later"
            children = [child for child in children if not isinstance(child, ast.Constant)]
        elif (text := _text(node)) is not None:
            if _WORDS.search(_MARKUP.sub("", text)):
                yield getattr(node, "lineno", 0), f"not translated: {text.replace(chr(0), '{}')[:70]!r}"
            children = [child for child in children if not isinstance(child, ast.Constant)]
        for child in children:
            yield from visit(child, at_import and not isinstance(node, ast.FunctionDef | ast.Lambda))

    yield from visit(ast.parse(source), True)


def _is_passed_over(node: ast.stmt | ast.expr, lines: list[str]) -> bool:
    is_block = hasattr(node, "body") and isinstance(node, ast.stmt)
    is_marked = any(NOT_SHOWN in lines[line - 1] for line in (node.lineno, node.end_lineno or node.lineno))
    return (
        (is_marked and not is_block)
        or isinstance(node, ast.Assert)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.Call) and bool(_UNREAD.fullmatch(name_of(node))))
        or (isinstance(node, ast.Subscript) and getattr(node.value, "id", "") == "Literal")
        or (isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "__all__")
    )


def _text(node: ast.AST) -> str | None:
    """With a null for each value that an f-string puts in."""
    if isinstance(node, ast.JoinedStr):
        return "".join(str(part.value) if isinstance(part, ast.Constant) else "\0" for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
