"""Writes the table, the history, the coefficients and the residuals as CSV, in the table's own dialect."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path

import numpy as np

from core import formatting
from core.analysis.coefficients import INTERCEPT, class_of_each_output, coefficient_table
from core.analysis.inference import infer
from core.analysis.residuals import fitted_and_actual, row_checks
from core.data.read.names import unique_names
from core.document.runs import snapshot
from core.files.csv_output import (
    Dialect,
    Strip,
    batches_of,
    dialect_for,
    number_strip,
    text_cell,
    text_strip,
    write_csv,
)
from core.model.settings import USUAL_LEVEL
from core.solvers.twin import Step
from core.table import Column, Floats, Indices, Table
from core.training.run import Run

# Working out a step's coefficients, or a new cell's text, takes about as long as writing this many numbers.
_STEP_COST, _TEXT_COST = 100, 10


def write_table(table: Table, path: Path) -> None:
    dialect = dialect_for(path, table.reading.used)
    formatters: list[Callable[[slice], Strip]] = []
    for are_plain, group in groupby(table.columns, _is_plain):
        columns = list(group)
        if are_plain:
            formatters.append(partial(_plain_strip, columns, dialect))
        else:
            formatters += [_formatter(column, dialect) for column in columns]
    cost = sum(1 if column.kind == "number" else _TEXT_COST for column in table.columns)
    batches = ([format_rows(part) for format_rows in formatters] for part in batches_of(table.rows, cost))
    write_csv(path, table.names, batches, dialect.delimiter)


def _is_plain(column: Column) -> bool:
    return column.kind == "number" and not column.strays


def _plain_strip(columns: list[Column], dialect: Dialect, part: slice) -> Strip:
    return number_strip(np.column_stack([column.values[part] for column in columns]), *dialect)


def _formatter(column: Column, dialect: Dialect) -> Callable[[slice], Strip]:
    @lru_cache(20_000)  # labels and dates repeat
    def cell_text(value: float) -> str:
        if column.kind == "date":
            return formatting.date(value)
        return text_cell(column.levels[int(value)], dialect.delimiter)

    def format_rows(part: slice) -> Strip:
        values = column.values[part]
        if column.kind == "number":
            strip = number_strip(values[:, None], *dialect)
        else:
            strip = ["" if math.isnan(value) else cell_text(value) for value in values.tolist()]
        for row in np.flatnonzero(np.isnan(values)).tolist() if column.strays else ():
            if stray := column.strays.get(part.start + row):
                strip[row] = text_cell(stray, dialect.delimiter)
        return strip

    return format_rows


def write_history(run: Run, path: Path) -> None:
    """Writes each recorded step, with its coefficients in the file's own units."""
    run = snapshot(run)
    problem = run.problem
    dialect = dialect_for(path, problem.table.reading.used)
    terms = [INTERCEPT, *(term.name for term in problem.recipe.terms)]
    parameters = [
        term if label is None else f"{term} ({label})"
        for label in class_of_each_output(run.model)
        for term in terms
    ]
    header = ["step", "passes", "cost", *(["test_cost"] if problem.test else []), *parameters]

    def row(step: Step) -> Floats:
        costs = [step.cost] if step.test_cost is None else [step.cost, step.test_cost]
        return np.append(
            [step.number, run.passes(step.number), *costs], problem.model(step.theta).coefficients
        )

    batches = (
        [number_strip(np.array([row(step) for step in run.steps[part]]), *dialect)]
        for part in batches_of(len(run.steps), _STEP_COST + len(header))
    )
    write_csv(path, unique_names(header)[0], batches, dialect.delimiter)


def write_coefficients(run: Run, path: Path, level: float = USUAL_LEVEL) -> None:
    """Writes the coefficients at the run's last step. A figure that would mislead there is left empty."""
    problem, target = run.problem, run.problem.target
    lines = coefficient_table(problem, run.model, infer(problem, run.last.theta, level))
    delimiter, mark = dialect_for(path, problem.table.reading.used)
    figures = {"coefficient": "value", "std_error": "std_error"}
    figures |= {f"{end}_{100 * level:g}": end for end in ("low", "high")}
    figures |= {"p_value": "p_value"} | ({"odds_ratio": "odds_ratio"} if len(target.classes) == 2 else {})
    numbers = np.array([[getattr(line, name) for name in figures.values()] for line in lines], float)
    strips = [
        text_strip(
            [[line.term] if line.label is None else [line.label, line.term] for line in lines], delimiter
        ),
        number_strip(numbers, delimiter, mark),
        text_strip([[line.sentence] for line in lines], delimiter),
        number_strip(np.array([[line.t_value] for line in lines], float), delimiter, mark),
    ]
    header = [*(["class"] if target.outputs > 1 else []), "term", *figures, "meaning", "t_value"]
    write_csv(path, header, [strips], delimiter)


def write_rows(run: Run, path: Path) -> None:
    """Writes each row's residual at the run's last step, and its influence where that has a meaning."""
    problem, checks = run.problem, row_checks(run.problem, run.last.theta)
    dialect = dialect_for(path, problem.table.reading.used)
    nothing = np.full(len(checks.rows), np.nan)
    influence = [
        nothing if one is None else one for one in (checks.studentized, checks.leverage, checks.cooks)
    ]

    def lines(rows: Indices, is_test: bool, fitted: Floats, actual: Floats, rest: Floats) -> Floats:
        return np.column_stack([rows + 1, np.full(len(rows), is_test), actual, fitted, actual - fitted, rest])

    numbers = lines(checks.rows, False, checks.fitted, checks.actual, np.transpose(influence))
    if test := problem.test:
        rows, no_influence = test.table_rows(), np.full((len(test), len(influence)), np.nan)
        numbers = np.vstack([numbers, lines(rows, True, *fitted_and_actual(run.model, test), no_influence)])
        numbers = numbers[np.argsort(numbers[:, 0])]
    header = "row test actual prediction residual studentized_residual leverage cooks_distance"  # not shown
    batches = ([number_strip(numbers[part], *dialect)] for part in batches_of(*numbers.shape))
    write_csv(path, header.split(), batches, dialect.delimiter)
