"""The part of a script that takes the steps: for each plan, a loop round its optimizer's text."""

from collections.abc import Iterator

from core.files.script.code import Section, array, blocks, indented, lines
from core.files.script.from_lecture import Copier
from core.files.script.model import penalty_methods, zeros_code
from core.formatting import exact
from core.lecture.optimizers import BFGS, Newton, Rule
from core.model.settings import OPTIMIZER_LABELS, Method
from core.training.descend import new_rule
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.run import Run
from core.words import tr


def descent_sections(run: Run) -> list[Section]:
    ends = [*(plan.first_step for plan in run.plans[1:]), run.last.number]
    sections = [_start(run)]
    for plan, end in zip(run.plans, ends, strict=True):
        if updates := end - plan.first_step:
            sentences = [tr(plan.rule.explanation)]
            sentences += [tr("The rate falls as the steps go by.")] * (plan.halves_after is not None)
            if plan.stable_below is None and plan.has_rate and not plan.batch_size:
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
    values = theta.reshape(run.problem.twin.shape) if is_softmax else theta
    return Section(tr("The start"), how, f"theta = {array(values)}")


def steps_code(problem: Problem, plan: Plan, updates: int) -> str:
    if not plan.has_rate:
        return "theta = optimum()" if problem.loss.link == "identity" else lines(*_search(problem))
    setup, loop = [f"rate = {exact(plan.rate)}"], []
    if plan.halves_after is not None:
        setup = [f"first_rate = {exact(plan.rate)}"]
        loop.append(f"rate = first_rate / (1 + step / {exact(plan.halves_after)})")
    if plan.batch_size:
        setup += [f"batch_size = {plan.batch_size}", "batches = int(np.ceil(m / batch_size))"]
        loop += [
            "epoch, batch = divmod(step, batches)",
            "if batch == 0:  # the rows are shuffled before each pass through them",
            f"    order = np.random.default_rng([{problem.spec.seed}, epoch]).permutation(m)",
            "rows = order[batch * batch_size : (batch + 1) * batch_size]",
            "g = gradient(theta, Z[rows], y[rows])",
        ]
    elif plan.rule is not Newton:
        loop.append("g = gradient(theta, Z, y)")
    needs, update = (
        _curvature_update(problem, plan) if plan.rule.uses_curvature else _gradient_update(problem, plan)
    )
    if plan.rule.uses_curvature and plan.method.rate is None:
        setup = []  # the line search chooses the rate
    loop_code = lines(f"for step in range({updates}):", indented(lines(*loop, update)))
    return blocks(needs, lines(*setup, loop_code)) if "def " in needs else lines(needs, *setup, loop_code)


def _gradient_update(problem: Problem, plan: Plan) -> tuple[str, str]:
    """Returns what the rule needs before the loop, and its update."""
    copier = Copier(new_rule(plan))
    needs, statements, direction = copier.inline("direction")
    update = [
        statements,
        f"theta = theta - rate * {direction if direction.isidentifier() else f'({direction})'}",
    ]
    for name in penalty_methods(problem, "shrink"):
        has_gain = plan.rule.gain is not Rule.gain
        needs = blocks(needs, copier.functions("gain") if has_gain else "")
        update.append(f"theta = {name}(theta, {'rate * gain()' if has_gain else 'rate'})")
    return needs, lines(*update)


def _curvature_update(problem: Problem, plan: Plan) -> tuple[str, str]:
    needs, update = "", ["direction = newton_direction(theta)"]
    if plan.rule is BFGS:
        needs = "visited = []"
        update = [
            f"visited = [*visited[-{BFGS.max_pairs}:], (theta.ravel(), g.ravel())]",
            "direction = bfgs_direction(*visited[-1]).reshape(theta.shape)",
        ]
    if plan.method.rate is not None:
        return needs, lines(*update, "theta = theta - rate * direction")
    lengthening = ", may_lengthen=True" if plan.rule is BFGS and not problem.spec.l1 else ""
    return needs, lines(*update, f"theta = line_search(theta, direction{lengthening})")


def _search(problem: Problem) -> Iterator[str]:
    optimum = problem.optimum
    yield "# No formula gives this optimum, so it is searched for, from zero.\ntheta = np.zeros_like(theta)"
    for name, steps in (("bfgs", optimum.bfgs_steps), ("newton", len(optimum.path) - 1 - optimum.bfgs_steps)):
        if steps:
            yield steps_code(problem, Plan(Method(), name), steps)
