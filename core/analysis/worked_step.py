"""One update, written out so that a student can check it."""

from dataclasses import dataclass

import numpy as np

from core.analysis.landscape import parameter_names
from core.engine.descent import advance
from core.engine.optimizers import MOVES, adam_corrected
from core.engine.plan import Plan
from core.engine.run import Run
from core.engine.settings import OptimizerName
from core.engine.step import Step
from core.engine.stochastic import next_batch
from core.formatting import counted, number
from core.table import Floats

ROWS_SHOWN = 3
PARAMETERS_SHOWN = 3
DIGITS = 6
# A Newton step past either of these takes too long to work out for display. Work is as in Objective.work.
PROMPT_PARAMETERS = 60
PROMPT_WORK = 5_000_000

_GRADIENT = r"g = \frac{1}{m} \sum_i (\hat{y}_i - y_i) \, x_i"
_PENALTY = r" + \frac{\lambda}{m} w"
_PLAIN = r"\theta \leftarrow \theta - \alpha \, g"
_RULES: dict[OptimizerName, str] = {
    "batch": _PLAIN,
    "sgd": _PLAIN,
    "minibatch": _PLAIN,
    "momentum": r"v \leftarrow \beta \, v + g \qquad \theta \leftarrow \theta - \alpha \, v",
    "adam": r"\theta \leftarrow \theta - \alpha \, \frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}",
    "newton": r"\theta \leftarrow \theta - \alpha \, H^{-1} g",
    "exact": r"\theta \leftarrow (X^T X)^{-1} X^T y",
}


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
    new_theta: Floats  # empty for a slow Newton step that has not been taken yet


def work_step(run: Run, index: int) -> WorkedStep:
    """The update that leaves this step, or the one that led here if the next is slow and not yet taken."""
    index %= len(run.steps)
    if index and index == len(run.steps) - 1 and _is_slow(run, index) and _is_followed(run, index - 1):
        index -= 1
    problem, step = run.problem, run.steps[index]
    plan, objective, train = run.plan_at(step.number), problem.objective, problem.train
    rate = float(plan.rate_at(step.number))
    weights = step.theta.reshape(objective.shape)
    pull = (objective.penalty * weights).ravel()

    batch = next_batch(problem, plan, step.number) if plan.batch_size else None
    rows = np.arange(min(ROWS_SHOWN, len(train))) if batch is None else batch
    terms, y = problem.scaler.apply(problem.recipe, train.inputs(rows)), train.y(rows)
    errors = objective.link.errors(weights @ terms, y)
    if batch is None:
        count, gradient = len(train), step.gradient
        after = _next_step(run, index, plan)
    else:
        count, gradient = len(batch), (errors @ terms.T).ravel() / len(batch) + pull
        after = step._replace(theta=step.theta - rate * gradient)

    shown = range(min(PARAMETERS_SHOWN, objective.shape[1]))
    names = parameter_names(problem)
    truth = y if objective.shape[0] == 1 else y == 0
    header = ["row", *(problem.recipe.terms[j - 1].name for j in shown[1:]), "y", "ŷ", "ŷ − y"]
    header += [f"share of {names[j]}" for j in shown]
    lines = [
        [f"{row + 1:,}", *_numbers(*x[1:], actual, error + actual, error, *(error * x))]
        for row, x, actual, error in zip(
            train.table_rows(rows[:ROWS_SHOWN]), terms[: len(shown)].T, truth, errors[0], strict=False
        )
    ]
    gap = [""] * (len(header) - len(shown) - 1)
    sums = ((gradient - pull) * count)[: len(shown)]
    lines.append([f"sum of {counted(count, 'row')}", *gap, *_numbers(*sums)])
    average = f"g = sum ÷ {count:,}" + (" + penalty" if problem.spec.l2 else "")
    lines.append([average, *gap, *_numbers(*gradient[: len(shown)])])

    return WorkedStep(
        title=f"From step {step.number:,} to step {step.number + 1:,}",
        formula=_formula(run, plan),
        header=header,
        lines=lines,
        updates=[_update(plan, step, after, gradient, j, names[j]) for j in shown],
        notes=_notes(run, plan, len(shown)),
        gradient=gradient,
        new_theta=np.empty(0) if after is None else after.theta,
    )


