"""One update is written out here, so that a student can check each number from the ones before it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.analysis.landscape import parameter_name
from core.formatting import number, whole
from core.lecture.optimizers import EPSILON, Rule
from core.solvers.twin import Step
from core.table import Floats, Indices
from core.training.descend import Descent, next_batch, resumed_rule
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.run import Run
from core.words import tr, trn

DIGITS = 6
ROWS_SHOWN = 3
PARAMETERS_SHOWN = 3


@dataclass(frozen=True, eq=False)
class WorkedStep:
    title: str
    formula: str  # LaTeX
    # These are the first rows' shares of the gradient, then their sum and the gradient itself.
    header: list[str]
    lines: list[list[str]]
    updates: list[str]
    notes: list[str]
    gradient: Floats
    new_theta: Floats


def work_step(run: Run, index: int) -> WorkedStep:
    """Writes out the update that leaves this step, by letting the lecture's loop take it once more."""
    steps = run.steps[: index % len(run.steps) + 1]
    problem, step, plan = run.problem, steps[-1], run.plan_at(steps[-1].number)
    count = min(PARAMETERS_SHOWN, problem.twin.shape[1])
    rows, summed, gradient = np.arange(min(ROWS_SHOWN, len(problem.train))), len(problem.train), step.gradient
    with np.errstate(over="ignore", invalid="ignore"):
        if plan.batch_size:
            batch = next_batch(problem, plan, step.number)
            gradient = problem.twin.plain(problem.train.subset(batch)).gradient(step.theta)
            rows, summed = batch[:ROWS_SHOWN], len(batch)
        new_theta, updates = _updates(problem, plan, steps, gradient, count)
        header, lines = _shares(problem, step.theta, rows, count)

    gap = [""] * (len(header) - count - 1)
    of_penalties = sum((penalty.gradient(step.theta) for penalty in problem.twin.penalties), 0 * gradient)
    sums = (gradient - of_penalties) * summed
    lines.append([trn("sum of {count} row", "sum of {count} rows", summed), *gap, *_numbers(*sums[:count])])
    mean = tr("g = sum ÷ {rows}", rows=summed)
    if any(penalty.gradient_formula for penalty in problem.twin.penalties):
        mean = tr("g = sum ÷ {rows} + penalty", rows=summed)
    lines.append([mean, *gap, *_numbers(*gradient[:count])])
    return WorkedStep(
        title=tr("From step {step} to step {next}", step=step.number, next=step.number + 1),
        formula=_formula(problem, plan),
        header=header,
        lines=lines,
        updates=updates,
        notes=_notes(problem, plan, count),
        gradient=gradient,
        new_theta=new_theta,
    )


def _shares(problem: Problem, theta: Floats, rows: Indices, count: int) -> tuple[list[str], list[list[str]]]:
    """Returns what each of these rows adds to the gradient of the first parameters."""
    some = problem.twin.plain(problem.train.subset(rows))
    scores = some.X @ some.weights(theta)
    errors = problem.loss.derivative(scores, some.y).reshape(len(rows), -1)[:, 0]
    truth = some.y if problem.target.outputs == 1 else some.y == 0
    predicted = problem.loss.predict(scores).reshape(len(rows), -1)[:, 0]
    terms = map(problem.recipe.shown, problem.recipe.terms[: count - 1])
    header = [tr("row"), *terms, "y", "ŷ", problem.loss.symbol]
    header += [tr("gradient of {parameter}", parameter=parameter_name(problem, j)) for j in range(count)]
    each_row = zip(problem.train.table_rows(rows), some.X[:, :count], truth, predicted, errors, strict=True)
    return header, [
        [whole(row + 1), *_numbers(*x[1:], y, y_hat, error, *(error * x))]
        for row, x, y, y_hat, error in each_row
    ]


def _numbers(*values: float) -> list[str]:
    return [number(float(value), DIGITS) for value in values]


def _shown(value: float) -> str:
    """Returns a number as it stands in a sum."""
    text = number(float(value), DIGITS)
    return f"({text})" if value < 0 else text


