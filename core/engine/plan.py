"""A method with nothing left open: the optimizer, rate and step limit that a run really uses."""

import math
from dataclasses import dataclass

from core.engine.settings import Method, OptimizerName
from core.table import Floats
from core.words import Message


@dataclass(frozen=True)
class Plan:
    method: Method  # as the user chose it
    optimizer: OptimizerName
    rate: float = 1.0
    # The step that this plan takes over from, and the most updates that it makes from there.
    first_step: int = 0
    limit: int = 0
    # At the optimum, any rate above this overshoots by more each step.
    stable_below: float | None = None
    batch_size: int = 0  # 0 is every row
    momentum: float = 0.0
    halves_after: float | None = None  # a falling rate is rate / (1 + updates / halves_after)
    reason: Message | None = None  # why `auto` chose this optimizer
    # The curvature shows that the optimum is too many steps away to wait for.
    out_of_reach: bool = False
    # If it has not arrived by its limit, `auto` goes on with a faster optimizer.
    hands_over: bool = False

    @property
    def last_step(self) -> int:
        return self.first_step + self.limit

    def rate_at(self, step: int | Floats) -> float | Floats:
        """The rate of the update that leaves this step."""
        if self.halves_after is None:
            return self.rate
        return self.rate / (1 + (step - self.first_step) / self.halves_after)

    def updates_per_epoch(self, rows: int) -> int:
        return math.ceil(rows / (self.batch_size or rows))
