"""Saving, opening, predicting a whole file, and each export."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.row import Row, alone, versus
from benchmarks.tables import Data, csv_file, made_up, scratch
from benchmarks.timing import Work, best_time, best_times
from core.data.read.reader import read_table
from core.document.project import Project, TabState
from core.files.predictions import predict_file
from core.files.project import load_project, save_project
from core.files.report import write_report
from core.files.script import write_notebook, write_script
from core.files.spreadsheets import write_coefficients, write_history, write_table
from core.training.run import Run


def measure(quick: bool) -> Iterator[Row]:
    large = 100_000 if quick else 1_000_000
    for rows in (100, large):
        data = made_up(rows, 10)
        for name, work in file_work(data).items():
            yield alone(name, data.size, best_time(work, 1))
    data = made_up(large, 10, classes=2)
    yield alone("export a logistic report", data.size, best_time(file_work(data)["export a report"], 1))
    for classes in (0, 2, 3):
        works = file_work(made_up(large, 10, classes))
        works["save a project"]()
        times = best_times(
            works["open a project"], partial(read_table, csv_file(large, 10, classes)), rounds=2
        )
        kind = f"{classes} classes" if classes else "linear"
        yield versus(f"open a project, {kind}", data.size, times[0], "reading its CSV", times[1], 1)
    data = made_up(large // 5, 10)
    yield _batch_prediction(data, data.fit())


def file_work(data: Data) -> dict[str, Work]:
    """In an order that works: a project is saved before it is opened."""
    run = data.fit()
    state = TabState(run.problem.table, run.problem.spec, run=run)
    mode = run.problem.spec.mode or "linear"
    project, saved = Project({mode: state}, mode), scratch(f"{len(data.y)}.dlab")
    return {
        "save a project": partial(save_project, project, saved),
        "open a project": partial(load_project, saved),
        "export a report": partial(write_report, project, scratch("report.html")),
        "export a script with its data": partial(write_script, state, scratch("script.py")),
        "export a notebook with its data": partial(write_notebook, state, scratch("notebook.ipynb")),
        "export the history": partial(write_history, run, scratch("history.csv")),
        "export the coefficients": partial(write_coefficients, run, scratch("coefficients.csv")),
        "save the table as CSV": partial(write_table, state.table, scratch("table.csv")),
    }


def _batch_prediction(data: Data, run: Run) -> Row:
    source, ours, theirs = csv_file(*data.x.shape), scratch("ours.csv"), scratch("theirs.csv")
    intercept, *slopes = run.model.coefficients[0]

    def with_pandas() -> None:
        frame = pd.read_csv(source)
        frame.assign(predicted_y=frame.drop(columns="y") @ slopes + intercept).to_csv(theirs, index=False)

    times = best_times(partial(predict_file, run.problem, run.model, source, ours), with_pandas, rounds=2)
    expected = pd.read_csv(theirs)
    np.testing.assert_allclose(pd.read_csv(ours)[expected.columns], expected, atol=1e-6)
    return versus("predict a file", data.size, times[0], "pandas, without intervals", times[1])
