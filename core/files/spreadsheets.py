"""The table, the history and the coefficients as CSV."""

from pathlib import Path

import numpy as np

from core.analysis.coefficients import INTERCEPT, class_of_each_output
from core.analysis.tab_state import TabState
from core.data.names import unique_names
from core.engine.run import Run
from core.files.csv_output import Cells, batches_of, number_cells, write_csv
from core.files.description import coefficients_of
from core.files.moment import run_so_far, snapshot
from core.table import Column, Table


def write_table(table: Table, path: Path) -> None:
    batches = (
        list(zip(*(_column_cells(column, part) for column in table.columns), strict=True))
        for part in batches_of(table.rows, len(table.columns))
    )
    write_csv(path, table.names, batches)


def _column_cells(column: Column, part: slice) -> list[str]:
    if column.kind == "number" and not column.strays:
        return number_cells(column.values[part])
    return [column.text(row) for row in range(part.start, part.stop)]


def write_history(run: Run, path: Path) -> None:
    """Each recorded step, with its coefficients in the file's own units."""
    run = snapshot(run)
    problem = run.problem
    terms = [INTERCEPT, *(term.name for term in problem.recipe.terms)]
    parameters = [
        term if label is None else f"{term} ({label})"
        for label in class_of_each_output(run.model)
        for term in terms
    ]
    header = ["step", "passes", "cost", *(["test_cost"] if problem.test else []), *parameters]

    def rows(part: slice) -> Cells:
        cells = []
        for step in run.steps[part]:
            costs = [step.cost] if step.test_cost is None else [step.cost, step.test_cost]
            coefficients = problem.model(step.theta).coefficients
            cells.append(
                number_cells(np.append([step.number, run.passes(step.number), *costs], coefficients))
            )
        return cells

    write_csv(path, unique_names(header)[0], map(rows, batches_of(len(run.steps), 20 + len(header))))


def write_coefficients(state: TabState, path: Path) -> None:
    """At the current step. A figure that would mislead there is left empty."""
    run = run_so_far(state)
    figures = {"coefficient": "value", "std_error": "std_error", "low_95": "low", "high_95": "high"}
    figures |= {"p_value": "p_value"} | (
        {"odds_ratio": "odds_ratio"} if len(run.problem.target.classes) == 2 else {}
    )
    rows = [
        [
            *([] if line.label is None else [line.label]),
            line.term,
            *number_cells(np.array([getattr(line, name) for name in figures.values()], float)),
            line.sentence,
        ]
        for line in coefficients_of(run)
    ]
    by_class = ["class"] if run.problem.target.outputs > 1 else []
    write_csv(path, [*by_class, "term", *figures, "meaning"], [rows])
