"""The parts of a script for the methods that use curvature: Newton's, and the exact answer."""

import numpy as np

from core.engine.fast.log_loss import LogLoss
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.reference.optimum import QUASI_NEWTON_WORK, step_downhill
from core.engine.run import Run
from core.files.script.code import Section, blocks, function, lines
from core.formatting import exact
from core.table import Floats

_SIGMOID_CURVATURE = ("p = predict(theta, Z)", "hessian = (Z.T * (p * (1 - p))) @ Z / m")
_SOFTMAX_CURVATURE = (
    "p, each = predict(theta, Z), range(len(classes))",
    "parts = [[(Z.T * (p[:, j] * ((j == k) - p[:, k]))) @ Z / m for k in each] for j in each]",
    "# Raising every score alike changes nothing. Some curvature that way keeps the matrix invertible.",
    "hessian = np.block(parts) + np.tile(np.mean([parts[k][k] for k in each], axis=0), (len(each),) * 2)",
)
_BFGS = """\
stretch, pairs = {stretch}, []
at_zero = np.linalg.inv(Z.T @ Z / m{penalty})
for step in range({count}):
    slope = gradient(theta, Z, y)
    direction, shares = slope, []
    for move, change in reversed(pairs):
        shares.append(np.vdot(move, direction) / np.vdot(move, change))
        direction = direction - shares[-1] * change
    direction = stretch * direction @ at_zero
    for (move, change), share in zip(pairs, reversed(shares)):
        direction = direction + (share - np.vdot(change, direction) / np.vdot(move, change)) * move
    before, theta = theta, downhill(theta, direction)
    move, change = theta - before, gradient(theta, Z, y) - slope
    if not np.vdot(move, change) > 0:  # only rounding is left
        break
    pairs.append((move, change))
    stretch = np.vdot(move, change) / np.vdot(change, change @ at_zero)"""

_TO_THE_OPTIMUM = """\
theta = np.zeros_like(theta)
for step in range(100):
    direction = newton_direction(theta)
    theta = downhill(theta, direction)
    if typical_score(direction) < 1e-8:
        break"""


def tools_section(run: Run) -> Section:
    problem = run.problem
    if problem.is_linear:
        return _normal_equation(problem)
    plans = [plan for plan in run.plans if plan.optimizer in ("newton", "exact")]
    is_careful = any(plan.optimizer == "exact" or plan.method.rate is None for plan in plans)
    code = blocks(_direction(problem), _downhill(problem) if is_careful else "")
    return Section("The curvature", "The Hessian says how the gradient changes as theta does.", code)


def _normal_equation(problem: Problem) -> Section:
    explanation = (
        "The normal equation gives the best theta at once. Solving it through the factors Q and R of Z "
        "keeps the digits that forming Z.T @ Z would lose."
    )
    code = lines("Q, R = np.linalg.qr(Z)", "best = np.linalg.solve(R, Q.T @ y)")
    if problem.spec.l2:
        explanation += " The penalty acts like extra rows whose target is 0."
        code = lines(
            "Q, R = np.linalg.qr(np.vstack([Z, np.diag(np.sqrt(m * penalty))]))",
            "best = np.linalg.solve(R, Q[:m].T @ y)",
        )
    return Section("The bottom of the bowl", explanation, code)


def _direction(problem: Problem) -> str:
    is_softmax = problem.target.outputs > 1
    penalty = "np.tile(penalty, len(classes))" if is_softmax else "penalty"
    solved = "gradient(theta, Z, y).ravel()).reshape(theta.shape)" if is_softmax else "gradient(theta, Z, y))"
    return function(
        "newton_direction(theta)",
        *(_SOFTMAX_CURVATURE if is_softmax else _SIGMOID_CURVATURE),
        f"hessian += np.diag({penalty})" if problem.spec.l2 else "",
        "hessian += np.diag(1e-14 * np.diag(hessian) + 1e-100)  # chances of 0 and 1 have no curvature",
        f"return np.linalg.solve(hessian, {solved}",
    )


