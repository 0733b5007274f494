"""Lists the lessons that come with the app. The menu reads this at start-up, so it imports little."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.words import later, tr
from resources import FOLDER

SUFFIX = ".toml"
END_TEST = "end-test"
END_TEST_IS_PUBLIC = later(
    "Anyone who has the app can read the end test and its answers. Change the questions before you use "
    "this test to grade students."
)


@dataclass(frozen=True)
class BuiltIn:
    id: str
    # The title is in English.
    title: str
    path: Path
    suits_own_table: bool


@cache
def built_in_lessons() -> dict[str, BuiltIn]:
    """Returns the lessons in order. Only each file's first paragraph is parsed, to keep start-up quick."""
    lessons = {}
    for path in sorted((FOLDER / "lessons").glob(f"*{SUFFIX}")):
        head = tomllib.loads(path.read_text(encoding="utf-8").partition("\n\n")[0])
        lessons[head["id"]] = BuiltIn(head["id"], head["title"], path, "own_table_rows" in head)
    return lessons


def numbered_titles() -> dict[str, str]:
    """Returns each lesson's title by its id, in the user's language and after its number."""
    return {id: f"{n}. {tr(each.title)}" for n, (id, each) in enumerate(built_in_lessons().items(), 1)}
