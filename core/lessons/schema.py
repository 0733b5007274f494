"""What a lesson file may hold. docs/lesson-files.md says what each field means."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from core.analysis.comparison import MOST_KEPT
from core.engine.settings import MAX_DEGREE, MAX_SEED, Mode, OptimizerName, Scaling

MOST_BYTES = 100_000
MOST_STEPS = 30
MOST_CHOICES = 5
MOST_UPDATES = 100_000

Title = Annotated[str, Meta(min_length=1, max_length=80)]
Label = Annotated[str, Meta(min_length=1, max_length=200)]
Prose = Annotated[str, Meta(min_length=1, max_length=2_000)]
# The bounds also keep out TOML's nan and inf.
Number = Annotated[float, Meta(ge=-1e30, le=1e30)]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Updates = Annotated[int, Meta(ge=0, le=MOST_UPDATES)]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]

Until = Literal["trained", "step", "by hand", "new start", "race"]

VIEWS: dict[Mode, tuple[str, ...]] = {
    "linear": ("Fit", "Residuals", "Scores", "Coefficients", "This step", "Compare"),
    "logistic": ("Fit", "Confusion", "ROC", "Coefficients", "This step", "Compare"),
}


class _Strict(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Settings(_Strict, frozen=True, kw_only=True):
    """What a student can be asked to change. None leaves a setting as it was."""

    features: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    exclude: tuple[Count, ...] | None = None
    degree: Annotated[int, Meta(ge=1, le=MAX_DEGREE)] | None = None
    penalty: Amount | None = None
    scaling: Scaling | None = None
    test_size: Annotated[float, Meta(ge=0, lt=1)] | None = None
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] | None = None
    log_features: tuple[str, ...] | None = None
    log_target: bool | None = None
    method: OptimizerName | None = None
    rate: Annotated[float, Meta(gt=0, le=1e30)] | None = None
    steps: Updates | None = None
    batch_size: Count | None = None
    falling_rate: bool | None = None
    threshold: Annotated[float, Meta(ge=0.01, le=0.99)] | None = None
    typed: dict[str, Number | str] | None = None
    view: str | None = None


class Setup(Settings, frozen=True, kw_only=True):
    sample: str | None = None
    table: str | None = None
    mode: Mode | None = None
    target: str | None = None
    positive: str | None = None
    above: Number | None = None
    start: tuple[Number, ...] | None = None
    trained: bool | None = None
    compare: Annotated[tuple[Settings, ...], Meta(max_length=MOST_KEPT - 1)] | None = None
    look: Literal["contours", "surface", "profile"] | None = None
    tool: Literal["line", "points"] | None = None
    more: bool | None = None
    data: bool | None = None
    log_scale: bool | None = None


class Guess(_Strict, frozen=True, kw_only=True):
    question: Prose
    # With choices, the text of the right one. Without, the name of a fact.
    answer: Label
    choices: Annotated[tuple[Label, ...], Meta(max_length=MOST_CHOICES)] = ()
    within: Amount = 0.1


class Task(_Strict, frozen=True, kw_only=True):
    say: Prose
    change: Settings = Settings()
    until: Until = "trained"
    step: Updates = 1
    within: Annotated[float, Meta(ge=0.001, le=1e30)] | None = None
    race: Literal["rates", "methods", "scaling"] = "rates"


class LessonStep(_Strict, frozen=True, kw_only=True):
    title: Title
    say: Prose
    setup: Setup = Setup()
    guess: Guess | None = None
    task: Task
    explain: Prose


class Lesson(_Strict, frozen=True, kw_only=True):
    title: Title
    remember: Prose | None = None
    setup: Setup = Setup()
    steps: Annotated[tuple[LessonStep, ...], Meta(min_length=1, max_length=MOST_STEPS)] = field(name="step")
