"""Each optimizer gets an automatic learning rate and a limit on its steps.

Near the optimum the cost is a quadratic. Along an eigenvector of its Hessian with the eigenvalue c, a plain
step at the rate α multiplies the distance to the optimum by 1 − α·c. So descent is stable while α is below 2
over the largest eigenvalue, and its pace is α times the smallest. Most rates here follow from those two.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice, repeat

import numpy as np

from core.lecture.descent import gradient_descent
from core.lecture.optimizers import EPSILON, Momentum, Plain, Rule
from core.table import Floats
from core.training.plan import Plan
from core.training.problem import Problem

# To converge, the distance to the optimum has to shrink by a factor of about e to this power.
E_FOLDS = 20
# These limit a run that is expected to converge, and one that may not. Work is counted as `Twin.work` is.
MAX_WORK, MAX_AUTOMATIC_STEPS = 20_000_000_000, 200_000
MAX_UNSURE_WORK = 2_000_000_000
# A run with no end in sight goes on for only this share of its limit, which is enough to show why.
GLIMPSE = 0.05
# A run that cannot settle is set to hover this far above the optimum's cost, as a share of it.
HOVER = 0.001
# A trial of one rate takes this many steps, or fewer on a large table.
TRIAL_STEPS, MIN_TRIAL_STEPS, TRIAL_WORK = 100, 20, 20_000_000


def round_down(rate: float) -> float:
    """Rounds down to two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit * (1 + 1e-9)) * unit:.2g}")


