"""Reads the bytes of a text file in slices, and turns them into text."""

import codecs
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from core import language
from core.data.values.cells import shortened
from core.errors import UserError
from core.progress import checkpoint
from core.table import Table
from core.words import tr

SLICE_BYTES = 200_000

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# The code pages in which Windows saves a table for the speakers of each language.
_CODE_PAGES = {"es": ("cp1252",), "ru": ("cp1251",), "zh": ("gb18030", "big5hkscs", "cp1252")}
# English is also the language of everyone whose own the app does not speak.
_ALL_CODE_PAGES = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "gb18030", "big5hkscs", "cp932", "cp949"),
)
_SEARCHED_LABELS = 100
# What is the same in every code page misleads chardet: long runs of ASCII, numbers, and a sign as in £5.
_NO_EVIDENCE = re.compile(
    rb"(?:^[^\0\n\x80-\xff]*+\n){20,}|[-0-9.,;\s]{2,}|(?<![A-Za-z\x80-\xff])[\x80-\xbf](?![@-\xff])",
    re.MULTILINE,
)


@dataclass
class Survey:
    """Records which unusual bytes a file holds."""

    # This is where the first slice that is not plain ASCII starts, if there is one.
    first_foreign_slice: int | None = None
    has_quotes: bool = False
    has_spaces: bool = False
    has_tabs: bool = False
    # Padding is the zeros, end-of-file marks and inner byte order marks that `plain_text` drops.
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


def detect_encoding(data: Bytes, name: str) -> str:
    """Lets chardet choose among Unicode and the code pages of the user's language."""
    if (start := survey(data).first_foreign_slice) is None:
        return "utf-8"
    import chardet

    code_pages = _CODE_PAGES.get(language.in_use.language, _ALL_CODE_PAGES)
    evidence = data[start : start + 2 * SLICE_BYTES]
    found = chardet.detect(
        _NO_EVIDENCE.sub(b" ", evidence) if len(code_pages) > 1 else evidence,
        include_encodings=("ascii", *_UNICODE, *code_pages),
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if found is None:
        raise UserError(
            tr("{file} is not a text table or a workbook.", file=name),
            tr("Open a CSV, TSV, text, ARFF, xlsx, xls or ods file, or choose the file’s encoding."),
        )
    return found


def as_utf8(data: Bytes, encoding: str) -> Bytes:
    """Returns the text in UTF-8, with a newline among the characters that end its lines."""
    start = data[:SLICE_BYTES].rstrip(b"\r")
    try:
        if codecs.lookup(encoding).name.startswith("utf-8") and start.count(b"\r") == start.count(b"\r\n"):
            return data
        stream = io.TextIOWrapper(io.BytesIO(data[:]), encoding)
    except (LookupError, ValueError):
        raise UserError(
            tr("“{text}” is not the name of an encoding.", text=shortened(encoding)),
            tr("Try utf-8, utf-16 or cp1252."),
        ) from None
    converted = io.BytesIO()
    while text := stream.read(SLICE_BYTES):
        checkpoint()
        converted.write(text.encode())
    return converted.getvalue()


def plain_text(utf8: bytes) -> str:
    """Decodes with newlines as line ends, and drops the padding and byte order marks that exports leave."""
    text = utf8.decode().replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "").replace("\ufeff", "").replace("\x1a", "")


def count_lines(utf8: Bytes) -> int:
    """Counts the lines. NumPy is several times as fast as bytes.count, and does not hold the GIL."""
    ends = sum(int(np.count_nonzero(np.frombuffer(part, np.uint8) == ord("\n"))) for part in slices(utf8))
    return ends + (utf8[-1:] != b"\n")


def is_code_page(encoding: str | None) -> bool:
    """Tells a code page, which can only be guessed, from Unicode."""
    return encoding is not None and not codecs.lookup(encoding).name.startswith("utf")


def foreign_words(table: Table) -> bytes:
    """Returns the bytes of a few names or labels that are not ASCII, for trying other encodings on."""
    encoding = table.reading.used.encoding
    if encoding is None or codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        return b""
    texts = chain(table.names, *(column.levels[:_SEARCHED_LABELS] for column in table.columns))
    words = ", ".join(islice((text for text in texts if not text.isascii()), 3))
    return words[:40].encode(encoding.removesuffix("-sig"), "replace")
