"""A plan is a method with nothing left open: the optimizer, rate and step limit that a run really uses."""

import math
from dataclasses import dataclass

from core.lecture.optimizers import RULES, CurvatureRule, Rule
from core.model.settings import Method
from core.words import Message, later


@dataclass(frozen=True)
class Plan:
    # This is the method as the user chose it.
    method: Method
    optimizer: str
    rate: float = 1.0
    # The plan takes over at `first_step`, and takes at most `limit` steps from there.
    first_step: int = 0
    limit: int = 0
    # At the optimum, any rate above this overshoots by more each step.
    stable_below: float | None = None
    # This is 0 where each step uses every row.
    batch_size: int = 0
    # This is the β that was chosen for momentum, and 0 for any other optimizer.
    momentum: float = 0.0
    # A falling rate is rate / (1 + steps / halves_after).
    halves_after: float | None = None
    # This says why `auto` chose the optimizer.
    reason: Message | None = None
    # This is true if the curvature shows that the optimum is too many steps away to wait for.
    out_of_reach: bool = False
    # If this is true and the plan has not arrived by its limit, `auto` goes on with a faster optimizer.
    hands_over: bool = False

    @property
    def rule(self) -> type[Rule]:
        return rule_named(self.optimizer)

    @property
    def has_rate(self) -> bool:
        return self.rule is not Exact

    @property
    def last_step(self) -> int:
        return self.first_step + self.limit

    def rate_at(self, step: int) -> float:
        """Returns the rate of the update that leaves this step."""
        if self.halves_after is None:
            return self.rate
        return self.rate / (1 + (step - self.first_step) / self.halves_after)

    def updates_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / (self.batch_size or rows))


class Exact(CurvatureRule):
    """This is no descent, and is never asked for a direction. Its one step is the solvers' optimum."""

    explanation = later("There is no descent: the best fit is calculated directly.")
    formula = r"\theta \leftarrow \theta^{*}"  # not shown
    legend = explanation


def rule_named(name: str) -> type[Rule]:
    return Exact if name == "exact" else RULES[name]
