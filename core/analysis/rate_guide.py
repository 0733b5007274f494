"""Where a learning rate is slow, good and too large, from the curvature of the cost."""

from dataclasses import dataclass, replace

from core.engine.plan import Plan, make_plan
from core.engine.problem import Problem
from core.formatting import number
from core.table import Floats


@dataclass(frozen=True)
class RateGuide:
    automatic: float
    slow_below: float
    limit: float
    is_exact: bool

    @property
    def text(self) -> str:
        if self.is_exact:
            return f"diverges above {number(self.limit, 5)}"
        return f"a guide: unstable above {number(self.limit, 2)}"


def rate_guide(problem: Problem, plan: Plan, theta: Floats) -> RateGuide:
    method = replace(plan.method, optimizer=plan.optimizer, rate=None)
    if plan.optimizer in ("newton", "exact") and plan.method.optimizer == "auto":
        method = replace(method, optimizer="batch")  # what choosing a rate would switch to
    automatic = make_plan(problem, method, theta)
    # The limit is for a rate chosen by hand, which can change the momentum that goes with it.
    own = make_plan(problem, replace(method, rate=automatic.rate), theta)
    is_exact = (
        problem.is_linear and own.optimizer in ("batch", "newton", "momentum") and not method.falling_rate
    )
    return RateGuide(automatic.rate, automatic.rate / 8, own.stable_below or 30 * automatic.rate, is_exact)
