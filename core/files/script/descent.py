"""The part of a script that takes the steps: a loop for each of the run's plans."""

import numpy as np

from core.engine.optimizers import ADAM_SQUARES
from core.engine.plan import ADAM_EPSILON, Plan
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.settings import OPTIMIZER_LABELS
from core.files.script import newton
from core.files.script.code import Section, array, indented, lines
from core.formatting import exact

_GRADIENT = "gradient(theta, Z, y)"


def needs_gradient(run: Run) -> bool:
    return not run.problem.is_linear or any(plan.optimizer not in ("newton", "exact") for plan in run.plans)


def descent_sections(run: Run) -> list[Section]:
    problem = run.problem
    ends = [*(plan.first_step for plan in run.plans[1:]), run.last.number]
    sections = [_start(run)]
    if any(plan.optimizer in ("newton", "exact") for plan in run.plans):
        sections.insert(0, newton.tools_section(run))
    for plan, end in zip(run.plans, ends, strict=True):
        if updates := end - plan.first_step:
            is_second_order = plan.optimizer in ("newton", "exact")
            explanation, code = (newton.steps if is_second_order else _steps)(problem, plan, updates)
            sections.append(Section(OPTIMIZER_LABELS[plan.optimizer], explanation, code))
    return sections


def _start(run: Run) -> Section:
    theta, is_softmax = run.steps[0].theta, run.problem.target.outputs > 1
    if not np.any(theta):
        shape = "(len(classes), Z.shape[1])" if is_softmax else "Z.shape[1]"
        return Section("The start", "Every parameter starts at zero.", f"theta = np.zeros({shape})")
    how = "chosen by hand" if run.plans[0].method.start else "drawn at random"
    values = theta.reshape(run.problem.objective.shape) if is_softmax else theta
    return Section("The start", f"These parameters were {how}.", f"theta = {array(values)}")


def _steps(problem: Problem, plan: Plan, updates: int) -> tuple[str, str]:
    explanation, setup, update = _rule(problem, plan)
    rate, falling = f"rate = {exact(plan.rate)}", ""
    if plan.halves_after is not None:
        rate, falling = f"first_{rate}", f"rate = first_rate / (1 + step / {exact(plan.halves_after)})"
        explanation += " The rate falls as the steps go by."
    return explanation, lines(rate, setup, f"for step in range({updates}):", indented(lines(falling, update)))


def _rule(problem: Problem, plan: Plan) -> tuple[str, str, str]:
    """What the method does, its code before the loop, and its code inside it."""
    if plan.batch_size:
        return (
            "Each step follows the gradient of one batch of rows. The rows are shuffled before each pass "
            "through them, which is called an epoch.",
            lines(f"batch_size = {plan.batch_size}", "batches = int(np.ceil(m / batch_size))"),
            lines(
                "epoch, batch = divmod(step, batches)",
                "if batch == 0:",
                f"    order = np.random.default_rng([{problem.spec.seed}, epoch]).permutation(m)",
                "rows = order[batch * batch_size : (batch + 1) * batch_size]",
                "theta = theta - rate * gradient(theta, Z[rows], y[rows])",
            ),
        )
    if plan.optimizer == "momentum":
        return (
            "Each step keeps a share of the velocity of the last one.",
            lines(f"momentum = {exact(plan.momentum)}", "velocity = np.zeros_like(theta)"),
            lines(f"velocity = momentum * velocity + {_GRADIENT}", "theta = theta - rate * velocity"),
        )
    if plan.optimizer == "adam":
        return (
            "Running means of the gradient and of its square give each parameter a step size of its own.",
            lines(
                f"beta1, beta2 = {exact(plan.momentum)}, {ADAM_SQUARES}",
                "mean, square = np.zeros_like(theta), np.zeros_like(theta)",
            ),
            lines(
                f"slope = {_GRADIENT}",
                "mean = beta1 * mean + (1 - beta1) * slope",
                "square = beta2 * square + (1 - beta2) * slope**2",
                "# Both means began at zero, which these divisions make up for.",
                "m_hat, v_hat = mean / (1 - beta1 ** (step + 1)), square / (1 - beta2 ** (step + 1))",
                f"theta = theta - rate * m_hat / (np.sqrt(v_hat) + {ADAM_EPSILON})",
            ),
        )
    return (
        "Each step goes a little way down the gradient of all the rows.",
        "",
        f"theta = theta - rate * {_GRADIENT}",
    )
