"""Times the reading of a column in each notation, against pandas leaving that column as text."""

import csv
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.row import Row, shape, versus
from benchmarks.tables import scratch
from benchmarks.timing import best_times
from core.data.read.reader import read_table

START = datetime(2000, 1, 1)

# Each makes a cell and its value from a whole number below a million.
NOTATIONS: dict[str, Callable[[int], tuple[str, float]]] = {
    "times like 7:42": lambda n: (f"{n % 3600 // 60}:{n % 60:02}", n % 3600 / 60),
    "times like 1:35:21": lambda n: (str(timedelta(seconds=n % 21_600)), n % 21_600 / 60),
    "feet and inches": lambda n: (f"{4 + n % 36 // 12}'{n % 12}\"", 48 + n % 36),
    "scores like 7 / 10": lambda n: (f"{n % 11} / 10", n % 11),
    "263K beside 1.5M": lambda n: (
        (f"{n % 999}K", n % 999 * 1e3) if n % 2 else (f"{n // 1000 / 10}M", n // 1000 * 1e5)
    ),
    "lakh and crore": lambda n: (
        (f"{n % 99} Lakh", n % 99 * 1e5) if n % 2 else (f"{n // 1000 / 100} Cr", n // 1000 * 1e5)
    ),
    "rents like $1,200/mo": lambda n: (f"${n:,}/mo", n),
    "a unit in two spellings": lambda n: (f"{n / 100} {'kg' if n % 2 else 'kilos'}", n / 100),
    "flags and footnote marks": lambda n: (f"{n / 100}{('', '', ' p', '*')[n % 4]}", n / 100),
    "dates like 20141013T000000": lambda n: (
        f"{START + timedelta(n % 9000):%Y%m%dT%H%M%S}",
        10_957 + n % 9000,
    ),
    "two-digit years": lambda n: (f"{START + timedelta(n % 9000):%d/%m/%y}", 10_957 + n % 9000),
    "yes beside Y": lambda n: (("no", "yes", "N", "Y")[n % 4], n % 2),
}


def measure(rows: int) -> Iterator[Row]:
    numbers = np.random.default_rng(0).integers(1_000_000, size=rows).tolist()
    path = scratch("notation.csv")
    for what, written in NOTATIONS.items():
        cells, values = zip(*map(written, numbers), strict=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("x", "y"), *zip(cells, numbers, strict=True)])
        np.testing.assert_allclose(read_table(path).columns[0].values, values, rtol=1e-12)
        ours, theirs = best_times(partial(read_table, path), partial(pd.read_csv, path), rounds=1)
        yield versus(f"read {what}", shape(rows, 1), ours, "read_csv, which leaves it as text", theirs)
