"""An optimizer is a rule that turns the gradient g into the direction of the next step.

Whatever the rule, descent then sets θ ← θ − α·direction. A rule's fields are its hyperparameters and what it
remembers between steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from core.lecture import Floats
from core.words import later

# This keeps a rule that divides by the size of the gradient from dividing by 0.
EPSILON = 1e-8


class Rule(ABC):
    explanation: ClassVar[str]
    # The window shows the formula, which is LaTeX, and the legend, which says what its symbols mean.
    formula: ClassVar[str]
    legend: ClassVar[str] = ""
    # The worked step fills these in with one parameter's numbers: how the rule's memory changes, and the
    # direction. `old` and `new` are the rule before and after the step.
    worked_memory: ClassVar[str] = ""
    worked_direction: ClassVar[str] = "{direction}"

    # These fields hold an array like θ once the rule has taken a step. They are saved with the run.
    remembers: ClassVar[tuple[str, ...]] = ()
    takes_batches: ClassVar[bool] = False
    uses_curvature: ClassVar[bool] = False

    @abstractmethod
    def direction(self, theta: Floats, g: Floats) -> Floats:
        """Returns the direction to step against, and updates the rule's memory."""

    def gain(self) -> float | Floats:
        """Returns the direction that a steady gradient of 1 would get. The lasso shrinks in proportion."""
        return 1.0


@dataclass
class Plain(Rule):
    """Plain descent steps straight against the gradient of all the rows."""

    explanation = later("Each step goes downhill, and the steps get smaller as the cost gets flatter.")
    formula = r"\theta \leftarrow \theta - \alpha \, g"  # not shown

    def direction(self, theta: Floats, g: Floats) -> Floats:
        return g


class MiniBatch(Plain):
    """Mini-batch descent has the same rule, but each gradient comes from the next few shuffled rows."""

    explanation = later(
        "Each step uses the gradient of a few rows, taken in random order. A step may go uphill, but on "
        "average the steps go downhill."
    )
    legend = later("n is the number of rows in this step's batch.")
    takes_batches = True


class Stochastic(MiniBatch):
    """Stochastic gradient descent has batches of one row."""

    explanation = later(
        "Each step uses the gradient of only one row. Some steps go uphill, but on average the steps go "
        "downhill."
    )


@dataclass
class Momentum(Rule):
    """Momentum (Polyak, 1964) rolls downhill like a heavy ball."""

    explanation = later(
        "Each step keeps some of the speed of the last one, so it may go past the minimum and come back."
    )
    formula = r"v \leftarrow \beta \, v + g \qquad \theta \leftarrow \theta - \alpha \, v"  # not shown
    legend = later("v is the velocity, and β is the share of it that is kept.")
    worked_memory = "v = {new.beta} × {old.velocity} + {g} = {new.velocity}"
    remembers = ("velocity",)

    beta: float = 0.9
    velocity: float | Floats = 0.0

    def direction(self, theta: Floats, g: Floats) -> Floats:
        self.velocity = self.beta * self.velocity + g
        return self.velocity

    def gain(self) -> float:
        return 1 / (1 - self.beta)


@dataclass
class AdaGrad(Rule):
    """AdaGrad (Duchi, Hazan and Singer, 2011) slows down each parameter that has had large gradients."""

    explanation = later(
        "Each parameter has its own step size, which gets smaller as the sum of its squared gradients grows."
    )
    formula = (
        r"s \leftarrow s + g^2 \qquad "
        r"\theta \leftarrow \theta - \alpha \, \frac{g}{\sqrt{s} + \epsilon}"
    )  # not shown
    legend = later("s is the sum of all the squared gradients so far.")
    worked_memory = "s = {old.squares} + {g}² = {new.squares}"
    worked_direction = "{g} ÷ (√{new.squares} + {epsilon})"
    remembers = ("squares",)

    squares: float | Floats = 0.0

    def direction(self, theta: Floats, g: Floats) -> Floats:
        self.squares = self.squares + g**2
        return g * self.gain()

    def gain(self) -> float | Floats:
        return 1 / (np.sqrt(self.squares) + EPSILON)


@dataclass
class RMSProp(Rule):
    """RMSProp (Tieleman and Hinton, 2012) is AdaGrad with a memory that fades."""

    explanation = later(
        "Each parameter's gradient is divided by the typical size of that gradient in the last few "
        "steps. So all the parameters change at about the same speed."
    )
    formula = (
        r"s \leftarrow 0.9 \, s + 0.1 \, g^2 \qquad "
        r"\theta \leftarrow \theta - \alpha \, \frac{g}{\sqrt{s} + \epsilon}"
    )  # not shown
    legend = later("s is an average of the squared gradients of recent steps.")
    worked_memory = "s = 0.9 × {old.mean_square} + 0.1 × {g}² = {new.mean_square}"
    worked_direction = "{g} ÷ (√{new.mean_square} + {epsilon})"
    remembers = ("mean_square",)

    mean_square: float | Floats = 0.0

    def direction(self, theta: Floats, g: Floats) -> Floats:
        self.mean_square = 0.9 * self.mean_square + 0.1 * g**2
        return g * self.gain()

    def gain(self) -> float | Floats:
        return 1 / (np.sqrt(self.mean_square) + EPSILON)


