"""A project: all of the work, in one file that opens anywhere."""

from dataclasses import dataclass
from pathlib import Path

from core.document.tab_state import LessonAnswer, TabState
from core.engine.settings import Mode

SUFFIX = ".dlab"
# The first member of the zip, so that its name is at a fixed place in the file.
MANIFEST = "project.json"
_NAME_OFFSET = 30


@dataclass(frozen=True, eq=False)
class Project:
    tabs: dict[Mode, TabState]
    current: Mode
    notes: str = ""
    answers: tuple[LessonAnswer, ...] = ()


def is_project(path: Path) -> bool:
    """By its suffix or, since mail and course sites rename files, by how it starts."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_NAME_OFFSET + len(MANIFEST))
    except (OSError, ValueError):
        return False
    return start.startswith(b"PK") and start[_NAME_OFFSET:] == MANIFEST.encode()


# The format's code loads only when it is used, which keeps it out of the start-up of a plain fit.
def save_project(project: Project, path: Path) -> None:
    from core.files.format.packing import pack

    pack(project, path)


def load_project(path: Path) -> Project:
    from core.files.format.unpacking import unpack

    return unpack(path)
