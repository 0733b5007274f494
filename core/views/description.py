"""Describes a run in words and in tables of text, for the window, the report and the terminal."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from core.analysis.coefficients import Coefficient, coefficient_table
from core.analysis.equation import Equation
from core.analysis.held_out import HeldOut
from core.analysis.inference import Inference, infer, withheld
from core.analysis.races import labels
from core.analysis.scores import Scores, score_name, score_rows, score_text, score_values
from core.analysis.significance import SMALLEST_P, rounded_p
from core.formatting import number, percent, whole
from core.model.settings import OPTIMIZER_LABELS
from core.table import Floats
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.run import Run
from core.views.columns import cost_noise
from core.words import later, tr, trc, trn

# A table of text is a header and then its rows.
Cells = list[list[str]]

OUTCOMES = {
    None: later("unfinished"),
    "converged": later("converged"),
    "step_limit": later("did not converge"),
    "diverged": later("diverged"),
    "separated": later("no best fit"),
}


def title(problem: Problem) -> str:
    if not problem.target.classes:
        return tr("Linear regression of {target}", target=problem.target.label)
    return tr("Logistic regression of {target}", target=problem.target.label)


def rows_sentence(problem: Problem) -> str:
    """Says how many of the file's rows are used, counting those that were left out in reading."""
    use = problem.design.row_use
    table = tuple(filter(None, (problem.table.name, problem.table.test_name)))
    total = use.total + problem.table.reading.rows_left_out
    if use.used == total:
        rows = trn("{count} row", "{count} rows", total)
    else:
        rows = trn("{used} of {count} row", "{used} of {count} rows", total, used=use.used)
    if problem.test:
        counts = {"train": len(problem.train), "test": len(problem.test)}
        # Translators: {rows} is "160 rows" or "712 of 891 rows", and {table} a file's name.
        return tr(
            "{rows} of {table}: {train} for training and {test} for testing", rows=rows, table=table, **counts
        )
    return tr("{rows} of {table}", rows=rows, table=table)


def _plan_phrase(plan: Plan) -> str:
    details = [tr("batches of {size}", size=plan.batch_size)] if plan.optimizer == "minibatch" else []
    if plan.halves_after:
        details.append(tr("rate falling from {rate}", rate=plan.rate))
    elif plan.has_rate:
        details.append(tr("rate {rate}", rate=plan.rate))
    details += [tr("from step {number}", number=plan.first_step)] if plan.first_step else []
    name = tr(OPTIMIZER_LABELS[plan.optimizer])
    return f"{name} ({trc('list', ', ').join(details)})" if details else name


def method_sentence(run: Run) -> str:
    steps = trn("{count} step", "{count} steps", run.last.number)
    return " → ".join(map(_plan_phrase, run.plans)) + "; " + steps


def equation_pieces(equation: Equation) -> list[str]:
    """Returns the equation's text, cut where a line may break: before each term's sign."""
    return re.split(r" (?=[+−] \S)", str(equation))


def cost_text(run: Run) -> str:
    return number(run.last.cost if run.last.cost > cost_noise(run.problem) else 0.0, 6)


def run_cells(runs: Sequence[Run]) -> Cells:
    rows = (
        [
            label,
            tr(OUTCOMES[run.status]),
            whole(run.last.number),
            number(run.passes(run.last.number), 3),
            cost_text(run),
        ]
        for run, label in zip(runs, labels(runs), strict=True)
    )
    return [[trc("noun", "run"), tr("outcome"), tr("steps"), tr("epochs"), tr("final cost")], *rows]


def scores_of(run: Run, threshold: float) -> dict[str, Scores]:
    """Scores the run on the training rows ("train"), and on the test rows ("test") if there are any."""
    parts = {"train": run.problem.train, "test": run.problem.test}
    return {name: score_rows(run.model, rows, threshold) for name, rows in parts.items() if rows}


def score_cells(scores: dict[str, Scores]) -> Cells:
    """Returns a table of scores with a row for each set of rows."""
    names = {"train": trc("rows", "train"), "test": trc("rows", "test")}
    values = {rows: score_values(own, is_training=rows == "train") for rows, own in scores.items()}
    ids = list(next(iter(values.values())))
    rows = ([names.get(name, name), *(score_text(id, own[id]) for id in ids)] for name, own in values.items())
    return [[tr("rows"), *map(score_name, ids)], *rows]


def unseen_sentence(unseen: HeldOut, threshold: float) -> str:
    problem = unseen.problem
    scores = [f"{score_name(id)} {score_text(id, value)}" for id, value in unseen.figures(threshold).items()]
    # Translators: {folds} is such as "10 folds".
    words = {"folds": unseen.method_text, "scores": scores}
    if problem.target.log:
        return tr(
            "On unseen rows ({folds}), for {target} and not its log: {scores}.",
            target=problem.target.name,
            **words,
        )
    return tr("On unseen rows ({folds}): {scores}.", **words)


def coefficients_of(run: Run, level: float) -> tuple[list[Coefficient], Inference | None]:
    inference = infer(run.problem, run.last.theta, level)
    return coefficient_table(run.problem, run.model, inference), inference


class Heading(NamedTuple):
    """This is a column of the coefficient table: its name, a value for each line, and how one is written."""

    name: str
    values: Sequence[Any]
    written: Callable[[Any], str] = number


def coefficient_columns(
    table: Sequence[Coefficient],
    inference: Inference | None,
    inflation: Mapping[str, float | None] | None = None,
    bootstrap: Mapping[tuple[str | None, str], float] | None = None,
) -> list[Heading]:
    """Returns the columns of the coefficient table. One with nothing in it is left out."""
    columns = [
        Heading(trc("of a target", "class"), [line.label for line in table], str),
        Heading(tr("term"), [line.shown_term for line in table], str),
        Heading(tr("coefficient"), [line.value for line in table], partial(number, digits=6)),
    ]
    if bootstrap:
        columns.append(Heading(tr("bootstrap std. error"), [bootstrap.get((c.label, c.term)) for c in table]))
    if inference:
        # Translators: the t statistic, with its degrees of freedom.
        statistic = tr("t ({df} df)", df=int(inference.df)) if math.isfinite(inference.df) else "z"
        columns += [
            Heading(tr("std. error"), [line.std_error for line in table]),
            Heading(statistic, [line.t_value for line in table]),
            Heading(tr("p-value"), [line.p_value for line in table], p_value_text),
            Heading(tr("{level} from", level=percent(inference.level)), [line.low for line in table]),
            Heading(trc("95% from … to", "to"), [line.high for line in table]),
        ]
    columns.append(Heading(tr("odds ratio"), [line.odds_ratio for line in table]))
    if inflation and len(inflation) > 1:
        columns.append(Heading(tr("VIF"), [inflation.get(c.term) for c in table], partial(number, digits=3)))
    return [column for column in columns if any(value is not None for value in column.values)]


def cells_of(columns: Sequence[Heading]) -> Cells:
    texts = ([name, *map(written, values)] for name, values, written in columns)
    return [list(row) for row in zip(*texts, strict=True)]


def p_value_text(value: float | None) -> str:
    if value is None:
        return number(value)
    return f"<{number(SMALLEST_P)}" if value < SMALLEST_P else rounded_p(value)


def why_no_errors(problem: Problem, theta: Floats) -> str:
    """Says why there are no standard errors, or returns an empty text if there are some."""
    if reason := withheld(problem, theta):
        return str(reason)
    if problem.design.perfect:
        return tr("There are no standard errors: the fit is perfect, so every residual is 0.")
    return ""


def withheld_sentence(run: Run) -> str:
    return why_no_errors(run.problem, run.last.theta)
