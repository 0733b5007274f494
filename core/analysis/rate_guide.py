"""The curvature of the cost tells where a learning rate is slow, good or too large."""

from dataclasses import dataclass, replace

from core.formatting import number
from core.table import Floats
from core.training.plan import Plan
from core.training.planning import make_plan
from core.training.problem import Problem
from core.words import tr

# On least squares, at a steady rate, these follow a linear recurrence, whose stable limit is exact.
_EXACT_LIMITS = ("batch", "newton", "momentum")


@dataclass(frozen=True)
class RateGuide:
    automatic: float
    slow_below: float
    limit: float
    is_exact: bool

    @property
    def text(self) -> str:
        if self.is_exact:
            return tr("diverges above {rate}", rate=number(self.limit, 5))
        return tr("may diverge above {rate}", rate=number(self.limit, 2))


def rate_guide(problem: Problem, plan: Plan, theta: Floats) -> RateGuide:
    """Returns the guide for the optimizer that would get a typed rate. Under `auto` that is batch descent."""
    method = replace(plan.method, rate=None)
    if method.optimizer == "auto":
        method = replace(method, optimizer="batch")
    automatic = make_plan(problem, method, theta)
    # The limit is for a rate chosen by hand, which can change the momentum that goes with it.
    own = make_plan(problem, replace(method, rate=automatic.rate), theta)
    is_steady = problem.is_least_squares and not (method.falling_rate or problem.spec.l1)
    limit = own.stable_below or 30 * automatic.rate
    return RateGuide(automatic.rate, automatic.rate / 8, limit, is_steady and own.optimizer in _EXACT_LIMITS)
