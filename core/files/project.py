"""Saves and opens a project's file.

The format's code loads only when it is used, which keeps it out of the start-up of a plain fit.
"""

import zlib
from pathlib import Path

from core.document.hand_in import HandIn
from core.document.project import Project
from core.errors import UserError

SUFFIX = ".dlab"
Fingerprint = tuple[int, ...] | None
# A larger file is not read through just to see whether it has changed.
MAX_CHECKSUM_BYTES = 4_000_000
_NAME_OFFSET = 30
# This is the first member of the zip, so its name is at a fixed place in the file.
_FIRST_MEMBER = b"project.json"


def is_project(path: Path) -> bool:
    """Tells a project by its suffix or, since mail and course sites rename files, by how it starts."""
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
    """Reads what a teacher marks. The tables are read only if the file lacks a model's scores."""
    from core.files.format.unpacking import unpack_hand_in

    return unpack_hand_in(path)


def is_hand_out(path: Path) -> bool:
    from core.files.format.archive import open_archive
    from core.files.format.unpacking import marking_cover

    try:
        with open_archive(path) as archive:
            return marking_cover(archive).coursework.is_hand_out
    except UserError:
        return False


def fingerprint(path: Path) -> Fingerprint:
    """Gives a value that changes when the file's content does, or None if the file has gone."""
    from core.files.format.archive import checksums

    if is_project(path):
        return checksums(path)
    try:
        status = path.stat()
        is_small = path.is_file() and status.st_size <= MAX_CHECKSUM_BYTES
        return status.st_size, zlib.crc32(path.read_bytes()) if is_small else status.st_mtime_ns
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        return ()