def _is_followed(run: Run, index: int) -> bool:
    return index + 1 < len(run.steps) and run.steps[index + 1].number == run.steps[index].number + 1


def _is_slow(run: Run, index: int) -> bool:
    problem, plan = run.problem, run.plan_at(run.steps[index].number)
    needs_curvature = plan.optimizer == "newton" and not (problem.is_linear or plan.retraces_search)
    size = problem.objective.size
    return needs_curvature and (
        size > PROMPT_PARAMETERS or problem.objective.work * (3 + size // 10) > PROMPT_WORK
    )


def _next_step(run: Run, index: int, plan: Plan) -> Step | None:
    """Only its number, θ and memory are meant: the cost there could take a pass over every row."""
    step = run.steps[index]
    if _is_followed(run, index):
        return run.steps[index + 1]
    with np.errstate(over="ignore", invalid="ignore"):
        if move := MOVES.get(plan.optimizer):
            theta, memory = move(plan, step)
            return step._replace(number=step.number + 1, theta=theta, memory=memory)
        return None if _is_slow(run, index) else advance(run.problem, plan, step)


def _numbers(*values: float) -> list[str]:
    return [number(float(value), DIGITS) for value in values]


def _bracketed(value: float) -> str:
    text = number(float(value), DIGITS)
    return f"({text})" if value < 0 else text


def _formula(run: Run, plan: Plan) -> str:
    problem = run.problem
    gradient = _GRADIENT.replace("{m}", "{n}") if plan.batch_size else _GRADIENT
    rule = _RULES[plan.optimizer]
    if plan.optimizer == "exact" and not problem.is_linear:
        rule = r"\theta \leftarrow \theta^{*}"
    elif plan.optimizer == "exact" and problem.spec.l2:
        rule = rule.replace("X^T X", r"X^T X + \lambda I")
    return gradient + (_PENALTY if problem.spec.l2 else "") + r" \qquad " + rule


def _update(plan: Plan, step: Step, after: Step | None, gradient: Floats, j: int, name: str) -> str:
    rate = float(plan.rate_at(step.number))
    if after is None:
        return "{} ← {} − {} × H⁻¹g: take the step to work out H".format(name, *_numbers(step.theta[j], rate))
    old, new, alpha = _numbers(step.theta[j], after.theta[j], rate)
    if plan.optimizer == "exact":
        return f"{name} ← {new}"
    working, direction = "", _bracketed(gradient[j])
    if plan.optimizer == "momentum":
        before = step.memory[0][j] if step.number > plan.first_step else 0.0
        direction = _bracketed(after.memory[0][j])
        kept = f"{number(plan.momentum, DIGITS)} × {_bracketed(before)}"
        working = f"v = {kept} + {_bracketed(gradient[j])} = {direction}, so "
    elif plan.optimizer == "adam":
        m_hat, v_hat = adam_corrected(plan, after.number, *after.memory)
        direction = f"{_bracketed(m_hat[j])} ÷ (√{_bracketed(v_hat[j])} + 1e-8)"
    elif plan.optimizer == "newton":
        direction = _bracketed((step.theta[j] - after.theta[j]) / rate)
    return f"{working}{name} ← {old} − {alpha} × {direction} = {new}"


def _notes(run: Run, plan: Plan, shown: int) -> list[str]:
    problem = run.problem
    notes = ["A row's share is its error ŷ − y times its x; for b, x is 1."]
    if plan.batch_size:
        notes.append("n is the number of rows in this step's batch.")
    if not problem.is_linear:
        label = problem.target.classes[-problem.target.outputs]
        notes.append(f"y is 1 for {label}, and ŷ is the model's chance of it.")
    if plan.optimizer == "adam":
        notes.append("m̂ and v̂ are running means of g and g², corrected for starting at 0.")
    elif plan.optimizer == "newton":
        notes.append("H⁻¹g is the gradient divided by the curvature H, shortened if the cost would rise.")
        if plan.retraces_search:
            notes.append(
                "On a large table H is estimated, from a sample of the rows or from how g has changed."
            )
    elif plan.optimizer == "exact":
        notes.append("There is no descent: θ goes straight to where g is 0.")
    if problem.spec.scaling != "none":
        notes.append("x, b and w are scaled: turn scaling off to check this against the table.")
    if shown < problem.objective.size:
        notes.append(f"These are the first {shown} of {problem.objective.size:,} parameters.")
    return notes