def step_limit(problem: Problem) -> int:
    return min(MAX_AUTOMATIC_STEPS, max(1_000, MAX_WORK // problem.twin.work))


def unsure_step_limit(problem: Problem) -> int:
    return min(50_000, max(1_000, MAX_UNSURE_WORK // problem.twin.work))


def glimpse_limit(problem: Problem) -> int:
    return max(200, int(GLIMPSE * step_limit(problem)))


def within_reach(problem: Problem, plan: Plan, pace: float) -> Plan:
    """Cuts a hopeless plan short. `pace` is the share of the way that a step covers where it is slowest."""
    if problem.optimum.separated or pace * plan.limit > E_FOLDS / 2:
        return plan
    return replace(plan, limit=min(plan.limit, glimpse_limit(problem)), out_of_reach=True)


def limiting_curvature(problem: Problem) -> float:
    """Returns the curvature that a rate must be stable at. With no optimum, it is only a guide."""
    curvature = problem.curvature
    return curvature.lipschitz / 4 if problem.optimum.separated else curvature.largest_eigenvalue


def batch_rate(problem: Problem) -> float:
    """Returns a safe rate that is slow enough to watch. The best one can finish a round bowl in a step."""
    curvature = problem.curvature
    # A log loss flattens towards its optimum, so with a single term the first steps set the pace.
    longest_step = 0.4 if problem.loss.link == "logit" and problem.parameter_count == 2 else 1.0
    rate = round_down(min(longest_step / curvature.lipschitz, 0.2 / curvature.smallest_eigenvalue))
    return _checked_by_trial(problem, Plain, rate)


def _tune_batch(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    rate = plan.method.rate or batch_rate(problem)
    plan = replace(plan, rate=rate, limit=step_limit(problem), stable_below=2 / limiting_curvature(problem))
    return within_reach(problem, plan, rate * problem.curvature.smallest_eigenvalue)


def _tune_momentum(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    smallest, beta = problem.curvature.smallest_eigenvalue, Momentum.beta
    rate = plan.method.rate
    if rate is None:
        rate = round_down(min(1 / problem.curvature.lipschitz, 0.05 / smallest))
        rate = _checked_by_trial(problem, Momentum, rate)
        if has_bounded_curvature(problem) and not (problem.optimum.separated or problem.spec.l1):
            # With this β the flattest direction is critically damped (Polyak, 1964).
            beta = 1 - round_down(1 - (1 - math.sqrt(rate * smallest)) ** 2)
            beta = round(min(max(Momentum.beta, beta), 0.9999), 6)
    pace = min(rate * smallest / (1 - beta), (1 - beta) / 2)
    plan = within_reach(problem, replace(plan, limit=step_limit(problem)), pace)
    if plan.out_of_reach:
        beta = Momentum.beta  # with any more, it would still be swinging when it stops
    return replace(plan, rate=rate, momentum=beta, stable_below=2 * (1 + beta) / limiting_curvature(problem))


def _stride(problem: Problem, theta: Floats, strides: float, caution: float) -> float:
    """Returns a rate for an optimizer that moves each parameter by about its rate, however steep the ground.

    It takes at least `strides` steps to cover the longest way. And even if all the parameters move together,
    the scores change by no more than their error divided by `caution`.
    """
    twin, best = problem.twin, problem.optimum.theta
    sizes = twin.term_sizes[: twin.shape[1]]
    error = max(twin.rms_score(best - theta), 1e-3 * twin.rms_score(best)) or 1.0
    if problem.loss.link != "identity":
        error = min(error, 10 if problem.loss.link == "logit" else 1)
    rate = min(float(np.abs(best - theta).max()) / strides or math.inf, error / sizes.sum() / caution)
    # Where the gradient is smaller than ε its size does count, and the rate has to make up for it.
    return rate * (1 + EPSILON / (min(error, problem.loss.max_derivative * 10) * sizes.max()))


def _tune_by_stride(problem: Problem, plan: Plan, theta: Floats, strides: float, caution: float) -> Plan:
    rate = plan.method.rate or round_down(_stride(problem, theta, strides, caution))
    return replace(plan, rate=rate, limit=unsure_step_limit(problem))


def _tune_rmsprop(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    """Its steps do not shrink with the gradient, so each parameter ends up α/2 to either side of the optimum.

    For n parameters that adds at most c·n·(α/2)² / 2 to the cost, where c is the largest eigenvalue.
    """
    curvature, optimum = problem.curvature, problem.optimum
    brisk = _stride(problem, theta, strides=30, caution=2)
    quiet = 2 * math.sqrt(2 * HOVER * optimum.cost / (curvature.largest_eigenvalue * problem.parameter_count))
    rate = plan.method.rate or round_down(brisk if optimum.separated else np.clip(quiet, brisk / 50, brisk))
    steps = 200 + 2 * float(np.abs(optimum.theta - theta).max()) / rate + 3 * curvature.condition_number
    if plan.method.falling_rate:
        steps *= 5
    return replace(plan, rate=rate, limit=math.ceil(min(steps, unsure_step_limit(problem))))


def _tune_newton(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    rate = plan.method.rate or 1.0
    steps = 200 + 2 * E_FOLDS / rate
    # Working out the Hessian from the rows costs as much as a few dozen gradients.
    out_of_reach = steps > max(1_000, step_limit(problem) // (10 if problem.is_least_squares else 30))
    limit = 200 if out_of_reach else int(steps)
    return replace(plan, rate=rate, limit=limit, stable_below=2.0, out_of_reach=out_of_reach)


def _tune_bfgs(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    limit = min(2_000, 300 + 20 * problem.parameter_count)
    return replace(plan, rate=plan.method.rate or 1.0, limit=limit, stable_below=2.0)


def tune_by_trial(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    """Finds a rate for a rule that has no formula for one: half of the rate that does best in a short trial.

    The rates that are tried span those of plain descent and those of a rule like AdaGrad.
    """
    plan = replace(plan, limit=unsure_step_limit(problem))
    if plan.method.rate is not None:
        return replace(plan, rate=plan.method.rate)
    # Near the optimum every rate would look alike, so the trial starts from the worse of θ and zero.
    start = max(theta, np.zeros_like(theta), key=problem.objective.cost)
    guesses = 1 / problem.curvature.lipschitz, _stride(problem, start, strides=3, caution=0.5)
    rates = (guess * 2.0**power for guess in guesses for power in range(-10, 3))
    best = min(rates, key=lambda rate: _try(problem, plan.rule, rate, start))
    return replace(plan, rate=round_down(best / 2))


def _try(problem: Problem, rule: type[Rule], rate: float, start: Floats) -> float:
    """Returns the highest cost in the last fifth of a short run, or infinity if it ever doubles."""
    objective, costs = problem.objective, []
    steps = max(MIN_TRIAL_STEPS, min(TRIAL_STEPS, TRIAL_WORK // problem.twin.work))
    too_high = 2 * objective.cost(start)
    with np.errstate(all="ignore"):
        for theta in islice(gradient_descent(start, repeat(objective), rule(), lambda *_: rate), steps):
            costs.append(objective.cost(theta))
            if not costs[-1] <= too_high:
                return math.inf
    return max(costs[-steps // 5 :])


def has_bounded_curvature(problem: Problem) -> bool:
    return math.isfinite(problem.loss.max_curvature)


def _checked_by_trial(problem: Problem, rule: type[Rule], rate: float) -> float:
    """Halves a rate until it survives a trial with room to spare, if the curvature has no bound."""
    if has_bounded_curvature(problem) or not problem.loss.is_smooth:
        return rate
    for _ in range(40):
        if _try(problem, rule, 1.5 * rate, np.zeros(problem.parameter_count)) < math.inf:
            break
        rate /= 2
    return round_down(rate)


# Any rule that is not listed here, and takes no batches, is tuned by trial.
TUNERS: dict[str, Callable[[Problem, Plan, Floats], Plan]] = {
    "batch": _tune_batch,
    "momentum": _tune_momentum,
    # AdaGrad's steps only ever shrink, so its first are bold.
    "adagrad": partial(_tune_by_stride, strides=3, caution=0.5),
    "rmsprop": _tune_rmsprop,
    "adam": partial(_tune_by_stride, strides=30, caution=2),
    "newton": _tune_newton,
    "bfgs": _tune_bfgs,
    "exact": lambda problem, plan, theta: replace(plan, limit=1),
}
