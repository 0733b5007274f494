"""Writing a file so that it is either the old one or the whole new one."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.errors import UserError
from core.words import later, tr

_ADVICE = {
    errno.ENOSPC: later("Free some space, or save it on another disk."),
    errno.ENOENT: later("Check that its folder exists."),
    errno.EACCES: later("Close it in any other program, or save it in another folder."),
}
_IS_WINDOWS = os.name == "nt"
# Windows keeps these names for devices, whatever follows a dot. A colon hides a file inside another.
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?|.*:.*", re.IGNORECASE)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` if the block ends well."""
    if _IS_WINDOWS and _RESERVED.fullmatch(path.name):
        raise UserError(
            tr("Windows does not allow a file called {name}.", name=path.name), tr("Choose another name.")
        )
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
            tr("{path} could not be saved: {cause}.", path=path, cause=str(error.strerror or error).lower()),
            tr(_ADVICE.get(error.errno or 0, later("Save it under another name, or in another folder."))),
        ) from None


def _mode_to_keep(target: Path) -> int | None:
    try:
        status = target.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode := status.st_mode):
        raise UserError(
            tr("{path} is a folder or a device, not a file.", path=target), tr("Give the name of a file.")
        )
    # The name /dev/stdout leads to whatever file the output is being added to, such as a log.
    for stream in (1, 2):
        with suppress(OSError):
            if _is_same_file(status, os.fstat(stream)):
                raise UserError(
                    tr("{path} is where this command’s messages go.", path=target), tr("Choose another name.")
                )
    # Renaming would get round the protection that someone has put on the file.
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise UserError(tr("{path} is read-only.", path=target), tr("Choose another name."))
    return stat.S_IMODE(mode)


def _is_same_file(one: os.stat_result, other: os.stat_result) -> bool:
    """Some drives, such as WebDAV, give every file the ID 0."""
    return one.st_ino != 0 and os.path.samestat(one, other)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def refuse_to_overwrite(output: Path, *others: Path | None) -> None:
    """Raises if `output` is one of the others under any name, such as a link."""
    for other in filter(None, others):
        is_same = False
        with suppress(OSError):
            is_same = Path(os.path.realpath(output)) == Path(os.path.realpath(other))
            is_same = is_same or _is_same_file(output.stat(), other.stat())
        if is_same:
            raise UserError(
                tr("Writing {output} would overwrite {other}.", output=output, other=other),
                tr("Choose another name for the output."),
            )
