"""Opens a user's file, and explains whatever stops it from being read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from core.errors import UserError
from core.words import tr


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        if not path.exists():
            raise UserError(tr("There is no file at {path}.", path=path), tr("Check its name and folder."))
        if not path.is_file():
            raise UserError(
                tr("{path} is a folder or a device, not a file.", path=path), tr("Give the name of a file.")
            )
        with path.open("rb") as file:
            yield file
    except MemoryError:
        raise UserError(
            tr("There is not enough memory to read {file}.", file=path.name),
            tr("Close other programs, or use a smaller table."),
        ) from None
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise UserError(
            tr("{file} cannot be opened: {cause}.", file=path.name, cause=cause),
            tr(
                "If the file is open in another program, close it there. Check that you are allowed to "
                "read it."
            ),
        ) from None
