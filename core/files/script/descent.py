"""The part of a script that takes the steps: for each plan, a loop round its optimizer's text."""

import re
from collections.abc import Iterator

from core.engine.optimizers import optimizer
from core.engine.optimizers.base import CurvatureRule
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.settings import OPTIMIZER_LABELS, Method
from core.files.script.code import Section, array, indented, lines
from core.files.script.model import zeros_code
from core.formatting import exact
from core.words import tr


def descent_sections(run: Run) -> list[Section]:
    ends = [*(plan.first_step for plan in run.plans[1:]), run.last.number]
    sections = [_start(run)]
    for plan, end in zip(run.plans, ends, strict=True):
        if updates := end - plan.first_step:
            sentences = [tr(optimizer(plan.optimizer).explanation)]
            sentences += [tr("The rate falls as the steps go by.")] * (plan.halves_after is not None)
            if plan.stable_below is None and optimizer(plan.optimizer).has_rate and not plan.batch_size:
                sentences.append(
                    tr(
                        "Where steps hop to and fro, rounding grows, so a long run can end a hop away "
                        "from the app's."
                    )
                )
            code = steps_code(run.problem, plan, updates)
            sections.append(Section(tr(OPTIMIZER_LABELS[plan.optimizer]), " ".join(sentences), code))
    return sections


def _start(run: Run) -> Section:
    theta, is_softmax = run.steps[0].theta, run.problem.target.outputs > 1
    if not theta.any():
        return Section(
            tr("The start"), tr("Every parameter starts at zero."), f"theta = {zeros_code(run.problem)}"
        )
    how = (
        tr("These parameters were chosen by hand.")
        if run.plans[0].method.start
        else tr("These parameters were drawn at random.")
    )
    values = theta.reshape(run.problem.objective.shape) if is_softmax else theta
    return Section(tr("The start"), how, f"theta = {array(values)}")


def steps_code(problem: Problem, plan: Plan, updates: int) -> str:
    rule = optimizer(plan.optimizer)
    script = rule.script(problem, plan)
    if not rule.has_rate:
        return script.update if problem.is_linear else lines(*_search(problem))
    setup, before, after = [f"rate = {exact(plan.rate)}", script.setup], [], []
    if plan.halves_after is not None:
        setup[0] = f"first_{setup[0]}"
        before.append(f"rate = first_rate / (1 + step / {exact(plan.halves_after)})")
    if plan.batch_size:
        setup += [f"batch_size = {plan.batch_size}", "batches = int(np.ceil(m / batch_size))"]
        before += [
            "epoch, batch = divmod(step, batches)",
            "if batch == 0:  # the rows are shuffled before each pass through them",
            f"    order = np.random.default_rng([{problem.spec.seed}, epoch]).permutation(m)",
            "rows = order[batch * batch_size : (batch + 1) * batch_size]",
            "g = gradient(theta, Z[rows], y[rows])",
        ]
    elif re.search(r"\bg\b", script.update):
        before.append("g = gradient(theta, Z, y)")
    if isinstance(rule, CurvatureRule) and plan.method.rate is None:
        lengthening = ", may_lengthen=True" * (rule.may_lengthen and not problem.spec.l1)
        setup, after = setup[1:], [f"theta = line_search(theta, direction{lengthening})"]
    elif isinstance(rule, CurvatureRule):
        after = ["theta = theta - rate * direction"]
    elif problem.spec.l1:
        shrunk = f"np.sign(theta) * np.maximum(np.abs(theta) - {script.rates} * l1, 0)"
        after = [f"theta = {shrunk}  # the L1 penalty's proximal step"]
    return lines(*setup, f"for step in range({updates}):", indented(lines(*before, script.update, *after)))


def _search(problem: Problem) -> Iterator[str]:
    optimum = problem.optimum
    yield "# No formula gives this optimum, so it is searched for, from zero.\ntheta = np.zeros_like(theta)"
    for name, steps in (("bfgs", optimum.bfgs_steps), ("newton", len(optimum.path) - 1 - optimum.bfgs_steps)):
        if steps:
            yield steps_code(problem, Plan(Method(), name), steps)
