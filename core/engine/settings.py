"""What to fit (a Spec) and how to get there (a Method). None always means "work it out"."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from core.errors import UserError

Mode = Literal["linear", "logistic"]
Scaling = Literal["standard", "minmax", "none"]
OptimizerName = Literal["auto", "batch", "sgd", "minibatch", "momentum", "adam", "newton", "exact"]
Init = Literal["zeros", "random"]

MODES: tuple[Mode, ...] = get_args(Mode)
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
INITS: tuple[Init, ...] = get_args(Init)
OPTIMIZER_LABELS: dict[OptimizerName, str] = {
    "auto": "Automatic",
    "batch": "Batch descent",
    "sgd": "Stochastic descent",
    "minibatch": "Mini-batch descent",
    "momentum": "Momentum",
    "adam": "Adam",
    "newton": "Newton's method",
    "exact": "Exact answer",
}

MAX_DEGREE = 10
MAX_STEPS = 100_000_000
MAX_SEED = 2**32 - 1


def _require(holds: bool, what: str, value: object, advice: str) -> None:
    if not holds:
        raise UserError(f"{what} cannot be {value}.", advice)


@dataclass(frozen=True)
class Spec:
    """Everything that decides the shape of the cost."""

    target: str | None = None
    features: tuple[str, ...] | None = None
    drop: tuple[str, ...] = ()
    mode: Mode | None = None
    positive: str | None = None
    above: float | None = None  # makes two classes of a number target
    degree: int = 1
    log_features: tuple[str, ...] = ()
    log_target: bool = False
    l2: float = 0.0
    scaling: Scaling = "standard"
    test_size: float = 0.0
    seed: int = 42

    def __post_init__(self) -> None:
        _require(1 <= self.degree <= MAX_DEGREE, "The degree", self.degree, f"Use 1 to {MAX_DEGREE}.")
        _require(0 <= self.l2 <= 1e30, "The penalty", f"{self.l2:g}", "Use a number from 0 to 1e30.")
        _require(
            0 <= self.test_size < 1,
            "The share of rows held out",
            f"{self.test_size:g}",
            "Use at least 0 and less than 1, such as 0.25, so that some rows are left to train on.",
        )
        _require(0 <= self.seed <= MAX_SEED, "The seed", self.seed, f"Use 0 to {MAX_SEED:,}.")
        if self.above is not None:
            _require(
                math.isfinite(self.above), "The value that divides the classes", self.above, "Use a number."
            )


@dataclass(frozen=True)
class Method:
    """Everything that decides the route across that cost."""

    optimizer: OptimizerName = "auto"
    rate: float | None = None
    steps: int | None = None
    batch_size: int = 32
    falling_rate: bool = False
    init: Init = "zeros"
    start: tuple[float, ...] | None = None  # scaled parameters chosen by hand; overrides `init`

    def __post_init__(self) -> None:
        if self.rate is not None:
            _require(
                0 < self.rate < math.inf,
                "The learning rate",
                f"{self.rate:g}",
                "Use a number above 0, such as 0.01.",
            )
        if self.steps is not None:
            _require(
                0 <= self.steps <= MAX_STEPS, "The number of steps", self.steps, f"Use 0 to {MAX_STEPS:,}."
            )
        _require(self.batch_size >= 1, "The batch size", self.batch_size, "Use 1 or more.")