def _formula(problem: Problem, plan: Plan) -> str:
    penalties, rule = problem.twin.penalties, plan.rule
    rows, update = "n" if rule.takes_batches else "m", rule.formula
    gradient = rf"g = \frac{{1}}{{{rows}}} \sum_i {problem.loss.formula} \, x_i"  # not shown
    gradient += "".join(penalty.gradient_formula for penalty in penalties)
    if not rule.uses_curvature:
        update += "".join(penalty.shrink_formula for penalty in penalties)
    elif not plan.has_rate and problem.is_least_squares and not problem.spec.l1:
        ridge = r" + \lambda I" if problem.spec.l2 else ""  # not shown
        update = rf"\theta \leftarrow (X^T X{ridge})^{{-1}} X^T y"  # not shown
    return rf"{gradient} \qquad {update}"  # not shown


def _updates(
    problem: Problem, plan: Plan, steps: Sequence[Step], gradient: Floats, count: int
) -> tuple[Floats, list[str]]:
    """Returns the next θ, and the arithmetic of each of the first parameters."""
    old, names = steps[-1].theta, [parameter_name(problem, j) for j in range(count)]
    if not plan.has_rate:
        new = problem.optimum.theta
        return new, [f"{name} ← {value}" for name, value in zip(names, _numbers(*new[:count]), strict=True)]
    descent, before = Descent(problem, plan, steps), resumed_rule(problem, plan, steps)
    new, rule, updates = descent.take(1).theta, descent.rule, []
    moved = old - descent.rate * descent.direction
    for j, name in enumerate(names):
        values = {"old": _Shown(before, j), "new": _Shown(rule, j), "epsilon": _shown(EPSILON)}
        values |= {"g": _shown(gradient[j]), "direction": _shown(descent.direction[j])}
        start, middle, end = _numbers(old[j], moved[j], new[j])
        direction = rule.worked_direction.format_map(values)
        parts = [
            rule.worked_memory.format_map(values),
            f"{name} ← {start} − {_shown(descent.rate)} × {direction} = {middle}",
        ]
        if shrinkage := moved[j] - new[j]:
            sign = "−" if shrinkage > 0 else "+"
            parts.append(f"{name} ← {middle} {sign} {_shown(abs(shrinkage))} = {end}")
        updates.append(";  ".join(filter(None, parts)))
    return new, updates


class _Shown:
    """Each attribute of this is the rule's, for one parameter, as it stands in a sum."""

    def __init__(self, rule: Rule, parameter: int) -> None:
        self._rule, self._parameter = rule, parameter

    def __getattr__(self, name: str) -> str:
        value = getattr(self._rule, name)
        return _shown(value[self._parameter] if np.ndim(value) else value)


def _notes(problem: Problem, plan: Plan, count: int) -> list[str]:
    rule, loss = plan.rule, problem.loss
    notes = [
        tr("A row's error is ŷ − y: the prediction minus the actual value."),
        tr(
            "Each row adds ({error}) × x to the sum for the gradient. For the intercept b, use x = 1.",
            error=loss.symbol,
        ),
    ]
    if problem.target.classes:
        label = problem.target.shown_classes[-problem.target.outputs]
        notes.append(
            tr(
                "y is 1 if the row's class is {label}, and 0 if not. ŷ is the probability that the model "
                "gives to that class.",
                label=label,
            )
        )
    if loss.link == "log":
        notes.append(tr("ŷ is e raised to the power that the model's equation gives for the row."))
    if delta := problem.huber_delta:
        notes.append(
            tr(
                "“clip” changes an error above δ to δ, and an error below −δ to −δ. Here δ is {delta}.",
                delta=delta,
            )
        )
    if rule.legend:
        notes.append(tr(rule.legend))
    if problem.spec.l1 and not rule.uses_curvature:
        notes.append(tr("The lasso penalty then moves each weight towards 0, but never past 0."))
    elif problem.spec.l1 and plan.has_rate:
        notes.append(
            tr("The step also takes account of the lasso penalty, so some weights can end at exactly 0.")
        )
    if problem.spec.scaling != "none":
        notes.append(
            tr(
                "x, b and w are scaled values. To check this calculation with the numbers in your table, "
                "turn scaling off."
            )
        )
    if count < problem.parameter_count:
        notes.append(
            trn(
                "These are the first {shown} of {count} parameter.",
                "These are the first {shown} of {count} parameters.",
                problem.parameter_count,
                shown=count,
            )
        )
    return notes
