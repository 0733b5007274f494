"""Writing a file so that it is either the old one or the whole new one."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import UserError

_ADVICE = {
    errno.ENOSPC: "Free some space, or save it on another disk.",
    errno.ENOENT: "Check that its folder exists.",
    errno.EACCES: "Close it in any other program, or save it in another folder.",
}


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well."""
    try:
        target = Path(os.path.realpath(path))  # a link stays a link
        old_mode = _mode_to_keep(target)
        draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as file:
                if old_mode is not None:
                    with suppress(OSError):  # a memory stick has no permissions to set
                        draft.chmod(old_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise UserError(
            f"{path} could not be saved: {(error.strerror or 'writing failed').lower()}.",
            _ADVICE.get(error.errno or 0, "Save it under another name, or in another folder."),
        ) from None


def _mode_to_keep(target: Path) -> int | None:
    try:
        status = target.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode := status.st_mode):
        raise UserError(f"{target} is a folder or a device, not a file.", "Give the name of a file.")
    # The name /dev/stdout leads to whatever file the output is being added to, such as a log.
    for stream in (1, 2):
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(stream)):
                raise UserError(
                    f"{target} is where this command’s messages go.", "Give the name of another file."
                )
    # Renaming would get round the protection that someone has put on the file.
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise UserError(f"{target} is read-only.", "Save under another name.")
    return stat.S_IMODE(mode)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def refuse_to_overwrite(output: Path, *others: Path | None) -> None:
    """Raises if `output` is one of the others under any name, such as a link."""
    for other in filter(None, others):
        is_same = os.path.realpath(output) == os.path.realpath(other)
        with suppress(OSError):
            is_same = is_same or output.samefile(other)
        if is_same:
            raise UserError(
                f"Writing {output} would overwrite {other}.", "Choose another name for the output."
            )
