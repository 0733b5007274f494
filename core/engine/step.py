"""One moment of a descent."""

from typing import NamedTuple

from core.table import Floats


class Step(NamedTuple):
    number: int
    theta: Floats
    cost: float
    gradient: Floats  # of all of the cost but an L1 penalty
    # What the optimizer carries along, such as momentum's velocity.
    memory: tuple[Floats, ...] = ()
    test_cost: float | None = None
