"""Turns the bytes of a text file into text."""

import codecs
import io
import re
from itertools import chain, islice

import numpy as np

from core import language
from core.data import file_messages
from core.data.read.text.file_bytes import SLICE_BYTES, Bytes, slices, survey
from core.data.values.cells import shortened
from core.errors import UserError
from core.progress import checkpoint
from core.table import Table
from core.words import Message, tr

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
            tr("{file} is not a table of text or a workbook.", file=name),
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
    """Counts several times as fast as bytes.count, and without holding the GIL."""
    ends = sum(int(np.count_nonzero(np.frombuffer(part, np.uint8) == ord("\n"))) for part in slices(utf8))
    return ends + (utf8[-1:] != b"\n")


def guess_warnings(encoding: str) -> list[Message]:
    return (
        [] if codecs.lookup(encoding).name.startswith("utf") else [file_messages.ENCODING(encoding=encoding)]
    )


def foreign_words(table: Table) -> bytes:
    """Returns the bytes of a few names or labels that are not ASCII, for trying other encodings on."""
    encoding = table.reading.used.encoding
    if encoding is None or codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
        return b""
    texts = chain(table.names, *(column.levels[:_SEARCHED_LABELS] for column in table.columns))
    words = ", ".join(islice((text for text in texts if not text.isascii()), 3))
    return words[:40].encode(encoding.removesuffix("-sig"), "replace")
