"""A project's file, which opens anywhere.

The format's code loads only when it is used, which keeps it out of the start-up of a plain fit.
"""

from pathlib import Path

from core.document.hand_in import HandIn
from core.document.project import Project

SUFFIX = ".dlab"
Fingerprint = tuple[int, ...] | None
_NAME_OFFSET = 30
# The first member of the zip, so that its name is at a fixed place in the file.
_FIRST_MEMBER = b"project.json"


def is_project(path: Path) -> bool:
    """By its suffix or, since mail and course sites rename files, by how it starts."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_NAME_OFFSET + len(_FIRST_MEMBER))
    except (OSError, ValueError):
        return False
    return start.startswith(b"PK") and start[_NAME_OFFSET:] == _FIRST_MEMBER


def save_project(project: Project, path: Path) -> None:
    from core.files.format.packing import pack

    pack(project, path)


def load_project(path: Path) -> Project:
    from core.files.format.unpacking import unpack

    return unpack(path)


def read_hand_in(path: Path) -> HandIn:
    """What a teacher marks. Only a file of version 1, which holds no scores, has its tables read."""
    from core.files.format.unpacking import unpack_hand_in

    return unpack_hand_in(path)


def fingerprint(path: Path) -> Fingerprint:
    """Changes when the project in the file does, whatever the file's dates say. None if it has gone."""
    from core.files.format.archive import checksums

    return checksums(path)
