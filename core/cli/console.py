"""Reads and writes lines of text in a way that any terminal or pipe can take."""

import codecs
import errno
import io
import os
import re
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TextIO

from core.errors import UserError
from core.words import tr

WIDTH = 100
# Control characters, and those that break a line or turn its direction.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_ASCII = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'", "′": "'", "−": "-", "–": "-", "×": "*", "²": "2", "…": "..."}
)


def _respelled(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    plain = error.object[error.start : error.end].translate(_ASCII)
    return plain.encode("ascii", "backslashreplace").decode(), error.end


codecs.register_error("respell", _respelled)


def prepare_streams() -> None:
    """Switches files and pipes to UTF-8 on Windows, whose old code pages lack most of the world's letters."""
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _write(stream: TextIO | None, text: str) -> bool:
    """Writes the text, and returns False if nobody is reading any more."""
    if stream is None:
        return False
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "respell").decode(encoding))
        stream.flush()
    except OSError as error:
        # Otherwise Python would try the same text again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        is_closed_pipe = error.errno in (errno.EPIPE, errno.EINVAL)  # the second is Windows' word for it
        if stream is sys.stdout and not is_closed_pipe:
            raise UserError(tr("The output could not be written: {cause}.", cause=error.strerror)) from None
        return False
    return True


def write_out(*lines: str) -> bool:
    """Writes lines to standard output, and returns False if the pipe has closed."""
    return _write(sys.stdout, "".join(printable(line) + "\n" for line in lines))


def write_error(*lines: str) -> None:
    _write(sys.stderr, "".join(printable(line) + "\n" for line in lines))


def ask(question: str, on_stderr: bool) -> str | None:
    """Asks a question and returns the line that is typed, or None at the end of input."""
    stream = sys.stderr if on_stderr else sys.stdout
    if sys.stdin is None or not _write(stream, printable(question)):
        return None
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
        sys.stdin.reconfigure(errors="replace")
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):  # no Enter key has ended the question's line
        _write(stream, "\n")
    return line.removeprefix("\N{BYTE ORDER MARK}").strip() if line else None


def wrapped(text: str, first: str = "") -> list[str]:
    """Wraps a paragraph, with its later lines indented to the width of `first`."""
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=" " * _width(first),
        break_long_words=False,
        break_on_hyphens=False,
    )


def aligned(rows: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """Lays out a table, with the text columns aligned left and the numbers after them aligned right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(index: int, cell: str) -> str:
        gap = " " * (widths[index] - _width(cell))
        return cell + gap if index < text_columns else gap + cell

    return [("  " + "   ".join(map(padded, range(len(row)), row))).rstrip() for row in cells]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in text)
