"""What every optimizer provides. α is the rate, g the gradient and H the Hessian."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from core.engine.objective import Objective
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.reference.directions import line_search
from core.engine.step import Step
from core.formatting import number
from core.progress import checkpoint
from core.table import Floats

DIGITS = 6


class Script(NamedTuple):
    """The rule in an exported script. The loop gives `update` the names `theta`, `g`, `rate` and `step`."""

    update: str
    setup: str = ""
    rates: str = "rate"  # code for `Move.rates`


class Working(NamedTuple):
    """One parameter's update with its numbers filled in: θ ← θ − rate × direction."""

    direction: str
    before: str = ""  # how the optimizer's state changes first


class Worked(NamedTuple):
    """A whole update, worked out from the step that it leaves."""

    rate: float
    lines: list[Working]
    moved: Floats
    theta: Floats  # after the L1 penalty's proximal step


class Optimizer(ABC):
    explanation: str
    formula: str  # LaTeX
    legend: str = ""  # what the formula's symbols mean
    has_rate = True
    is_stochastic = False
    uses_curvature = False
    memories = 0  # the vectors in a step's `memory`

    @abstractmethod
    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        """The plan with its rate, unless the user chose one, and with its limits."""

    @abstractmethod
    def advance(self, problem: Problem, plan: Plan, steps: Sequence[Step], updates: int) -> Step:
        """The step that comes at most so many updates after the last of these."""

    @abstractmethod
    def worked(self, problem: Problem, plan: Plan, steps: Sequence[Step], count: int) -> Worked:
        """The update that leaves the last of these steps, with lines for the first `count` parameters."""

    @abstractmethod
    def script(self, problem: Problem, plan: Plan) -> Script: ...

    def formula_for(self, problem: Problem) -> str:
        return self.formula

    def can_fit(self, problem: Problem) -> bool:
        return True


def shown(value: float) -> str:
    """A number as it stands in a sum."""
    text = number(float(value), DIGITS)
    return f"({text})" if value < 0 else text


class Update(NamedTuple):
    """What a rule is given."""

    theta: Floats
    gradient: Floats
    rate: float
    t: int  # 1 for the plan's first update
    plan: Plan


class Move(NamedTuple):
    theta: Floats
    # How far a steady gradient of 1 would move each parameter. The L1 penalty pulls at the same rates.
    rates: float | Floats
    state: tuple[Floats, ...] = ()


class NoState(NamedTuple):
    pass


class GradientRule(Optimizer):
    """An optimizer that needs only the gradient."""

    # A NamedTuple of vectors like θ, which start at zero.
    state: Any = NoState

    def __init__(self) -> None:
        self.memories = len(self.state._fields)

    @abstractmethod
    def update(self, now: Update, state: Any) -> Move: ...

    @abstractmethod
    def working(self, now: Update, before: Any, after: Any, j: int) -> Working: ...

    def _given(self, plan: Plan, step: Step) -> tuple[Update, Any]:
        count = step.number - plan.first_step + 1
        memory = step.memory if count > 1 else [np.zeros_like(step.theta)] * self.memories
        now = Update(step.theta, step.gradient, float(plan.rate_at(step.number)), count, plan)
        return now, self.state(*memory)

    def advance(self, problem: Problem, plan: Plan, steps: Sequence[Step], updates: int) -> Step:
        objective, step = problem.objective, steps[-1]
        for done in range(1, updates + 1):
            move = self.update(*self._given(plan, step))
            step = objective.step_at(step.number + 1, _shrunk(objective, move), move.state)
            if done % 100 == 0:
                checkpoint()
        return step

    def worked(self, problem: Problem, plan: Plan, steps: Sequence[Step], count: int) -> Worked:
        now, state = self._given(plan, steps[-1])
        move = self.update(now, state)
        lines = [self.working(now, state, move.state, j) for j in range(count)]
        return Worked(now.rate, lines, move.theta, _shrunk(problem.objective, move))


def _shrunk(objective: Objective, move: Move) -> Floats:
    return objective.l1.shrink(move.theta, move.rates) if objective.l1.strength else move.theta


class CurvatureRule(Optimizer):
    """θ ← θ − α·direction, where a line search chooses α unless the user has."""

    uses_curvature = True
    may_lengthen = False

    @abstractmethod
    def direction(self, problem: Problem, plan: Plan, steps: Sequence[Step]) -> Floats: ...

    def _taken(self, problem: Problem, plan: Plan, step: Step, direction: Floats) -> tuple[Step, float]:
        if plan.method.rate is None:
            return line_search(problem.objective, step, direction, self.may_lengthen)
        return problem.objective.step_at(step.number + 1, step.theta - plan.rate * direction), plan.rate

    def advance(self, problem: Problem, plan: Plan, steps: Sequence[Step], updates: int) -> Step:
        """One update at a time, for each is worth recording, until θ stands still."""
        step, direction = steps[-1], self.direction(problem, plan, steps)
        if problem.objective.length(direction) > problem.objective.rounding(step.theta):
            after, rate = self._taken(problem, plan, step, direction)
            if rate:
                return after
        return step._replace(number=step.number + updates, memory=())

    def worked(self, problem: Problem, plan: Plan, steps: Sequence[Step], count: int) -> Worked:
        direction = self.direction(problem, plan, steps)
        after, rate = self._taken(problem, plan, steps[-1], direction)
        return Worked(rate, [Working(shown(value)) for value in direction[:count]], after.theta, after.theta)
