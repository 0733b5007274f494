"""Reads and writes the zip of a manifest and arrays. Their sizes are checked before anything is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from core.data.read.opening import opened
from core.errors import UserError
from core.files.atomic import replacing
from core.progress import checkpoint
from core.table import Floats
from core.words import join_sentences, later, tr

MANIFEST = "project.json"
FLOAT = "<f8"
MAX_BYTES = 1_000_000_000
MAX_MANIFEST_BYTES = 200_000_000
_CHUNK_BYTES = 1 << 20
# Above this, compressing the arrays would take far longer than writing them.
_MAX_COMPRESSED_BYTES = 8_000_000
# zipfile raises these for a broken archive. The last covers a password and unknown features.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
PART_MISSING = later("A part of it is missing.")
CHANGED = later("The file is incomplete or has been changed.")


class Damaged(Exception):
    """This is raised for a project file that cannot be read, and holds the reason as a sentence."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise Damaged(tr(reason))


def _check_size(path: Path, total: int, manifest: int = 0) -> None:
    if total > MAX_BYTES or manifest > MAX_MANIFEST_BYTES:
        raise UserError(
            tr("{name} is too large.", name=path.name),
            tr(
                "A project can hold {most} MB, of which {text} MB may be text. "
                "Use a smaller table, or remove some kept runs.",
                most=MAX_BYTES // 10**6,
                text=MAX_MANIFEST_BYTES // 10**6,
            ),
        )


def write_archive(path: Path, manifest: bytes, arrays: Mapping[str, Floats]) -> None:
    total, done = len(manifest) + sum(array.nbytes for array in arrays.values()), 0
    _check_size(path, total, len(manifest))
    method = zipfile.ZIP_DEFLATED if total < _MAX_COMPRESSED_BYTES else zipfile.ZIP_STORED
    with replacing(path) as file, zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, content in {MANIFEST: manifest, **arrays}.items():
            data = content if isinstance(content, bytes) else _bytes_of(np.ascontiguousarray(content, FLOAT))
            with archive.open(name, "w") as member:
                for start in range(0, len(data), _CHUNK_BYTES):
                    checkpoint(done / total)
                    done += member.write(data[start : start + _CHUNK_BYTES])


def _bytes_of(array: Floats) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


class Archive:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self.name = archive, path.name
        self._arrays: dict[str, Floats] = {}
        self._members = {member.filename: member for member in archive.infolist()}
        require(MANIFEST in self._members, PART_MISSING)
        self._total, self._done = sum(member.file_size for member in archive.infolist()), 0
        _check_size(path, self._total, self._members[MANIFEST].file_size)

    def _read(self, name: str) -> np.ndarray:
        require(name in self._members, PART_MISSING)
        member = self._members[name]
        require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), CHANGED)
        content = np.empty(member.file_size, np.uint8)
        with _zip_faults(), self._archive.open(member) as file:
            for start in range(0, len(content), _CHUNK_BYTES):
                checkpoint(min(1.0, self._done / self._total))
                part = content[start : start + _CHUNK_BYTES]
                part[:] = np.frombuffer(file.read(len(part)), np.uint8).reshape(len(part))
                self._done += len(part)
        return content

    def manifest(self) -> bytes:
        return self._read(MANIFEST).tobytes()

    def array(self, name: str) -> Floats:
        """Reads an array only once, so tables that shared a column when they were saved share it again."""
        if name not in self._arrays:
            content = self._read(name)
            require(len(content) % 8 == 0, CHANGED)
            self._arrays[name] = content.view(FLOAT).astype(float, copy=False)
        return self._arrays[name]


@contextmanager
def _zip_faults() -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS:
        raise Damaged(tr(CHANGED)) from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with opened(path) as file:
            # The zip's own index takes some room.
            _check_size(path, path.stat().st_size - _MAX_COMPRESSED_BYTES)
            if file.read(2) != b"PK":
                raise UserError(
                    tr("{name} is not a Descent Lab project.", name=path.name),
                    tr("Choose a file that was saved as a project."),
                )
            with _zip_faults():
                archive = zipfile.ZipFile(file)
            yield Archive(archive, path)
    except Damaged as reason:
        headline = tr("{name} is damaged.", name=path.name)
        raise UserError(join_sentences([headline, str(reason)]), tr("Open another copy of it.")) from None


def checksums(path: Path) -> tuple[int, ...] | None:
    """Returns each member's CRC from the zip's index: None if there is no file, and none if it is no zip."""
    try:
        with zipfile.ZipFile(path) as archive:
            return tuple(member.CRC for member in archive.infolist())
    except FileNotFoundError:
        return None
    except _ZIP_FAULTS:
        return ()
