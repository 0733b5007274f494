"""What to fit (a Spec) and how to get there (a Method). None always means "work it out".

The command line's help reads this file, so it imports nothing heavy.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

from core.errors import UserError
from core.words import later, tr

Mode = Literal["linear", "logistic"]
Scaling = Literal["standard", "minmax", "none"]
Missing = Literal["auto", "skip", "fill"]
RareLabels = Literal["auto", "keep"]
Init = Literal["zeros", "random"]
OptimizerName = str
LossName = str

MODES: tuple[Mode, ...] = get_args(Mode)
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
MISSING: tuple[Missing, ...] = get_args(Missing)
INITS: tuple[Init, ...] = get_args(Init)

# Each name but "auto" is a file in optimizers/.
OPTIMIZER_LABELS: dict[OptimizerName, str] = {
    "auto": later("Automatic"),
    "batch": later("Batch descent"),
    "sgd": later("Stochastic descent"),
    "minibatch": later("Mini-batch descent"),
    "momentum": later("Momentum"),
    "adagrad": later("AdaGrad"),
    "rmsprop": later("RMSProp"),
    "adam": later("Adam"),
    "newton": later("Newton's method"),
    "bfgs": later("BFGS"),
    "exact": later("Exact answer"),
}
# These may need a matrix inverse, which does not exist while one term can be worked out from the others.
NEED_AN_INVERSE = ("auto", "newton", "exact")

# Each name is a file in losses/.
LOSS_LABELS: dict[LossName, str] = {
    "squared": later("Squared error"),
    "absolute": later("Absolute error"),
    "huber": later("Huber loss"),
}

MAX_DEGREE = 20
MAX_PENALTY = 1e30
MAX_STEPS = 100_000_000
MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class Spec:
    """Everything that decides the shape of the cost, and the rows that it is judged on."""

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
    missing: Missing = "auto"
    loss: LossName = "squared"  # for a number; classes always have the log loss
    huber_delta: float | None = None  # in the units of what is fitted
    l1: float = 0.0
    terms: tuple[str, ...] = ()  # added to those of the degree, such as "a*b" and "x^2"
    test_rows: str | None = None  # a formula that is true for the rows to hold out
    folds: int | Literal["loo"] | None = None  # None is no cross-validation
    keep_redundant: bool = False  # set by `spec_for`
    rare_labels: RareLabels = "auto"

    def __post_init__(self) -> None:
        if not 1 <= self.degree <= MAX_DEGREE:
            raise UserError(tr("The degree cannot be {value}.", value=self.degree), _use(1, MAX_DEGREE))
        for penalty in (self.l2, self.l1):
            if not 0 <= penalty <= MAX_PENALTY:
                raise UserError(
                    tr("The penalty cannot be {value}.", value=_shown(penalty)), _use(0, MAX_PENALTY)
                )
        if not 0 <= self.test_size < 1:
            raise UserError(
                tr("The share of rows held out cannot be {value}.", value=_shown(self.test_size)),
                tr(
                    "Use at least 0 and less than 1, such as {share}, to leave some rows to train on.",
                    share=0.25,
                ),
            )
        if not 0 <= self.seed <= MAX_SEED:
            raise UserError(tr("The seed cannot be {value}.", value=self.seed), _use(0, MAX_SEED))
        if self.above is not None and not math.isfinite(self.above):
            raise UserError(
                tr("The value that divides the classes cannot be {value}.", value=_shown(self.above)),
                tr("Use a number."),
            )
        if self.loss not in LOSS_LABELS:
            raise UserError(tr("There is no loss called “{name}”.", name=self.loss), _one_of(LOSS_LABELS))
        if self.huber_delta is not None and not 1e-100 < self.huber_delta < 1e100:
            raise UserError(
                tr("The Huber loss cannot turn straight at {value}.", value=_shown(self.huber_delta)),
                tr("Use a number above 0, about as large as an ordinary error."),
            )
        if isinstance(self.folds, int) and self.folds < 2:
            raise UserError(
                tr("The number of folds cannot be {value}.", value=self.folds), tr("Use 2 or more.")
            )

    @property
    def is_penalised(self) -> bool:
        return bool(self.l2 or self.l1)


@dataclass(frozen=True)
class Method:
    """Everything that decides the route across that cost."""

    optimizer: OptimizerName = "auto"
    rate: float | None = None
    steps: int | None = None
    batch_size: int = 32
    falling_rate: bool = False
    init: Init = "zeros"
    # For each output, the intercept and each term's coefficient, in the file's units. It overrides `init`.
    start: tuple[float, ...] | None = None
    epochs: int | None = None  # passes over the rows, in place of `steps`

    def __post_init__(self) -> None:
        if self.optimizer not in OPTIMIZER_LABELS:
            raise UserError(
                tr("There is no method called “{name}”.", name=self.optimizer), _one_of(OPTIMIZER_LABELS)
            )
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise UserError(
                tr("The learning rate cannot be {value}.", value=_shown(self.rate)),
                tr("Use a number above 0, such as {rate}.", rate=0.01),
            )
        if self.steps is not None and not 0 <= self.steps <= MAX_STEPS:
            raise UserError(
                tr("The number of steps cannot be {value}.", value=self.steps), _use(0, MAX_STEPS)
            )
        if self.epochs is not None and not 0 <= self.epochs <= MAX_STEPS:
            raise UserError(
                tr("The number of epochs cannot be {value}.", value=self.epochs), _use(0, MAX_STEPS)
            )
        if self.steps is not None and self.epochs is not None:
            raise UserError(
                tr("Steps and epochs both say how long to train."), tr("Give only one of the two.")
            )
        if self.batch_size < 1:
            raise UserError(
                tr("The batch size cannot be {value}.", value=self.batch_size), tr("Use 1 or more.")
            )
        if self.start is not None and not all(map(math.isfinite, self.start)):
            raise UserError(tr("The start holds something that is not a number."), tr("Use only numbers."))

    @property
    def has_length(self) -> bool:
        """Whether the user has said how long to train."""
        return self.steps is not None or self.epochs is not None


def spec_for(spec: Spec, method: Method) -> Spec:
    """The spec to prepare for this method. Gradient descent needs no inverse, so it keeps every term."""
    return replace(spec, keep_redundant=method.optimizer not in NEED_AN_INVERSE)


def loss_is_not_for_classes(loss: LossName) -> UserError:
    return UserError(
        tr("The loss “{name}” is for numbers, so logistic regression cannot use it.", name=loss),
        tr("Leave the loss out: classes are always fitted with the log loss."),
    )


def _shown(value: float) -> float | str:
    return value if math.isfinite(value) else str(value)


def _use(lowest: float, highest: float) -> str:
    return tr("Use a number from {lowest} to {highest}.", lowest=lowest, highest=highest)


def _one_of(labels: dict[str, str]) -> str:
    return tr("The choices are {names}.", names=tuple(labels))
