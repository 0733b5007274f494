"""Times the reading of each kind of file, with all detection, against pandas when it is told the format."""

import csv
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import notations
from benchmarks.row import Row, shape, versus
from benchmarks.tables import csv_file, made_up, scratch
from benchmarks.timing import best_times
from core.data.read.reader import read_table
from core.progress import watched_by

FEATURES = 10


def measure(quick: bool) -> Iterator[Row]:
    rows = 100_000 if quick else 1_000_000
    clean = csv_file(rows, FEATURES)
    bare, text = partial(pd.read_csv, clean), clean.read_bytes()
    yield _reading("a clean CSV", clean, "bare read_csv", bare, 0.85)
    ours, theirs = best_times(partial(_read_as_the_window_does, clean), bare, rounds=2)
    yield versus("read a clean CSV in the window", shape(rows, FEATURES), ours, "bare read_csv", theirs)
    wide = csv_file(rows // 10, 5 * FEATURES)
    yield _reading("a clean CSV", wide, "bare read_csv", partial(pd.read_csv, wide), 0.85)
    commas = _written(text.translate(bytes.maketrans(b",.", b";,")))
    yield _reading("decimal commas", commas, "bare read_csv of the clean file", bare, 0.25)
    lines = text.split(b"\n")
    for line in range(rows // 7, rows, rows // 7):
        lines[line] = b"lost" + lines[line][lines[line].index(b",") :]
    yield _reading("stray cells", _written(b"\n".join(lines)), "bare read_csv of the clean file", bare, 0.25)
    names = "".join(f"@attribute {name} real\n" for name in lines[0].decode().split(","))
    arff = _written(f"@relation made_up\n{names}@data".encode() + text[len(lines[0]) :])
    yield _reading("ARFF", arff, "bare read_csv of the clean file", bare)
    yield from notations.measure(rows)
    yield from _other_text(rows // 10)
    yield from _workbooks(rows // 50)


def _read_as_the_window_does(path: Path) -> None:
    with watched_by(lambda _: None):
        read_table(path)


def _written(content: bytes) -> Path:
    path = scratch("variant.txt")
    path.write_bytes(content)
    return path


def _reading(what: str, path: Path, peer: str, read: Callable[[], Any], times: float | None = None) -> Row:
    table, frame = read_table(path), read()
    np.testing.assert_allclose(table.columns[-1].values, frame.iloc[:, -1], rtol=1e-15)
    assert len(table.columns) == frame.shape[1]
    ours, theirs = best_times(partial(read_table, path), read, rounds=2)
    return versus(f"read {what}", shape(table.rows, len(table.columns) - 1), ours, peer, theirs, times)


def _other_text(rows: int) -> Iterator[Row]:
    text = csv_file(rows, FEATURES).read_text(encoding="utf-8")
    for what, content, separator, encoding in (
        ("tabs in UTF-16", text.replace(",", "\t"), "\t", "utf-16"),
        ("runs of spaces", text.replace(",", "   "), r"\s+", "utf-8"),
        ("a legacy code page", text.replace("x", "площадь "), ",", "cp1251"),
    ):
        path = _written(content.encode(encoding))
        yield _reading(what, path, "read_csv", partial(pd.read_csv, path, sep=separator, encoding=encoding))
    frame = made_up(rows, FEATURES, is_messy=True).frame
    path = _written(frame.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode())
    yield _reading("quoted labels and blanks", path, "read_csv", partial(pd.read_csv, path))
    frame.insert(0, "day", np.datetime64("2000-01-01") + np.arange(rows) % 9_000)
    path = _written(frame.to_csv(index=False).encode())
    yield _reading(
        "dates, labels and blanks", path, "read_csv", partial(pd.read_csv, path, parse_dates=["day"])
    )


def _workbooks(rows: int) -> Iterator[Row]:
    frame = made_up(rows, FEATURES).frame
    xlsx, ods = scratch("book.xlsx"), scratch("book.ods")
    frame.to_excel(xlsx, index=False, header=False)
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    lines = (
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in frame.to_numpy()
    )
    sheet = f'<table:table table:name="Sheet">{"".join(lines)}</table:table>'
    with zipfile.ZipFile(ods, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    for path in (xlsx, ods):
        peer = partial(pd.read_excel, path, header=None, engine="calamine")
        yield _reading(path.suffix[1:], path, "read_excel with calamine", peer)
