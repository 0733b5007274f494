"""The zip itself: a manifest and arrays, with their sizes checked before anything is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from core.errors import UserError
from core.files.atomic import replacing
from core.files.format.schema import FLOAT, MOST_BYTES, MOST_MANIFEST_BYTES
from core.files.project import MANIFEST
from core.progress import checkpoint
from core.table import Floats

_CHUNK_BYTES = 1 << 20
# Above this, squeezing the arrays would take far longer than writing them.
_SQUEEZED_BYTES = 8_000_000
# What zipfile raises for a broken archive. The last covers a password and unknown features.
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Damaged(Exception):
    """Holds the reason, as a clause."""


def require(holds: object, reason: str) -> None:
    if not holds:
        raise Damaged(reason)


def _check_size(path: Path, total: int, manifest: int = 0) -> None:
    for size, most, what in ((total, MOST_BYTES, "data"), (manifest, MOST_MANIFEST_BYTES, "text")):
        if size > most:
            raise UserError(
                f"{path.name} is too large: it unpacks to {size / 1e9:.2f} GB of {what}, "
                f"and the limit for a project is {most / 1e9:g} GB."
            )


def write_archive(path: Path, manifest: bytes, arrays: Mapping[str, Floats]) -> None:
    total, done = len(manifest) + sum(array.nbytes for array in arrays.values()), 0
    _check_size(path, total, len(manifest))
    method = zipfile.ZIP_DEFLATED if total < _SQUEEZED_BYTES else zipfile.ZIP_STORED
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
        self._archive = archive
        self._members = {member.filename: member for member in archive.infolist()}
        require(MANIFEST in self._members, f"it has no {MANIFEST}")
        self._total, self._done = sum(member.file_size for member in archive.infolist()), 0
        _check_size(path, self._total, self._members[MANIFEST].file_size)

    def _read(self, name: str) -> np.ndarray:
        require(name in self._members, "a part of it is missing")
        member = self._members[name]
        require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "it is packed strangely")
        content = np.empty(member.file_size, np.uint8)
        with _zip_faults(), self._archive.open(member) as file:
            for start in range(0, len(content), _CHUNK_BYTES):
                checkpoint(min(1.0, self._done / self._total))
                part = content[start : start + _CHUNK_BYTES]
                part[:] = np.frombuffer(file.read(len(part)), np.uint8).reshape(len(part))
                self._done += len(part)
        return content

    def manifest(self) -> memoryview:
        return self._read(MANIFEST).data

    def array(self, name: str) -> Floats:
        content = self._read(name)
        require(len(content) % 8 == 0, "an array is cut short")
        return content.view(FLOAT).astype(float, copy=False)


@contextmanager
def _zip_faults() -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS:
        raise Damaged("it has been cut short or changed") from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        if not path.is_file():
            raise UserError(f"There is no project file at {path}.", "Check its name and folder.")
        _check_size(path, path.stat().st_size - _SQUEEZED_BYTES)  # the zip's own index takes some room
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise UserError(
                    f"{path.name} is not a Descent Lab project.", "Choose a file that was saved as a project."
                )
            with _zip_faults():
                archive = zipfile.ZipFile(file)
            yield Archive(archive, path)
    except OSError as error:
        raise UserError(
            f"{path.name} cannot be opened: {(error.strerror or 'reading failed').lower()}.",
            "Check that you are allowed to read it, and that no other program has it open.",
        ) from None
