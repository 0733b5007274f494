"""One update, written out so that a student can check it. Every number is worked out forwards."""

from dataclasses import dataclass

import numpy as np

from core.analysis.landscape import parameter_name
from core.engine.optimizers import optimizer
from core.engine.optimizers.base import DIGITS, Optimizer, Worked, shown
from core.engine.optimizers.minibatch import next_batch
from core.engine.problem import Problem
from core.engine.run import Run
from core.formatting import number, whole
from core.table import Floats, Indices
from core.words import tr, trn

ROWS_SHOWN = 3
PARAMETERS_SHOWN = 3


@dataclass(frozen=True, eq=False)
class WorkedStep:
    title: str
    formula: str  # LaTeX
    # The first rows' shares of the gradient, then their sum and the gradient itself.
    header: list[str]
    lines: list[list[str]]
    updates: list[str]
    notes: list[str]
    gradient: Floats
    new_theta: Floats


def work_step(run: Run, index: int) -> WorkedStep:
    """The update that leaves this step."""
    *earlier, step = run.steps[: index % len(run.steps) + 1]
    problem, plan = run.problem, run.plan_at(step.number)
    rule, count = optimizer(plan.optimizer), min(PARAMETERS_SHOWN, problem.objective.shape[1])
    rows, summed = np.arange(min(ROWS_SHOWN, len(problem.train))), len(problem.train)
    with np.errstate(over="ignore", invalid="ignore"):
        if plan.batch_size:
            batch = next_batch(problem, plan, step.number)
            _, gradient = problem.objective.on_some(problem.train.subset(batch)).evaluate(step.theta)
            step, rows, summed = step._replace(gradient=gradient), batch[:ROWS_SHOWN], len(batch)
        worked = rule.worked(problem, plan, [*earlier, step], count)
        header, lines = _shares(problem, step.theta, rows, count)

    gap = [""] * (len(header) - count - 1)
    sums = (step.gradient - problem.objective.l2.gradient(step.theta)) * summed
    lines.append([trn("sum of {count} row", "sum of {count} rows", summed), *gap, *_numbers(*sums[:count])])
    mean = (
        tr("g = sum ÷ {rows} + penalty", rows=summed)
        if problem.spec.l2
        else tr("g = sum ÷ {rows}", rows=summed)
    )
    lines.append([mean, *gap, *_numbers(*step.gradient[:count])])
    return WorkedStep(
        title=tr("From step {step} to step {next}", step=step.number, next=step.number + 1),
        formula=_formula(problem, rule),
        header=header,
        lines=lines,
        updates=[_update(worked, step.theta[j], j, parameter_name(problem, j)) for j in range(count)],
        notes=_notes(problem, rule, count),
        gradient=step.gradient,
        new_theta=worked.theta,
    )


def _shares(problem: Problem, theta: Floats, rows: Indices, count: int) -> tuple[list[str], list[list[str]]]:
    """What each of these rows adds to the gradient of the first parameters."""
    some = problem.objective.on_some(problem.train.subset(rows))
    scores = some.X @ some.weights(theta)
    errors = problem.loss.derivative(scores, some.y).reshape(len(rows), -1)[:, 0]
    truth = some.y if problem.target.outputs == 1 else some.y == 0
    predicted = scores if problem.is_linear else errors + truth
    terms = map(problem.recipe.shown, problem.recipe.terms[: count - 1])
    header = [tr("row"), *terms, "y", "ŷ", problem.loss.symbol]
    header += [tr("share of {parameter}", parameter=parameter_name(problem, j)) for j in range(count)]
    each_row = zip(problem.train.table_rows(rows), some.X[:, :count], truth, predicted, errors, strict=True)
    return header, [
        [whole(row + 1), *_numbers(*x[1:], y, y_hat, error, *(error * x))]
        for row, x, y, y_hat, error in each_row
    ]


def _numbers(*values: float) -> list[str]:
    return [number(float(value), DIGITS) for value in values]


def _formula(problem: Problem, rule: Optimizer) -> str:
    objective, rows = problem.objective, "n" if rule.is_stochastic else "m"
    gradient = rf"g = \frac{{1}}{{{rows}}} \sum_i {problem.loss.formula} \, x_i"  # not shown
    ridge = objective.l2.formula if objective.l2 else ""
    lasso = objective.l1.formula if objective.l1 and not rule.uses_curvature else ""
    return rf"{gradient}{ridge} \qquad {rule.formula_for(problem)}{lasso}"  # not shown


def _update(worked: Worked, old: float, j: int, name: str) -> str:
    start, moved, new = _numbers(old, worked.moved[j], worked.theta[j])
    if not worked.lines:
        return f"{name} ← {new}"
    direction, before = worked.lines[j]
    parts = [before, f"{name} ← {start} − {shown(worked.rate)} × {direction} = {moved}"]
    if worked.theta[j] != worked.moved[j]:
        pull = worked.moved[j] - worked.theta[j]
        parts.append(f"{name} ← {moved} {'−' if pull > 0 else '+'} {shown(abs(pull))} = {new}")
    return ";  ".join(filter(None, parts))


def _notes(problem: Problem, rule: Optimizer, count: int) -> list[str]:
    notes = [tr("A row's share is its {error} times its x; for b, x is 1.", error=problem.loss.symbol)]
    if not problem.is_linear:
        label = problem.target.shown_classes[-problem.target.outputs]
        notes.append(tr("y is 1 for {label}, and ŷ is the model's chance of it.", label=label))
    if delta := problem.huber_delta:
        notes.append(tr("“clip” keeps an error between −δ and δ, and δ is {delta}.", delta=delta))
    if rule.legend:
        notes.append(tr(rule.legend))
    if problem.spec.l1 and not rule.uses_curvature:
        notes.append(tr("The L1 penalty then shrinks each weight towards 0, and stops it there."))
    elif problem.spec.l1 and rule.has_rate:
        notes.append(
            tr("The direction also allows for the L1 penalty, so it can end with weights of exactly 0.")
        )
    if problem.spec.scaling != "none":
        notes.append(tr("x, b and w are scaled: turn scaling off to check this against the table."))
    if count < problem.objective.size:
        notes.append(
            trn(
                "These are the first {shown} of {count} parameter.",
                "These are the first {shown} of {count} parameters.",
                problem.objective.size,
                shown=count,
            )
        )
    return notes
