"""Stochastic gradient descent: mini-batches of one row."""

from core.engine.optimizers.minibatch import MiniBatch
from core.engine.plan import Plan
from core.words import later


class Stochastic(MiniBatch):
    explanation = later(
        "Each step follows the gradient of just one row, so it goes downhill only on average."
    )

    def batch_size(self, plan: Plan) -> int:
        return 1


OPTIMIZER = Stochastic()
