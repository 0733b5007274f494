"""The pages of the help, and finding words in them."""

import re
from dataclasses import dataclass

from core import __version__
from resources import FOLDER


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    markdown: str


def load_pages() -> list[Page]:
    """A file is named for its place and its subject, and starts with its title."""
    pages = []
    for path in sorted((FOLDER / "help").glob("*.md")):
        text = path.read_text(encoding="utf-8").replace("{version}", __version__)
        pages.append(Page(path.stem.partition("-")[2], text.partition("\n")[0].removeprefix("# "), text))
    return pages


def search(pages: list[Page], query: str) -> list[str]:
    """The sections with a word that starts with each of these, those that match in their headings first."""
    words = [re.compile(rf"(?<!\w){re.escape(word)}") for word in query.casefold().split()]

    def holds(text: str) -> bool:
        return all(word.search(text.casefold()) for word in words)

    sections = [section for page in pages for section in re.split(r"^#+ ", page.markdown, flags=re.MULTILINE)]
    found = [section for section in sections if section.partition("\n")[2].strip() and holds(section)]
    return [f"## {section}" for section in sorted(found, key=lambda text: not holds(text.partition("\n")[0]))]
