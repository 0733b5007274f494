"""A file that is read a slice at a time, so that a large one is never in memory whole."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from core.errors import UserError
from core.progress import checkpoint
from core.words import tr

SLICE_BYTES = 200_000


@dataclass
class Survey:
    """Records which unusual bytes a file holds."""

    # Where the first slice that is not plain ASCII starts, if there is one.
    first_foreign_slice: int | None = None
    has_quotes: bool = False
    has_spaces: bool = False
    has_tabs: bool = False
    # Whether it has the zeros, end-of-file marks or inner byte order marks that `plain_text` drops.
    has_padding: bool = False


class FileBytes:
    """Gives slices of an open file, so that a large one is never in memory whole.

    Unlike a memory map, it cannot crash the program if the file shrinks or its drive is pulled out.
    """

    def __init__(self, file: BinaryIO, path: Path) -> None:
        # An absolute path cannot be taken for an address or a home folder.
        self._file, self.path = file, path.absolute()
        self._size = file.seek(0, io.SEEK_END)
        self.survey: Survey | None = None

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, end, _ = span.indices(self._size)
        self._file.seek(start)
        part = self._file.read(max(0, end - start))
        if len(part) < end - start:
            raise UserError(
                tr("{file} changed while it was being read.", file=self.path.name), tr("Open it again.")
            )
        return part


Bytes = bytes | FileBytes


def slices(data: Bytes) -> Iterator[bytes]:
    for start in range(0, len(data), SLICE_BYTES):
        checkpoint()
        yield data[start : start + SLICE_BYTES]


def survey(data: Bytes) -> Survey:
    """Searches the data for unusual bytes. A file is searched only once."""
    if isinstance(data, FileBytes) and data.survey:
        return data.survey
    found = Survey()
    for number, part in enumerate(slices(data)):
        start, is_ascii = number * SLICE_BYTES, part.isascii()
        if found.first_foreign_slice is None and (not is_ascii or b"\0" in part[:1000]):
            found.first_foreign_slice = start
        found.has_quotes |= b'"' in part
        found.has_spaces |= b" " in part
        found.has_tabs |= b"\t" in part
        found.has_padding |= b"\0" in part or b"\x1a" in part
        if not is_ascii and BOM_UTF8[0] in part:
            found.has_padding |= BOM_UTF8 in data[max(1, start) : start + SLICE_BYTES + 2]
    if isinstance(data, FileBytes):
        data.survey = found
    return found
