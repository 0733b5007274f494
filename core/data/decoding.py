"""Which encoding a text file is in."""

import codecs
import io

from core.data.cells import quoted
from core.errors import UserError
from core.progress import checkpoint

# Unicode, and the code pages that spreadsheets write.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"),
)
_EVIDENCE_BYTES = 32_768
_SLICE_BYTES = 1 << 20


def detect_encoding(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        _evidence(data), include_encodings=ENCODINGS, compat_names=False, no_match_encoding=None
    )["encoding"]
    if found is None:
        raise UserError(
            f"{name} is not a table of text or a workbook.",
            "Open a CSV, TSV, text, xlsx, xls or ods file.",
        )
    return "utf-8" if found == "ascii" else found


def _evidence(data: bytes) -> bytes:
    """The lines that are not plain ASCII. The others read the same in every code page."""
    start = data[:_EVIDENCE_BYTES]
    if b"\0" in start:  # UTF-16 or no text at all, so it has no lines to pick
        return start
    stream, evidence = io.BytesIO(data), b""
    while len(evidence) < _EVIDENCE_BYTES and (part := stream.read(_SLICE_BYTES) + stream.readline()):
        checkpoint()
        if not part.isascii():
            evidence += b"".join(line for line in part.splitlines(keepends=True) if not line.isascii())
    return evidence or start


def open_text(data: io.BytesIO, encoding: str) -> io.TextIOWrapper:
    """The text, with every kind of line end as a newline."""
    try:
        return io.TextIOWrapper(data, encoding)
    except (LookupError, ValueError):
        raise UserError(
            f"{quoted(encoding)} is not the name of an encoding.", "Try utf-8, utf-16 or cp1252."
        ) from None


def guess_warnings(encoding: str) -> list[str]:
    if codecs.lookup(encoding).name.startswith("utf"):
        return []
    return [
        f"The file’s encoding was guessed as {encoding}. Choose another if its names or labels look wrong."
    ]
