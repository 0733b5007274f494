"""Writes a file so that it is either the old one or the whole new one."""

import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, cast

from core.errors import UserError
from core.words import later, tr

_ADVICE = {
    errno.ENOSPC: later("Free some space, or save it on another disk."),
    errno.ENOENT: later("Check that its folder exists."),
    errno.EACCES: later(
        "If the file is open in another program, close it there. Or save it in another folder."
    ),
}
_IS_WINDOWS = os.name == "nt"
# Windows keeps these names for devices, whatever follows a dot. A colon hides a file inside another.
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?|.*:.*", re.IGNORECASE)
_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}
# Up to this size a file is overwritten by a single write, and its old bytes are held to put back.
MAX_BYTES_OVERWRITTEN = 4_000_000


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path` if the block ends well."""
    if _IS_WINDOWS and _RESERVED.fullmatch(path.name):
        raise UserError(
            tr("Windows does not allow a file called {name}.", name=path.name), tr("Choose another name.")
        )
    try:
        target = Path(os.path.realpath(path))  # a link stays a link
        old_mode = _mode_to_keep(target)
        with _renamed_draft(target, old_mode) if _allows_renaming(target) else _copied_draft(target) as file:
            yield file
    except OSError as error:
        raise UserError(
            tr("{path} could not be saved: {cause}.", path=path, cause=str(error.strerror or error).lower()),
            tr(_ADVICE.get(error.errno or 0, later("Save it under another name, or in another folder."))),
        ) from None


def _allows_renaming(target: Path) -> bool:
    """Finds out whether a draft could be renamed to `target`, without making a draft that might have to stay.

    A school's drop-box folder lets files be created, but neither renamed nor deleted. There a new target is
    left behind empty, ready to be filled.
    """
    is_new = not target.exists()
    if is_new:
        target.touch(exist_ok=False)
    try:
        if is_new:
            target.unlink()
        elif _IS_WINDOWS:
            target.rename(target)  # this changes nothing, but needs the right to delete
        else:
            target.rmdir()  # this never removes a file, but the right to delete is checked first
    except OSError as error:
        # A folder that takes no new files at all is no drop box, and refuses the draft with its own reason.
        return not (isinstance(error, PermissionError) and os.access(target.parent, os.W_OK))
    return True


@contextmanager
def _renamed_draft(target: Path, mode: int | None) -> Iterator[BinaryIO]:
    """Yields a draft beside the target, and then renames it."""
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                with suppress(OSError):  # a memory stick has no permissions to set
                    draft.chmod(mode)
            yield file
            _sync(file)
        try:
            draft.replace(target)
        except OSError as error:
            if not (isinstance(error, PermissionError) or error.errno in _UNSUPPORTED):
                raise
            with draft.open("rb") as file:
                _copy_into(target, file)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _copied_draft(target: Path) -> Iterator[BinaryIO]:
    """Yields a draft in the system's temporary folder, and copies it to the target once it is whole."""
    with tempfile.TemporaryFile() as file:
        yield cast(BinaryIO, file)
        _copy_into(target, cast(BinaryIO, file))


def _copy_into(target: Path, draft: BinaryIO) -> None:
    """Overwrites the target with the draft, and puts the old bytes back if that fails."""
    old_size = target.stat().st_size if target.exists() else 0
    if old_size and max(old_size, draft.seek(0, os.SEEK_END)) > MAX_BYTES_OVERWRITTEN:
        raise UserError(
            tr("{path} cannot be replaced safely in this folder.", path=target), tr("Choose another name.")
        )
    old = target.read_bytes() if old_size else b""
    try:
        _overwrite(target, draft)
    except BaseException:
        with suppress(OSError):
            _overwrite(target, BytesIO(old))
        raise


def _overwrite(target: Path, source: BinaryIO) -> None:
    source.seek(0)
    # The file is not emptied first, so that the old bytes still have their space if the disk fills up.
    with open(target, "wb", opener=lambda name, flags: os.open(name, flags & ~os.O_TRUNC, 0o666)) as file:
        shutil.copyfileobj(source, file, MAX_BYTES_OVERWRITTEN)
        file.truncate()
        _sync(file)


def _sync(file: BinaryIO) -> None:
    """Waits until the file is on the disk, on the drives that can tell."""
    file.flush()
    try:
        os.fsync(file.fileno())
    except OSError as error:
        # Windows reports a drive that cannot tell as a bad file descriptor.
        if not (error.errno in _UNSUPPORTED or (_IS_WINDOWS and error.errno == errno.EBADF)):
            raise


def _mode_to_keep(target: Path) -> int | None:
    """Returns the permissions of the file that is there, and refuses one that must not be replaced."""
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
                    tr("{path} is already being used for this command’s messages.", path=target),
                    tr("Choose another name."),
                )
    # Renaming would get round the protection that someone has put on the file.
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise UserError(tr("{path} is read-only.", path=target), tr("Choose another name."))
    return stat.S_IMODE(mode)


def _is_same_file(one: os.stat_result, other: os.stat_result) -> bool:
    """Compares two files by their IDs. Some drives, such as WebDAV, give every file the ID 0."""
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