def _downhill(problem: Problem) -> str:
    penalty = " + np.sum(penalty * theta**2)" if problem.spec.l2 else ""
    return blocks(
        function("typical_score(theta)", f"return np.sqrt(np.sum((Z @ theta.T) ** 2) / m{penalty})"),
        function(
            "downhill(theta, direction)",
            '"""The step, cut short if it would leap too far, and halved while the cost would rise."""',
            "reach = 10 + 2 * typical_score(theta)",
            "direction = direction * reach / max(reach, typical_score(direction))",
            "while cost(theta - direction, Z, y) > cost(theta, Z, y) + 1e-13:",
            "    direction = direction / 2",
            "return theta - direction",
        ),
    )


def steps(problem: Problem, plan: Plan, updates: int) -> tuple[str, str]:
    """What the plan does, and its code."""
    if problem.is_linear and plan.optimizer == "exact":
        return "There is no need to descend.", "theta = best"
    if plan.optimizer == "exact" or plan.retraces_search:
        return _search(problem, None if plan.optimizer == "exact" else updates)
    explanation = "Each step is the gradient divided by the curvature."
    if not problem.is_linear and plan.method.rate is None:
        return explanation, _careful_steps(updates)
    direction = "newton_direction(theta)"
    if problem.is_linear:
        explanation, direction = f"{explanation} For this cost, that is theta - best.", "(theta - best)"
    loop = f"for step in range({updates}):\n    theta = theta - rate * {direction}"
    return explanation, lines(f"rate = {exact(plan.rate)}", loop)


def _careful_steps(count: int) -> str:
    return (
        f"for step in range({count}):\n    theta = downhill(theta, newton_direction(theta))" if count else ""
    )


def _search(problem: Problem, updates: int | None) -> tuple[str, str]:
    """The steps from zero that found the optimum, or the first `updates` of them."""
    whole = len(problem.optimum.path) - 1
    count = whole if updates is None else min(updates, whole)
    if isinstance(problem.objective, LogLoss) and problem.objective.sample_size and count:
        return _search_from_a_sample(problem, problem.optimum.path[count].theta)
    learned = min(count, _quasi_newton_steps(problem))
    explanation = "Each step is the gradient divided by the curvature."
    if updates is None:
        explanation = f"No formula gives this optimum, so Newton's method finds it. {explanation}"
    if learned:
        explanation += " On a table this large it is quicker to learn the curvature from the steps (BFGS)."
    outputs, penalty = problem.target.outputs, " + np.diag(penalty)" if problem.spec.l2 else ""
    return explanation, lines(
        "theta = np.zeros_like(theta)" if updates is None else "",
        _BFGS.format(stretch=4 if outputs == 1 else outputs, penalty=penalty, count=learned)
        if learned
        else "",
        _careful_steps(count - learned),
    )


def _search_from_a_sample(problem: Problem, reached: Floats) -> tuple[str, str]:
    shortcut = "On a table this large, Descent Lab takes a shortcut by way of a sample of the rows."
    if problem.is_at_optimum(reached):
        return (
            f"{shortcut} Newton's method, dividing the gradient by the curvature, ends at the same optimum.",
            _TO_THE_OPTIMUM,
        )
    return (
        f"{shortcut} That is not repeated here: these are the parameters that it had reached.",
        f"theta = np.reshape([{', '.join(map(exact, reached))}], theta.shape)",
    )


def _quasi_newton_steps(problem: Problem) -> int:
    """How many steps the search took before it turned to the true curvature."""
    objective, path = problem.objective, problem.optimum.path
    if objective.work <= QUASI_NEWTON_WORK:
        return 0
    for count in range(len(path) - 1, 0, -1):
        before = path[count - 1]
        by_newton = step_downhill(
            objective, before, objective.newton_direction(before.theta, before.gradient)
        )
        if not np.array_equal(by_newton.theta, path[count].theta):
            return count
    return 0
