"""A method with nothing left open: the optimizer, rate and step limit that a run really uses."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.engine.problem import Bowl, Problem
from core.engine.settings import Method, OptimizerName
from core.table import Floats

MOMENTUM = 0.9
# The distance to the optimum has to shrink by about e^20.
FOLDS = 20
# In the units of Objective.work: what `auto` spends on a run worth watching, and where other runs give up.
WATCHABLE_WORK = 60_000_000
WATCHABLE_STEPS = 4_000
PATIENT_WORK = 20_000_000_000
PATIENT_STEPS = 200_000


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
        return np.array(method.start)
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
        rate = method.rate or 1.0
        plan = replace(
            plan, rate=rate, limit=_newton_limit(problem, rate), stable_below=2.0, retraces_search=retraces
        )
    else:
        plan = _first_order(problem, plan, theta)
    return plan if method.steps is None else replace(plan, limit=method.steps)


def _newton_limit(problem: Problem, rate: float) -> int:
    return int(min(200 + 2 * FOLDS / rate, _patience(problem)))


def _patience(problem: Problem) -> int:
    return min(PATIENT_STEPS, max(1_000, PATIENT_WORK // problem.objective.work))


def _choose(problem: Problem, method: Method) -> tuple[OptimizerName, str]:
    if method.rate is not None or method.falling_rate:
        return "batch", "a learning rate was chosen, and this is the plain method that uses one"
    if problem.optimum.separated:
        return "newton", "the classes are separated, so plain descent would go on for ever"
    affordable = min(WATCHABLE_STEPS, WATCHABLE_WORK // problem.objective.work)
    if affordable < 200 or problem.objective.size > 100:
        return "newton", "the problem is so large that a few careful steps beat hundreds of plain ones"
    pace = _batch_rate(problem.bowl) * problem.bowl.flattest
    if FOLDS / pace <= affordable:
        return "batch", "the bowl is round enough for plain descent"
    if FOLDS * max(1.3 / math.sqrt(pace), 20) <= affordable:
        return "momentum", "the bowl is a narrow valley, where plain descent would crawl"
    return "newton", "the valley is too narrow for plain descent or momentum to finish in good time"


def _batch_rate(bowl: Bowl) -> float:
    """Safe everywhere, and slow enough to watch: the best rate can finish a round bowl in one step."""
    return _round_down(min(1 / bowl.steepest, 0.2 / bowl.flattest))


def _round_down(rate: float) -> float:
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit * (1 + 1e-9)) * unit:.2g}")


def _first_order(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    bowl, method = problem.bowl, plan.method
    # Separated classes have no optimum to be stable at, so the guide there is the steepest curvature.
    sharpest = bowl.steepest / 4 if problem.optimum.separated else bowl.sharpest
    plan = replace(plan, rate=_batch_rate(bowl), limit=_patience(problem), stable_below=2 / sharpest)
    if plan.optimizer == "momentum":
        rate = _round_down(min(1 / bowl.steepest, 0.05 / bowl.flattest))
        tuned = 1 - _round_down(1 - (1 - math.sqrt(rate * bowl.flattest)) ** 2)
        momentum = MOMENTUM if method.rate or problem.optimum.separated else min(max(MOMENTUM, tuned), 0.9999)
        plan = replace(
            plan, rate=rate, momentum=round(momentum, 6), stable_below=2 * (1 + momentum) / sharpest
        )
    elif plan.optimizer == "adam":
        # Adam moves each parameter by about the rate at every step, so the rate is a share of the way.
        way = float(np.abs(problem.optimum.theta - theta).max()) or 1.0
        plan = replace(plan, rate=_round_down(way / 30), momentum=MOMENTUM, stable_below=None)
    elif plan.optimizer in ("sgd", "minibatch"):
        plan = _stochastic(problem, plan, sharpest)

    rate = method.rate or plan.rate
    limit = plan.limit
    if problem.optimum.separated:
        limit = min(limit, 20_000 if plan.batch_size else 2_000)
    if not problem.is_linear and rate > (plan.stable_below or math.inf) and not method.falling_rate:
        limit = min(limit, 500)  # it will bounce for ever
    halves_after = None
    if method.falling_rate:
        # Any sooner, and the rate would fade before the flattest direction has been crossed.
        crossing = 30 if plan.optimizer == "adam" else 1 / max(rate * bowl.flattest, 1e-300)
        halves_after = float(math.ceil(min(max(3 * crossing, 10), limit / 4)))
    return replace(plan, rate=rate, limit=limit, halves_after=halves_after)


def _stochastic(problem: Problem, plan: Plan, sharpest: float) -> Plan:
    """Noisy steps never settle, so the rate is set for a cost about 0.5% above the optimum's."""
    bowl, rows, objective = problem.bowl, len(problem.train), problem.objective
    size = 1 if plan.optimizer == "sgd" else min(plan.method.batch_size, rows)
    noise = (rows - size) / (rows - 1) / size
    # Below this no batch overshoots, however extreme a row it holds.
    safe = 1 / (bowl.steepest + noise * objective.row_curvature * problem.longest_row)
    quiet = 0.01 / max(noise * bowl.total, 1e-300)
    if problem.perfect or problem.optimum.separated:
        quiet = math.inf
    rate = _round_down(min(plan.rate, safe, quiet * (4 if plan.method.falling_rate else 1)))
    plan = replace(plan, rate=rate, batch_size=size, stable_below=2 / (sharpest + noise * bowl.total))
    epoch = plan.updates_per_epoch(rows)
    folds = 2 * FOLDS if problem.perfect or not noise else 60 if plan.method.falling_rate else 10
    wanted = max(folds / max((plan.method.rate or rate) * bowl.flattest, 1e-300), min(5 * epoch, 1_000))
    epochs = math.ceil(min(wanted, PATIENT_STEPS, 40_000_000 / size) / epoch)
    return replace(plan, limit=epochs * epoch)
