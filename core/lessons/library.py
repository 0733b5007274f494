"""The lessons that come with the app. The menu reads this at start-up, so it imports nothing heavy."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from resources import FOLDER

SUFFIX = ".toml"


@dataclass(frozen=True)
class BuiltIn:
    id: str
    # In English.
    title: str
    path: Path
    suits_own_table: bool


@cache
def built_in_lessons() -> dict[str, BuiltIn]:
    """In order. What the menu needs is in a file's first paragraph: parsing the rest would slow start-up."""
    lessons = {}
    for path in sorted((FOLDER / "lessons").glob(f"*{SUFFIX}")):
        head = tomllib.loads(path.read_text(encoding="utf-8").partition("\n\n")[0])
        lessons[head["id"]] = BuiltIn(head["id"], head["title"], path, "own_table_rows" in head)
    return lessons


def following(id: str) -> BuiltIn | None:
    lessons = built_in_lessons()
    return dict(zip(lessons, list(lessons.values())[1:], strict=False)).get(id)
