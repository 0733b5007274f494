"""A Spec says what to fit, a Method says how to get there, and the table `SETTINGS` describes their fields.

The controls, the command line, lessons, undo and every description of a model are made from that table. A
value of None always means "work it out". The command line's help reads this file, so it does not import
NumPy.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, get_args

from core.errors import UserError
from core.formatting import listed, number
from core.words import later, tr

Mode = Literal["linear", "logistic"]
Scaling = Literal["standard", "minmax", "none"]
FoldCount = int | Literal["loo"]
MODES: tuple[Mode, ...] = get_args(Mode)

# Each name but the first and the last is a rule in core/lecture/optimizers.py.
OPTIMIZER_LABELS = {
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

# Each name is a loss in core/lecture/losses.py.
LOSS_LABELS = {
    "squared": later("Squared error"),
    "absolute": later("Absolute error"),
    "huber": later("Huber loss"),
    "poisson": later("Poisson loss"),
}

MAX_DEGREE = 20
MAX_PENALTY = 1e30
MAX_STEPS = 100_000_000
USUAL_FOLDS = 10
USUAL_LEVEL, MIN_LEVEL, MAX_LEVEL = 0.95, 0.5, 0.999


@dataclass(frozen=True)
class Spec:
    """A spec holds everything that decides the shape of the cost, and the rows that it is judged on."""

    target: str | None = None
    features: tuple[str, ...] | None = None
    drop: tuple[str, ...] = ()
    mode: Mode | None = None
    positive: str | None = None
    above: float | None = None
    degree: int = 1
    log_features: tuple[str, ...] = ()
    log_target: bool = False
    l2: float = 0.0
    scaling: Scaling = "standard"
    test_size: float = 0.0
    seed: int = 42
    missing: Literal["auto", "skip", "fill"] = "auto"
    loss: str = "squared"
    huber_delta: float | None = None
    l1: float = 0.0
    terms: tuple[str, ...] = ()
    test_rows: str | None = None
    folds: FoldCount | None = None
    # This follows from the method, by `spec_for`, and is no setting of the user's.
    keep_redundant: bool = False
    rare_labels: Literal["auto", "keep"] = "auto"
    # Each is written COLUMN=LABEL.
    baselines: tuple[str, ...] = ()
    curves: tuple[str, ...] = ()
    group: str | None = None
    order: str | None = None

    def __post_init__(self) -> None:
        _check_limits(self)
        if self.group and self.order:
            raise UserError(
                tr("Rows for testing cannot be chosen both by group and by time order."),
                tr("Choose one of the two."),
            )

    @property
    def lambdas(self) -> dict[str, float]:
        """This holds the λ of each penalty that is in use."""
        return {id: value for id in _PENALTY_IDS if (value := getattr(self, id))}

    @property
    def is_penalised(self) -> bool:
        return bool(self.lambdas)


@dataclass(frozen=True)
class Method:
    """A method holds everything that decides the route across that cost."""

    optimizer: str = "auto"
    rate: float | None = None
    steps: int | None = None
    batch_size: int = 32
    falling_rate: bool = False
    init: Literal["zeros", "random"] = "zeros"
    # For each output, this holds the intercept and each term's coefficient, in the file's units.
    start: tuple[float, ...] | None = None
    epochs: int | None = None

    def __post_init__(self) -> None:
        _check_limits(self)
        if self.steps is not None and self.epochs is not None:
            raise UserError(
                tr("Steps and epochs both say how long to train."), tr("Give only one of the two.")
            )
        if self.start is not None and not all(map(math.isfinite, self.start)):
            raise UserError(tr("One of the starting values is not a number."), tr("Use only numbers."))

    @property
    def has_length(self) -> bool:
        """This is true if the user has said how long to train."""
        return self.steps is not None or self.epochs is not None


@dataclass(frozen=True)
class Intervals:
    """These choices decide how intervals are worked out. They change no model."""

    level: float = USUAL_LEVEL
    # `formula` is always the textbook's prediction interval. `auto` uses it only where the rows bear it out.
    range: Literal["auto", "formula"] = "auto"

    def __post_init__(self) -> None:
        if not MIN_LEVEL <= self.level <= MAX_LEVEL:
            raise UserError(
                tr("The confidence level cannot be {value}.", value=self.level),
                tr("Use a level from 50% to 99.9%, such as 0.95."),
            )


USUAL_INTERVALS = Intervals()


def spec_for(spec: Spec, method: Method) -> Spec:
    """Returns the spec to prepare for this method. Descent needs no inverse, so it keeps every term."""
    is_plain_descent = method.optimizer == "auto" and (method.rate is not None or method.falling_rate)
    return replace(spec, keep_redundant=is_plain_descent or method.optimizer not in NEED_AN_INVERSE)


@dataclass(frozen=True)
class Number:
    """Such a setting is a number between two limits, which are allowed unless `excluding` names them."""

    lowest: float = -math.inf
    highest: float = math.inf
    excluding: tuple[float, ...] = ()
    is_whole: bool = False
    # A share is a fraction of 1, and is shown as a percentage.
    is_share: bool = False
    # These words may stand in place of a number. Each has the value that it means.
    words: Mapping[str, str | None] = field(default_factory=dict)

    def allows(self, value: float) -> bool:
        return math.isfinite(value) and self.lowest <= value <= self.highest and value not in self.excluding

    @property
    def advice(self) -> str:
        if self.is_share:
            return tr("Use at least 0% and less than 100%.")
        if self.lowest in self.excluding:
            return tr("Use a number above {lowest}.", lowest=self.lowest)
        if math.isfinite(self.highest):
            return tr("Use a number from {lowest} to {highest}.", lowest=self.lowest, highest=self.highest)
        if math.isfinite(self.lowest):
            return tr("Use {lowest} or more.", lowest=self.lowest)
        return tr("Use a number.")


@dataclass(frozen=True)
class OneOf:
    """Such a setting is one of these values. Each has a label that makes sense by itself."""

    labels: Mapping[str, str]


@dataclass(frozen=True)
class Switch:
    """Such a setting is on or off."""


@dataclass(frozen=True)
class Written:
    """Such a setting is a name, a formula or a list. `form` shows how the command line takes it."""

    form: str
    is_list: bool = False


@dataclass(frozen=True)
class Setting:
    # This is the name of its field. With hyphens for underscores, it is also its command-line option.
    id: str
    kind: Number | OneOf | Switch | Written
    # These are its one name on screen, and the sentence of its tooltip and of --help.
    label: str
    help: str
    # Where this is false it has no effect, and its control is hidden or greyed.
    applies: Callable[[Spec, Method], bool] = lambda spec, method: True
    # Changing it sets these others back to their defaults.
    resets: tuple[str, ...] = ()
    # After a change of it the model has the same terms, so a start that was set by hand is kept.
    keeps_terms: bool = False
    # Runs that differ in it still answer the same question from the same rows, so they can share a plot.
    keeps_question: bool = False
    is_penalty: bool = False
    # Its control is under More in Train, unless another card has it.
    is_under_more: bool = True
    # A lesson's task can change it. Lesson files call it by `lesson_alias`, if it has one.
    is_in_lessons: bool = True
    lesson_alias: str = ""

    @property
    def is_of_method(self) -> bool:
        return self.id in _METHOD_IDS

    @property
    def lesson_key(self) -> str:
        return self.lesson_alias or self.id

    @property
    def has_plain_control(self) -> bool:
        return not isinstance(self.kind, Written)

    @property
    def default(self) -> Any:
        return getattr(Method if self.is_of_method else Spec, self.id)

    def value(self, spec: Spec, method: Method) -> Any:
        return getattr(method if self.is_of_method else spec, self.id)

    def shown(self, value: Any) -> str:
        """Returns a value as its control shows it."""
        if isinstance(self.kind, OneOf):
            return tr(self.kind.labels[value])
        if isinstance(self.kind, Number) and not isinstance(value, str):
            return number(value * (100 if self.kind.is_share else 1), 10)
        return listed(value) if isinstance(value, tuple) else str(value)

    def phrase(self, value: Any) -> str:
        """Returns the words for a value in the description of a model."""
        if isinstance(self.kind, OneOf):
            return self.shown(value)
        if isinstance(self.kind, Switch):
            return tr(self.label) if value else ""
        if value == ():
            return tr("{setting}: none", setting=tr(self.label))
        if value is None:
            return ""
        # Translators: a setting's name and its value.
        return tr("{setting}: {value}", setting=tr(self.label), value=self.shown(value))


def _is_linear(spec: Spec, method: Method) -> bool:
    return spec.mode != "logistic"


def _has_rate(spec: Spec, method: Method) -> bool:
    return method.optimizer != "exact"


_AUTO = {"auto": None}
_OF_THE_TARGET = ("positive", "above", "log_target")
_ELSEWHERE: dict[str, Any] = {"is_under_more": False}
_NOT_A_TASK: dict[str, Any] = {"is_under_more": False, "is_in_lessons": False}
_OF_THE_COST: dict[str, Any] = {"keeps_terms": True, "keeps_question": True}

# A lesson asks a student for them in this order.
_ROWS = (
    Setting(
        "target",
        Written("COLUMN"),
        later("Column to predict"),
        later("The column that the model learns to predict."),
        resets=_OF_THE_TARGET,
        **_NOT_A_TASK,
    ),
    Setting(
        "mode",
        OneOf({"linear": later("Linear regression"), "logistic": later("Logistic regression")}),
        later("Kind of model"),
        later("Linear regression predicts a number, and logistic regression a class."),
        resets=(*_OF_THE_TARGET, "loss", "huber_delta"),
        **_NOT_A_TASK,
    ),
    Setting(
        "positive",
        Written("LABEL"),
        later("Class to predict"),
        later("Choose which label is the positive class."),
        resets=_OF_THE_TARGET,
        **_NOT_A_TASK,
    ),
    Setting(
        "above",
        Number(),
        later("Above"),
        later("Rows whose target is above this value are the positive class."),
        resets=_OF_THE_TARGET,
        **_NOT_A_TASK,
    ),
    Setting(
        "features",
        Written("A,B", is_list=True),
        later("Features"),
        later("Choose the columns that the model uses to make its predictions."),
        **_ELSEWHERE,
    ),
    Setting(
        "drop",
        Written("A,B", is_list=True),
        later("Columns left out"),
        later("Leave these columns out of the features."),
        keeps_question=True,
        **_NOT_A_TASK,
    ),
    Setting(
        "terms",
        Written("A*B,X^2", is_list=True),
        later("Added terms"),
        later("Add only these terms. Each is a product of features, or a power of one feature."),
        **_ELSEWHERE,
    ),
    Setting(
        "missing",
        OneOf(
            {"auto": later("Automatic"), "skip": later("Skip those rows"), "fill": later("Fill the blanks")}
        ),
        later("Blanks"),
        later("Choose what happens to a row in which a feature is blank."),
        **_ELSEWHERE,
    ),
    Setting(
        "rare_labels",
        OneOf({"auto": later("Automatic"), "keep": later("Keep rare labels")}),
        later("Rare labels"),
        later("Choose whether even the rarest labels get their own coefficients."),
        **_NOT_A_TASK,
    ),
    Setting(
        "baselines",
        Written("COLUMN=LABEL", is_list=True),
        later("Baseline labels"),
        later("Choose the label that the column's other labels are compared with."),
        **_NOT_A_TASK,
    ),
    Setting(
        "log_features",
        Written("A,B", is_list=True),
        later("Logs of features"),
        later("Use the logarithms of these features."),
        **_ELSEWHERE,
    ),
    Setting(
        "curves",
        Written("A,B", is_list=True),
        later("Curves"),
        later("Fit a curve, made of a few straight pieces, to each of these numeric features."),
        keeps_question=True,
        **_ELSEWHERE,
    ),
    Setting(
        "log_target",
        Switch(),
        later("Use the log of the target"),
        later(
            "Fit the logarithm of the target. Each feature then changes the prediction by a percentage, "
            "and the prediction is never negative."
        ),
        applies=_is_linear,
        **_ELSEWHERE,
    ),
    Setting(
        "degree",
        Number(1, MAX_DEGREE, is_whole=True),
        later("Polynomial degree"),
        later("Add powers and products of the features up to this degree; 1 is a straight line."),
        keeps_question=True,
    ),
    Setting(
        "loss",
        OneOf(LOSS_LABELS),
        later("Loss"),
        later("Choose the rule for how much each error adds to the cost."),
        applies=_is_linear,
        **_OF_THE_COST,
    ),
    Setting(
        "huber_delta",
        Number(1e-100, 1e100, words=_AUTO),
        later("Huber δ"),
        later(
            "For errors smaller than this number, the loss uses their square. For larger errors, it uses "
            "their absolute value."
        ),
        applies=lambda spec, method: spec.loss == "huber",
        **_OF_THE_COST,
    ),
    Setting(
        "l2",
        Number(0, MAX_PENALTY),
        later("Ridge penalty λ"),
        later("Pull all the weights towards 0. This is also called the L2 penalty."),
        is_penalty=True,
        lesson_alias="penalty",
        **_OF_THE_COST,
    ),
    Setting(
        "l1",
        Number(0, MAX_PENALTY),
        later("Lasso penalty λ"),
        later("Make the least useful weights exactly 0. This is also called the L1 penalty."),
        is_penalty=True,
        **_OF_THE_COST,
    ),
    Setting(
        "test_size",
        Number(0, 1, excluding=(1,), is_share=True),
        later("Test rows, %"),
        later("Use this share of the rows only for testing, not for training."),
        resets=("test_rows",),
        keeps_terms=True,
    ),
    Setting(
        "test_rows",
        Written("FORMULA"),
        later("Rule for test rows"),
        later("The rows for which this rule is true become the test rows."),
        keeps_terms=True,
        **_NOT_A_TASK,
    ),
    Setting(
        "group",
        Written("COLUMN"),
        later("Group by"),
        later(
            "Rows with the same value in this column, such as one person's rows, stay together. They are "
            "all used for training, or all for testing."
        ),
        resets=("order",),
        **_NOT_A_TASK,
    ),
    Setting(
        "order",
        Written("COLUMN"),
        later("Time order"),
        later(
            "This column puts the rows in time order. Each row is predicted only from earlier rows, and "
            "the latest rows are the test rows."
        ),
        resets=("group",),
        **_NOT_A_TASK,
    ),
    Setting(
        "seed",
        Number(0, 2**32 - 1, is_whole=True),
        later("Seed"),
        later("The same seed always gives the same random choices."),
        keeps_terms=True,
    ),
    Setting(
        "folds",
        Number(2, is_whole=True, words={"loo": "loo"}),
        later("Folds"),
        later("How many parts cross-validation divides the rows into."),
        **_OF_THE_COST,
        **_ELSEWHERE,
    ),
    Setting(
        "scaling",
        OneOf(
            {
                "standard": later("Standard scaling"),
                "minmax": later("Min-max scaling"),
                "none": later("No scaling"),
            }
        ),
        later("Scaling"),
        later("Choose how the features are rescaled to a similar size."),
        **_OF_THE_COST,
    ),
    Setting(
        "optimizer",
        OneOf(OPTIMIZER_LABELS),
        later("Method"),
        later("Choose how each step is calculated."),
        lesson_alias="method",
        **_ELSEWHERE,
    ),
    Setting(
        "rate",
        Number(0, excluding=(0,), words=_AUTO),
        later("Learning rate α"),
        later("Each step is the gradient multiplied by this number."),
        applies=_has_rate,
        **_ELSEWHERE,
    ),
    Setting(
        "steps",
        Number(0, MAX_STEPS, is_whole=True, words=_AUTO),
        later("Steps"),
        later("Take exactly this many steps."),
        resets=("epochs",),
    ),
    Setting(
        "epochs",
        Number(0, MAX_STEPS, is_whole=True, words=_AUTO),
        later("Epochs"),
        later("Train until every row has been used this many times. Set either this or the number of steps."),
        resets=("steps",),
    ),
    Setting(
        "batch_size",
        Number(1, is_whole=True),
        later("Batch size"),
        later("How many rows each step of mini-batch descent looks at."),
        applies=lambda spec, method: method.optimizer == "minibatch",
    ),
    Setting(
        "falling_rate",
        Switch(),
        later("Use a falling rate"),
        later("Make the learning rate smaller as the run goes on."),
        applies=_has_rate,
    ),
    Setting(
        "init",
        OneOf({"zeros": later("Start at zero"), "random": later("Random start")}),
        later("Start"),
        later("The parameters that descent starts from."),
        resets=("start",),
        is_in_lessons=False,
    ),
    Setting(
        "start",
        Written("B,W1,..."),
        later("Typed parameters"),
        later(
            "Start training from these parameter values. Give them for the data as it is in the file, "
            "before scaling."
        ),
        is_in_lessons=False,
    ),
)
SETTINGS = {setting.id: setting for setting in _ROWS}
# Besides its target and its features, a model is described by these.
MODEL_SETTINGS = tuple(
    each
    for each in _ROWS
    if each.id in ("terms", "log_features", "curves") or (each.keeps_question and each.is_under_more)
)
_METHOD_IDS = frozenset(each.name for each in fields(Method))
_PENALTY_IDS = tuple(setting.id for setting in _ROWS if setting.is_penalty)


def _check_limits(settings: Spec | Method) -> None:
    for id, value in vars(settings).items():
        if value is None or id not in SETTINGS:
            continue
        kind = SETTINGS[id].kind
        if isinstance(kind, OneOf) and value not in kind.labels:
            shown, advice = value, tr("The choices are {names}.", names=tuple(kind.labels))
        elif isinstance(kind, Number) and value not in kind.words.values() and not kind.allows(value):
            shown, advice = SETTINGS[id].shown(value) if math.isfinite(value) else str(value), kind.advice
        else:
            continue
        raise UserError(
            tr("“{setting}” cannot be {value}.", setting=tr(SETTINGS[id].label), value=shown), advice
        )


def differing(one: Spec | Method, other: Spec | Method) -> list[Setting]:
    """Returns the settings in which two specs, or two methods, differ."""
    return [each for each in _ROWS if getattr(one, each.id, None) != getattr(other, each.id, None)]


def reset_by(changed: Iterable[Setting]) -> dict[str, Any]:
    """Returns the defaults that come back when these settings change."""
    return {id: SETTINGS[id].default for setting in changed for id in setting.resets}


def unusual_phrases(settings: Iterable[Setting], spec: Spec, method: Method) -> list[str]:
    """Describes those of these settings that apply and are not at their defaults."""
    values = ((each, each.value(spec, method)) for each in settings if each.applies(spec, method))
    return [each.phrase(value) for each, value in values if value != each.default]


def loss_is_not_for_classes(loss: str) -> UserError:
    return UserError(
        tr("The loss “{name}” is for numbers, so logistic regression cannot use it.", name=loss),
        tr("Do not choose a loss: logistic regression always uses the log loss."),
    )
