"""Loads the pages of the help in the user's language, and searches them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from core import __version__
from core.words import tr
from resources import FOLDER

# This matches the marks that start a heading or an item of a list. Translators never see them.
_START = re.compile(r"(#+ |- |\d+\. )?(.*)")
_GLOSSARY = "glossary"


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    markdown: str


def help_files() -> list[Path]:
    """Lists the pages' files in order. Each is named for its place and subject, and starts with its title."""
    return sorted((FOLDER / "help").glob("*.md"))


def reworded(markdown: str, reword: Callable[[str], str]) -> str:
    """Applies `reword` to each heading, paragraph, item and cell. A paragraph is one line of the file."""

    def cell(text: str) -> str:
        return f" {reword(text.strip())} " if re.search(r"\w", text) else text

    def line(text: str) -> str:
        if text.startswith("|"):
            return "|".join(map(cell, text.split("|")))
        return _START.sub(lambda parts: (parts[1] or "") + reword(parts[2]), text, 1) if text.strip() else ""

    return "\n".join(map(line, markdown.splitlines())) + "\n"


def load_pages() -> list[Page]:
    pages = []
    for path in help_files():
        name = path.stem.partition("-")[2]
        text = reworded(path.read_text(encoding="utf-8"), tr).replace("{version}", __version__)
        if name == _GLOSSARY:
            top, *entries = (part.strip() for part in text.split("\n## "))
            text = "\n\n## ".join([top, *sorted(entries, key=str.casefold)]) + "\n"
        pages.append(Page(name, text.partition("\n")[0].removeprefix("# "), text))
    return pages


def search(pages: list[Page], query: str) -> list[str]:
    """Finds the sections with a word that starts with each word of the query. Headings that match lead."""
    # Chinese has no spaces, so there a word may start anywhere.
    words = [re.compile(rf"(?<![a-zà-џ0-9]){re.escape(word)}") for word in query.casefold().split()]

    def holds(text: str) -> bool:
        return all(word.search(text.casefold()) for word in words)

    sections = [section for page in pages for section in re.split(r"^#+ ", page.markdown, flags=re.MULTILINE)]
    found = [section for section in sections if section.partition("\n")[2].strip() and holds(section)]
    return [f"## {section}" for section in sorted(found, key=lambda text: not holds(text.partition("\n")[0]))]
