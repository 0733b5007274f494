"""Rewrites Weka's ARFF, which is CSV under a list of its columns, as plain CSV on the same lines."""

import re

from core.errors import UserError
from core.table import Kind
from core.words import tr

_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s|%[^\n]*\n)*+@relation\b", re.IGNORECASE)
_DATA = re.compile(rb"^[ \t]*@data\b[^\n]*", re.IGNORECASE | re.MULTILINE)
_QUOTED = r"'(?:[^'\\\n]|\\.)*'|\"(?:[^\"\\\n]|\\.)*\""
_ATTRIBUTE = re.compile(rf"^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.)", re.IGNORECASE | re.MULTILINE)
_QUOTED_OR_COMMENT = re.compile(rf"{_QUOTED}|%[^\n]*".encode())


def is_arff(utf8: bytes) -> bool:
    return bool(_START.match(utf8))


def as_csv(utf8: bytes, name: str) -> tuple[bytes, int, dict[str, Kind]]:
    """Returns the text, the line of its header, and the columns that are declared to hold labels."""
    data = _DATA.search(utf8)
    if not data or not (attributes := _ATTRIBUTE.findall(utf8[: data.start()].decode())):
        raise UserError(
            tr("{file} is an ARFF file without @attribute lines or a @data line.", file=name),
            tr("Save it again from Weka, or as CSV."),
        )
    rows = utf8[data.end() :]
    if any(mark in rows for mark in (b"'", b"%", b'\\"')):
        rows = _QUOTED_OR_COMMENT.sub(lambda found: _as_cell(found[0].decode()).encode(), rows)
    if rows.lstrip().startswith(b"{"):
        raise UserError(tr("{file} is a sparse ARFF file.", file=name), tr("Save it from Weka as CSV."))
    above = utf8.count(b"\n", 0, data.start())
    header = ",".join(_in_quotes(_unquoted(column)) for column, _ in attributes)
    kinds: dict[str, Kind] = {_unquoted(column): "category" for column, start in attributes if start == "{"}
    return b"\n" * above + header.encode() + rows, above + 1, kinds


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _as_cell(text: str) -> str:
    return "" if text.startswith("%") else _in_quotes(_unquoted(text))
