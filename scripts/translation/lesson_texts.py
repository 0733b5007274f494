"""Collects the texts of the built-in lessons and the help, for the catalogue of translations."""

from collections.abc import Iterator
from pathlib import Path

from core.data.samples import table_words
from core.lessons.course import built_in
from core.lessons.facts import step_texts, tidied
from core.lessons.help_pages import help_files, reworded
from core.lessons.library import built_in_lessons


def translatable_texts() -> Iterator[tuple[Path, str]]:
    """Yields each text with its file, in reading order and exactly as it is passed to `tr`."""
    for id, entry in built_in_lessons().items():
        lesson = built_in(id).lesson
        texts = [lesson.title]
        for step in lesson.steps:
            texts += [step.title, *(text for _, text in step_texts(step))]
        yield from ((entry.path, tidied(text)) for text in [*texts, lesson.remember] if text)
    for path in help_files():
        yield from ((path, text) for text in _help_texts(path))


def translatable_words() -> Iterator[tuple[Path, str]]:
    """Yields each column name and label of the lessons' own tables, with its file."""
    for id, entry in built_in_lessons().items():
        lesson = built_in(id).lesson
        for setup in (lesson.setup, *(step.setup for step in lesson.steps)):
            yield from ((entry.path, word) for word in table_words(setup.table or ""))


def _help_texts(path: Path) -> list[str]:
    texts: list[str] = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    reworded(path.read_text(encoding="utf-8"), note)
    return texts
