"""Time and memory at ten times the rows, and memory over a very long run."""

from collections.abc import Iterator
from functools import partial

from benchmarks.files import file_work
from benchmarks.row import Row, duration, megabytes
from benchmarks.tables import csv_file, made_up, scratch
from benchmarks.timing import Work, best_times, peak_bytes
from core.data.read.reader import read_table
from core.files.predictions import predict_file
from core.model.settings import Method

# "About tenfold": a small table fits in the processor's cache, and a large one does not.
MAX_GROWTH = 13
MAX_MEMORY_GROWTH_OVER_STEPS = 2


def measure(quick: bool) -> Iterator[Row]:
    rows = 10_000 if quick else 100_000
    for works, count in ((_fitting, rows), (_writing, rows // 10)):
        small, large = works(count), works(10 * count)
        size = f"{count:,} → {10 * count:,} rows"
        for name in small:
            before, after = best_times(small[name], large[name], rounds=2)
            yield _growth(f"time to {name}", size, duration(before), duration(after), after / before)
            before, after = peak_bytes(small[name]), peak_bytes(large[name])
            yield _growth(f"memory to {name}", size, megabytes(before), megabytes(after), after / before)
    data = made_up(100, 2)
    before, after = (
        peak_bytes(partial(data.fit, method=Method("batch", steps=n))) for n in (rows, 10 * rows)
    )
    size = f"{rows:,} → {10 * rows:,} steps"
    figures = megabytes(before), megabytes(after), after / before
    yield _growth("memory of a long run", size, *figures, MAX_MEMORY_GROWTH_OVER_STEPS)


def _fitting(rows: int) -> dict[str, Work]:
    linear, files = made_up(rows, 10), file_work(made_up(rows, 10))
    return {
        "read a CSV": partial(read_table, csv_file(rows, 10)),
        "fit a linear model": linear.fit,
        "fit a logistic model": made_up(rows, 10, classes=2).fit,
        "fit categories and missing cells": made_up(rows, 10, is_messy=True).fit,
        **{name: files[name] for name in ("save a project", "open a project", "export a report")},
    }


def _writing(rows: int) -> dict[str, Work]:
    data = made_up(rows, 10)
    run, source = data.fit(), csv_file(rows, 10)
    return {
        "predict a file": partial(predict_file, run.problem, run.model, source, scratch("predicted.csv")),
        "save the table as CSV": file_work(data)["save the table as CSV"],
    }


def _growth(work: str, size: str, before: str, after: str, growth: float, most: float = MAX_GROWTH) -> Row:
    return Row(
        work, size, f"{before} → {after} ({growth:.1f}×)", target=f"at most {most}×", met=growth <= most
    )