@dataclass
class Adam(Rule):
    """Adam (Kingma and Ba, 2015) joins momentum to RMSProp."""

    explanation = later(
        "Each parameter gets its own step size, from moving averages of its gradient and of its squared "
        "gradient."
    )
    formula = r"\theta \leftarrow \theta - \alpha \, \frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}"  # not shown
    legend = later(
        "m̂ and v̂ are moving averages of the gradient g and of g². The averages start at 0, so they are "
        "corrected to be larger in the first steps."
    )
    worked_direction = "{new.m_hat} ÷ (√{new.v_hat} + {epsilon})"
    remembers = ("mean", "mean_square")

    beta1: float = 0.9
    beta2: float = 0.999
    mean: float | Floats = 0.0
    mean_square: float | Floats = 0.0
    t: int = 0

    def direction(self, theta: Floats, g: Floats) -> Floats:
        self.t = self.t + 1
        self.mean = self.beta1 * self.mean + (1 - self.beta1) * g
        self.mean_square = self.beta2 * self.mean_square + (1 - self.beta2) * g**2
        # Both means began at 0, which these divisions make up for.
        self.m_hat = self.mean / (1 - self.beta1**self.t)
        self.v_hat = self.mean_square / (1 - self.beta2**self.t)
        return self.m_hat * self.gain()

    def gain(self) -> Floats:
        return 1 / (np.sqrt(self.v_hat) + EPSILON)


class CurvatureRule(Rule):
    """Such a rule divides the gradient by the curvature, which is the matrix H of second derivatives."""

    uses_curvature = True

    def gain(self) -> float:
        """Under the lasso its direction is worked out with the penalty included, so no shrinking is left."""
        return 0.0


@dataclass
class Newton(CurvatureRule):
    """Newton's method jumps to the bottom of the bowl that has this gradient and this curvature."""

    explanation = later(
        "Each step uses the curvature as well as the gradient, and jumps to where the minimum should be."
    )
    formula = r"\theta \leftarrow \theta - \alpha \, H^{-1} g"  # not shown
    legend = later(
        "H⁻¹g is the gradient divided by the curvature H. An automatic α is 1, or less if that step would "
        "be too long."
    )

    # This solves H·direction = g at θ. core/solvers supplies it, since H is often too close to having no
    # inverse for `np.linalg.solve`.
    divide_by_hessian: Callable[[Floats, Floats], Floats]

    def direction(self, theta: Floats, g: Floats) -> Floats:
        return self.divide_by_hessian(theta, g)


@dataclass
class BFGS(CurvatureRule):
    """BFGS (Broyden, Fletcher, Goldfarb and Shanno, 1970) learns the curvature from its own last steps."""

    explanation = later("Like Newton's method, but it learns the curvature from how the gradient changes.")
    formula = r"\theta \leftarrow \theta - \alpha \, B^{-1} g"  # not shown
    legend = later(
        "B is the curvature, estimated from the steps so far. An automatic α is 1, unless that step would "
        "be too long or too short."
    )
    max_pairs: ClassVar[int] = 100

    # This divides a vector by a rough guess at the curvature.
    first_guess: Callable[[Floats], Floats]
    # These are θ and g at the steps so far.
    visited: list[tuple[Floats, Floats]] = field(default_factory=list)

    def direction(self, theta: Floats, g: Floats) -> Floats:
        self.visited = [*self.visited[-self.max_pairs :], (theta, g)]
        return self.divide_by_curvature(g)

    def divide_by_curvature(self, vectors: Floats) -> Floats:
        """Returns B⁻¹ times a vector, or each row of a matrix, by the two-loop recursion (Nocedal, 1980)."""
        # Each pair is a move of θ and the change of g that came with it. Their product shows the curvature.
        differences = np.diff(self.visited, axis=0)
        pairs = [(move, change, product) for move, change in differences if (product := move @ change) > 0]
        shares = []
        for move, change, product in reversed(pairs):
            shares.append(vectors @ move / product)
            vectors = vectors - shares[-1][..., None] * change
        vectors = self.first_guess(vectors)
        if pairs:  # the guess is scaled to agree with the latest pair
            _, change, product = pairs[-1]
            vectors = vectors * (product / (change @ self.first_guess(change)))
        for (move, change, product), share in zip(pairs, reversed(shares), strict=True):
            vectors = vectors + (share - vectors @ change / product)[..., None] * move
        return vectors


# Each is listed under the name that the setting `optimizer` gives it.
RULES: dict[str, type[Rule]] = {
    "batch": Plain,
    "sgd": Stochastic,
    "minibatch": MiniBatch,
    "momentum": Momentum,
    "adagrad": AdaGrad,
    "rmsprop": RMSProp,
    "adam": Adam,
    "newton": Newton,
    "bfgs": BFGS,
}
