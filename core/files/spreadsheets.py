"""The table, the history and the coefficients as CSV."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from core.analysis.coefficients import INTERCEPT, class_of_each_output
from core.analysis.tab_state import TabState
from core.data.names import unique_names
from core.engine.run import Run
from core.engine.step import Step
from core.files.csv_output import Strip, batches_of, number_strip, text_strip, write_csv
from core.files.description import coefficients_of
from core.files.moment import run_so_far, snapshot
from core.table import Column, Floats, Table

# Working out a step's coefficients, or a cell's text, takes about as long as writing this many numbers.
_STEP_COST, _TEXT_COST = 100, 10


def write_table(table: Table, path: Path) -> None:
    def strips(part: slice) -> Iterator[Strip]:
        for are_plain, columns in groupby(table.columns, _is_plain):
            if are_plain:
                yield number_strip(np.column_stack([column.values[part] for column in columns]))
            else:
                yield from (_column_strip(column, part) for column in columns)

    cost = sum(1 if _is_plain(column) else _TEXT_COST for column in table.columns)
    write_csv(path, table.names, (list(strips(part)) for part in batches_of(table.rows, cost)))


def _is_plain(column: Column) -> bool:
    return column.kind == "number" and not column.strays


def _column_strip(column: Column, part: slice) -> Strip:
    values = column.values[part]
    if column.kind == "number":
        strip = number_strip(values[:, None])
    else:  # labels and dates repeat, so each is spelled once
        _, firsts, places = np.unique(values, return_index=True, return_inverse=True)
        texts = text_strip([[column.text(part.start + row)] for row in firsts.tolist()])
        strip = np.array(texts, object)[places].tolist()
    gaps = np.flatnonzero(np.isnan(values)).tolist()
    strays = text_strip([[column.strays.get(part.start + row, "")] for row in gaps])
    for row, text in zip(gaps, strays, strict=True):
        strip[row] = text
    return strip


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

    def row(step: Step) -> Floats:
        costs = [step.cost] if step.test_cost is None else [step.cost, step.test_cost]
        return np.append(
            [step.number, run.passes(step.number), *costs], problem.model(step.theta).coefficients
        )

    batches = (
        [number_strip(np.array([row(step) for step in run.steps[part]]))]
        for part in batches_of(len(run.steps), _STEP_COST + len(header))
    )
    write_csv(path, unique_names(header)[0], batches)


def write_coefficients(state: TabState, path: Path) -> None:
    """At the current step. A figure that would mislead there is left empty."""
    run = run_so_far(state)
    lines, target = coefficients_of(run), run.problem.target
    figures = {"coefficient": "value", "std_error": "std_error", "low_95": "low", "high_95": "high"}
    figures |= {"p_value": "p_value"} | ({"odds_ratio": "odds_ratio"} if len(target.classes) == 2 else {})
    strips = [
        text_strip([[line.term] if line.label is None else [line.label, line.term] for line in lines]),
        number_strip(np.array([[getattr(line, name) for name in figures.values()] for line in lines], float)),
        text_strip([[line.sentence] for line in lines]),
    ]
    write_csv(path, [*(["class"] if target.outputs > 1 else []), "term", *figures, "meaning"], [strips])
