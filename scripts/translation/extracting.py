"""Everything that a user reads, gathered from the source and the resources."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog

from core.data import samples
from translation import lesson_texts

ROOT = Path(__file__).resolve().parents[2]
# For each function that takes words: where its context is among its arguments, and where the words are.
TRANSLATING: dict[str, tuple[int | None, slice]] = {
    **dict.fromkeys(("tr", "later", "gettext"), (None, slice(0, 1))),
    **dict.fromkeys(("trn", "ngettext"), (None, slice(0, 2))),
    **dict.fromkeys(("trc", "pgettext"), (0, slice(1, 2))),
    "Wording": (None, slice(1, 2)),
    "CountedWording": (None, slice(1, 3)),
}
_HINT = re.compile(r"# Translators: (.*)")


def source_files() -> list[Path]:
    return sorted(path for package in ("core", "gui") for path in (ROOT / package).rglob("*.py"))


def name_of(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _add_source(template: Catalog, path: Path) -> None:
    """Babel's own extractor misses a call inside an f-string."""
    source = path.read_text(encoding="utf-8")
    lines, place = source.splitlines(), path.relative_to(ROOT).as_posix()
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    for call in sorted(
        (c for c in calls if name_of(c) in TRANSLATING), key=lambda c: (c.lineno, c.col_offset)
    ):
        context, wanted = TRANSLATING[name_of(call)]
        texts = [argument.value if isinstance(argument, ast.Constant) else None for argument in call.args]
        words = [text for text in texts[wanted] if isinstance(text, str)]
        if words:
            template.add(
                words[0] if len(words) == 1 else tuple(words),
                locations=[(place, 0)],
                auto_comments=_HINT.findall(lines[call.lineno - 2]),
                context=None if context is None else str(texts[context]),
            )


def _resource_texts() -> Iterator[tuple[Path, str, str | None]]:
    """Yields each text of the samples, lessons and help, with its file and its context."""
    listing = ROOT / "resources/samples/samples.toml"
    yield from ((listing, text, None) for text in samples.translatable_texts())
    yield from ((listing, word, samples.TABLE_WORD) for word in samples.translatable_words())
    yield from ((path, text, None) for path, text in lesson_texts.translatable_texts())
    yield from ((path, word, samples.TABLE_WORD) for path, word in lesson_texts.translatable_words())


def extract() -> Catalog:
    template = Catalog(project="Descent Lab")
    for path in source_files():
        _add_source(template, path)
    for path, text, context in _resource_texts():
        template.add(text, locations=[(path.relative_to(ROOT).as_posix(), 0)], context=context)
    for message in template:
        message.flags -= {"python-format", "python-brace-format"}  # "95% of" is no format
    return template
