"""A finished run in words and tables of text, for the report and the terminal."""

import re

from core.analysis.coefficients import Coefficient, coefficient_table
from core.analysis.equation import Equation
from core.analysis.inference import infer, why_withheld
from core.analysis.scores import Scores, headline_scores, score_rows
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.settings import OPTIMIZER_LABELS
from core.formatting import NO_VALUE, counted, number, percent

SHARES = ("Accuracy", "Majority", "Precision", "Recall")
SMALLEST_P = 0.001


def title(problem: Problem) -> str:
    kind = "Linear" if problem.is_linear else "Logistic"
    return f"{kind} regression of {problem.target.label}"


def rows_sentence(problem: Problem) -> str:
    text = f"{counted(problem.rows_used, 'row')} of {problem.table.name}"
    if problem.test:
        text += f": {len(problem.train):,} to train on and {len(problem.test):,} to test"
    return text


def plan_phrase(plan: Plan) -> str:
    text = OPTIMIZER_LABELS[plan.optimizer]
    if plan.optimizer == "minibatch":
        text += f" in batches of {plan.batch_size:,}"
    if plan.optimizer != "exact":
        text += f" at {'a rate falling from' if plan.halves_after else 'rate'} {number(plan.rate)}"
    return text + (f" from step {plan.first_step:,}" if plan.first_step else "")


def method_sentence(run: Run) -> str:
    return f"{', then '.join(map(plan_phrase, run.plans))}; {counted(run.last.number, 'step')}"


def equation_pieces(equation: Equation) -> list[str]:
    """Its text, cut where a line may break: before each term's sign."""
    return re.split(r" (?=[+−] \d)", str(equation))


def scores_of(run: Run, threshold: float) -> dict[str, Scores]:
    """On the training rows, and on the test rows if there are any."""
    parts = {"train": run.problem.train, "test": run.problem.test}
    return {name: score_rows(run.model, rows, threshold) for name, rows in parts.items() if rows}


def score_cells(scores: dict[str, Scores]) -> list[list[str]]:
    """A heading, then a row for each set of rows."""
    named = {rows: headline_scores(values) for rows, values in scores.items()}
    cells = [["rows", *next(iter(named.values()))]]
    for rows, values in named.items():
        cells.append([rows, *((percent if name in SHARES else number)(v) for name, v in values.items())])
    return cells


def coefficients_of(run: Run) -> list[Coefficient]:
    return coefficient_table(run.problem, run.model, infer(run.problem, run.last.theta))


def coefficient_cells(table: list[Coefficient]) -> list[list[str]]:
    """A heading, then a row for each coefficient. A column with nothing in it is left out."""
    columns = {
        "class": [line.label or NO_VALUE for line in table] if table[0].label else [],
        "term": [line.term for line in table],
        "coefficient": [number(line.value, 6) for line in table],
    }
    if any(line.std_error is not None for line in table):
        columns["std. error"] = [number(line.std_error) for line in table]
        columns["95% from"] = [number(line.low) for line in table]
        columns["to"] = [number(line.high) for line in table]
        columns["p-value"] = [_p_value(line.p_value) for line in table]
    if any(line.odds_ratio is not None for line in table):
        columns["odds ratio"] = [number(line.odds_ratio) for line in table]
    return [
        list(row) for row in zip(*([name, *cells] for name, cells in columns.items() if cells), strict=True)
    ]


def _p_value(value: float | None) -> str:
    return f"<{SMALLEST_P}" if value is not None and value < SMALLEST_P else number(value, 2)


def withheld_sentence(run: Run) -> str:
    """Why there are no standard errors; empty if there are."""
    reason = why_withheld(run.problem, run.last.theta)
    if not reason and run.problem.perfect:
        reason = "the fit is perfect, so there is no scatter to measure"
    return reason and f"Standard errors are withheld because {reason}."
