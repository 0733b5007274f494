"""How a row's score and its truth make its error."""

from collections.abc import Callable
from typing import NamedTuple

from core.table import Floats


def _same(values: Floats) -> Floats:
    return values


class Link(NamedTuple):
    """Prediction minus truth, as `stretch · (bend(stretch · score) − aim(y))`. The default is `score − y`.

    In this form only `bend` has to wait for θ, which keeps a stochastic update short.
    """

    stretch: float = 1.0
    bend: Callable[[Floats], Floats] = _same
    # The same for one plain number, which is much quicker than an array of one.
    bend_one: Callable[[float], float] = float
    aim: Callable[[Floats], Floats] = _same

    def errors(self, scores: Floats, y: Floats) -> Floats:
        """Which are also the slopes of the rows' losses against their scores."""
        return self.stretch * (self.bend(self.stretch * scores) - self.aim(y))
