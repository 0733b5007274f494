"""The bytes of a text file into text."""

import codecs
import io
import re

import numpy as np

from core.data.values.cells import quoted
from core.errors import UserError
from core.progress import checkpoint

# Unicode, and the code pages that spreadsheets write.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"),
)
_EVIDENCE_BYTES = 32_768
_FOREIGN_WORD = re.compile(rb"[\x80-\xff][A-Za-z\x80-\xff]|[A-Za-z][\x80-\xff]")
_SLICE_BYTES = 1 << 20


def detect_encoding(data: bytes, name: str) -> str:
    if data.isascii() and b"\0" not in data[:_EVIDENCE_BYTES]:
        return "utf-8"
    import chardet

    found = chardet.detect(
        _evidence(data),
        include_encodings=ENCODINGS,
        compat_names=False,
        no_match_encoding=None,
        empty_input_encoding="cp1252",
    )["encoding"]
    if found is None:
        raise UserError(
            f"{name} is not a table of text or a workbook.",
            "Open a CSV, TSV, text, xlsx, xls or ods file.",
        )
    return "utf-8" if found == "ascii" else found


def _evidence(data: bytes) -> bytes:
    """The first lines with words that are not ASCII.

    Given the numbers too, or a lone sign as in £5, chardet names the wrong code page for one file in three.
    """
    if b"\0" in (start := data[:_EVIDENCE_BYTES]):  # UTF-16 or no text at all, so it has no lines to pick
        return start
    stream = io.BytesIO(data)
    while (part := stream.read(_EVIDENCE_BYTES) + stream.readline()) and part.isascii():
        checkpoint()
    return b"".join(filter(_FOREIGN_WORD.search, part.splitlines(keepends=True)))


def as_utf8(data: bytes, encoding: str) -> bytes:
    """The text in UTF-8, with a newline among the characters that end its lines."""
    try:
        stream = io.TextIOWrapper(io.BytesIO(data), encoding)
    except (LookupError, ValueError):
        raise UserError(
            f"{quoted(encoding)} is not the name of an encoding.", "Try utf-8, utf-16 or cp1252."
        ) from None
    start = data[:_EVIDENCE_BYTES]
    if codecs.lookup(encoding).name.startswith("utf-8") and start.count(b"\r") == start.count(b"\r\n"):
        return data
    converted = io.BytesIO()
    while text := stream.read(_SLICE_BYTES):
        checkpoint()
        converted.write(text.encode())
    return converted.getvalue()


def plain_text(utf8: bytes) -> str:
    """With newlines as line ends, and without the padding and byte order marks that exports leave."""
    text = utf8.decode().replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "").replace("\ufeff", "").replace("\x1a", "")


def count_lines(utf8: bytes) -> int:
    """Several times as fast as bytes.count, and it does not hold the GIL."""
    codes = np.frombuffer(utf8, np.uint8)
    slices = (codes[start : start + _SLICE_BYTES] for start in range(0, len(codes), _SLICE_BYTES))
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in slices) + (not utf8.endswith(b"\n"))


def guess_warnings(encoding: str) -> list[str]:
    if codecs.lookup(encoding).name.startswith("utf"):
        return []
    return [
        f"The file’s encoding was guessed as {encoding}. Choose another if its names or labels look wrong."
    ]
