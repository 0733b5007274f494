"""A method with nothing left open: the optimizer, rate and step limit that a run really uses."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.engine.noise import Forecast
from core.engine.problem import Problem
from core.engine.settings import Method, OptimizerName
from core.table import Floats

MOMENTUM = 0.9
ADAM_EPSILON = 1e-8
# The distance to the optimum has to shrink by about e^20.
FOLDS = 20
# In the units of Objective.work: what `auto` spends on a run worth watching, and where other runs give up.
WATCHABLE_WORK = 60_000_000
WATCHABLE_STEPS = 4_000
PATIENT_WORK = 20_000_000_000
PATIENT_STEPS = 200_000
# What is spent on a run that may never converge: a stochastic one, or Adam's.
UNSURE_WORK = 2_000_000_000
# A run that has no end in sight goes on for only this share of that: enough to show why.
GLIMPSE = 0.05
# How far above the optimum's cost, as a share of it, an automatic stochastic run is set to hover.
HOVER = 0.001


@dataclass(frozen=True)
class Plan:
    method: Method
    optimizer: OptimizerName
    rate: float
    # The step that this plan takes over from, and the most updates that it makes from there.
    first_step: int = 0
    limit: int = 0
    # At the optimum, any rate above this overshoots by more each step.
    stable_below: float | None = None
    batch_size: int = 0  # 0 is every row
    momentum: float = 0.0
    halves_after: float | None = None  # a falling rate is rate / (1 + updates / halves_after)
    # Newton's method has walked this way once already, to find the optimum, so its steps are reused.
    retraces_search: bool = False
    reason: str = ""
    # The curvature shows that the optimum is too many steps away to wait for.
    out_of_reach: bool = False

    def rate_at(self, step: int | Floats) -> float | Floats:
        """The rate of the update that leaves this step."""
        if self.halves_after is None:
            return self.rate
        return self.rate / (1 + (step - self.first_step) / self.halves_after)

    def updates_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / (self.batch_size or rows))


def starting_point(problem: Problem, method: Method) -> Floats:
    objective = problem.objective
    if method.start is not None and len(method.start) == objective.size:
        return problem.theta_of(method.start)
    if method.init == "zeros":
        return np.zeros(objective.size)
    # Wrong by about as much as zero is, in any units, so that a random start looks different from it.
    spread = max(objective.length(problem.optimum.theta), 1e-300) if problem.is_linear else 1.0
    per_term = spread / np.linalg.norm(objective.root, axis=0) / math.sqrt(objective.shape[1])
    draws = np.random.RandomState(problem.spec.seed).standard_normal(objective.shape)
    return objective.centred((draws * per_term).ravel())


def make_plan(problem: Problem, method: Method, theta: Floats, first_step: int = 0) -> Plan:
    """The plan for going on from `theta`."""
    optimizer, reason = (method.optimizer, "") if method.optimizer != "auto" else _choose(problem, method)
    plan = Plan(method, optimizer, rate=1.0, first_step=first_step, reason=reason)
    if optimizer == "exact":
        plan = replace(plan, limit=1)
    elif optimizer == "newton":
        from_zero = first_step == 0 and not theta.any()
        retraces = method.optimizer == "auto" and from_zero and not problem.is_linear
        plan = _newton(problem, replace(plan, retraces_search=retraces))
    else:
        plan = _first_order(problem, plan, theta)
    if method.epochs is not None:
        return replace(plan, limit=method.epochs * plan.updates_per_epoch(len(problem.train)))
    return plan if method.steps is None else replace(plan, limit=method.steps)


def _newton(problem: Problem, plan: Plan) -> Plan:
    rate = plan.method.rate or 1.0
    wanted = 200 + 2 * FOLDS / rate
    # A logistic step works out the curvature, which is as dear as a few dozen gradients.
    out_of_reach = wanted > max(1_000, _patience(problem) // (1 if problem.is_linear else 30))
    limit = 200 if out_of_reach else int(wanted)
    return replace(plan, rate=rate, limit=limit, stable_below=2.0, out_of_reach=out_of_reach)


def _patience(problem: Problem) -> int:
    return min(PATIENT_STEPS, max(1_000, PATIENT_WORK // problem.objective.work))


def _glimpse(problem: Problem) -> int:
    return max(200, int(GLIMPSE * _patience(problem)))


def _choose(problem: Problem, method: Method) -> tuple[OptimizerName, str]:
    if method.rate is not None or method.falling_rate:
        return "batch", "a learning rate was chosen, and this is the plain method that uses one"
    if problem.optimum.separated:
        return "newton", "the classes are separated, so plain descent would go on for ever"
    affordable = min(WATCHABLE_STEPS, WATCHABLE_WORK // problem.objective.work)
    if affordable < 200 or problem.objective.size > 100:
        return "newton", "the problem is so large that a few careful steps beat hundreds of plain ones"
    offset, spread = abs(problem.factor.means[-1]), problem.factor.deviations[-1]
    if problem.is_linear and problem.spec.scaling != "standard" and offset > 1e3 * spread:
        return "newton", "the target is so far from 0 that plain steps would be lost in its rounding"
    pace = _batch_rate(problem) * problem.bowl.flattest
    if FOLDS / pace <= affordable:
        return "batch", "the bowl is round enough for plain descent"
    if FOLDS * max(1.3 / math.sqrt(pace), 20) <= affordable:
        return "momentum", "the bowl is a narrow valley, where plain descent would crawl"
    return "newton", "the valley is too narrow for plain descent or momentum to finish in good time"


def _batch_rate(problem: Problem) -> float:
    """Safe everywhere, and slow enough to watch: the best rate can finish a round bowl in one step."""
    bowl = problem.bowl
    # A log loss flattens towards its optimum, so with a single term the first steps set the pace.
    longest_step = 0.4 if not problem.is_linear and problem.objective.size == 2 else 1.0
    return _round_down(min(longest_step / bowl.steepest, 0.2 / bowl.flattest))


def _round_down(rate: float) -> float:
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit * (1 + 1e-9)) * unit:.2g}")


def _first_order(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    bowl, method, separated = problem.bowl, plan.method, problem.optimum.separated
    # Separated classes have no optimum to be stable at, so the guide there is the steepest curvature.
    sharpest = bowl.steepest / 4 if separated else bowl.sharpest
    rate = method.rate or _batch_rate(problem)
    plan = replace(plan, rate=rate, limit=_patience(problem), stable_below=2 / sharpest)
    if plan.optimizer == "batch":
        plan = _within_reach(problem, plan, rate * bowl.flattest)
    elif plan.optimizer == "momentum":
        plan = _momentum(problem, plan, sharpest)
    elif plan.optimizer == "adam":
        plan = _adam(problem, plan, theta)
    else:
        plan = _stochastic(problem, plan, theta, sharpest)

    limit = plan.limit
    if separated and not plan.batch_size:
        limit = min(_glimpse(problem), 2_000)
    if not problem.is_linear and plan.rate > (plan.stable_below or math.inf) and not method.falling_rate:
        limit = min(limit, 500)  # it will bounce for ever
    halves_after = None
    if method.falling_rate:
        # Any sooner, and the rate would fade before the flattest direction has been crossed.
        crossing = 30 if plan.optimizer == "adam" else 1 / max(plan.rate * bowl.flattest, 1e-300)
        crossings = 3 if 0 < plan.batch_size < len(problem.train) else 10  # noise is worth quieting early
        halves_after = float(math.ceil(min(max(crossings * crossing, 10), limit / 10)))
    return replace(plan, limit=limit, halves_after=halves_after)


def _within_reach(problem: Problem, plan: Plan, pace: float) -> Plan:
    """`pace` is the share of the way along the flattest direction that one update covers."""
    if problem.optimum.separated or pace * plan.limit > FOLDS / 2:
        return plan
    return replace(plan, limit=min(plan.limit, _glimpse(problem)), out_of_reach=True)


def _momentum(problem: Problem, plan: Plan, sharpest: float) -> Plan:
    bowl, momentum = problem.bowl, MOMENTUM
    rate = plan.method.rate or _round_down(min(1 / bowl.steepest, 0.05 / bowl.flattest))
    if plan.method.rate is None and not problem.optimum.separated:
        tuned = 1 - _round_down(1 - (1 - math.sqrt(rate * bowl.flattest)) ** 2)
        momentum = round(min(max(MOMENTUM, tuned), 0.9999), 6)
    plan = _within_reach(problem, plan, min(rate * bowl.flattest / (1 - momentum), (1 - momentum) / 2))
    if plan.out_of_reach:
        momentum = MOMENTUM  # any more, and it would still be swinging when it stops
    return replace(plan, rate=rate, momentum=momentum, stable_below=2 * (1 + momentum) / sharpest)


def _adam(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    """Adam moves each parameter by about the rate at every step, whatever the slope."""
    objective, best = problem.objective, problem.optimum.theta
    sizes = np.linalg.norm(objective.root, axis=0)
    # Even if all of them move the same way, the scores should change by less than they are out.
    out_by = max(objective.length(best - theta), 1e-3 * objective.length(best)) or 1.0
    if not problem.is_linear:
        out_by = min(out_by, 10)
    rate = min(float(np.abs(best - theta).max()) / 30 or math.inf, out_by / sizes.sum() / 2)
    # Where the slopes are smaller than ε they do count, and the rate has to make up for it.
    rate *= 1 + ADAM_EPSILON / (out_by * sizes.max())
    plan = replace(plan, rate=plan.method.rate or _round_down(rate), momentum=MOMENTUM, stable_below=None)
    return replace(plan, limit=min(plan.limit, max(1_000, UNSURE_WORK // objective.work), 50_000))


def _update_work(problem: Problem, size: int, epoch: int) -> int:
    """The arithmetic of one stochastic update, fetching its rows, and its share of the shuffle."""
    return (2_000 if problem.is_linear else 5_000 * problem.target.outputs) + 100 * size + 20_000 // epoch


def _stochastic(problem: Problem, plan: Plan, theta: Floats, sharpest: float) -> Plan:
    """The rate that ends closest to the optimum in the time allowed, and no lower than HOVER needs."""
    bowl, method, rows = problem.bowl, plan.method, len(problem.train)
    size = 1 if plan.optimizer == "sgd" else min(method.batch_size, rows)
    forecast = Forecast(problem, theta, size)
    stable_below = 2 * max(1 / (sharpest + forecast.variance * bowl.total), forecast.safe_rate)
    plan = replace(plan, batch_size=size, stable_below=stable_below)
    epoch = plan.updates_per_epoch(rows)
    most = max(epoch, min(500_000, UNSURE_WORK // _update_work(problem, size, epoch)))
    hover = max(HOVER * problem.optimum.cost, 0.002 if problem.optimum.separated else 0)
    if method.rate is None:
        rates = min(plan.rate, forecast.safe_rate) * 0.85 ** np.arange(80)
        noise = forecast.hovering(rates) / (3 if method.falling_rate else 1)
        misses = np.maximum(noise, hover) + forecast.remaining(rates * most) * (not problem.optimum.separated)
        plan = replace(plan, rate=_round_down(rates[0 if problem.perfect else np.argmin(misses)]))

    if problem.perfect or not (forecast.variance or problem.optimum.separated):  # no noise: it can converge
        return _within_reach(problem, replace(plan, limit=most), plan.rate * bowl.flattest)
    wanted = 20_000.0
    if not problem.optimum.separated:
        lengths = most * 0.8 ** np.arange(60)
        left = forecast.remaining(plan.rate * lengths)
        if left[0] > 20 * hover:
            stalls_after = lengths[left <= 2 * left[0]].min()
            return replace(plan, limit=math.ceil(max(stalls_after, GLIMPSE * most)), out_of_reach=True)
        # Time to arrive, and as long again to be seen hovering.
        wanted = lengths[left <= hover / 10].min(initial=most) * (10 if method.falling_rate else 2)
    epochs = math.ceil(min(max(wanted, 100, min(5 * epoch, 1_000)), most) / epoch)
    return replace(plan, limit=epochs * epoch)
