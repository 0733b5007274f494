"""These structures say what a lesson file may hold. docs/lesson-files.md explains each field."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta, Struct, defstruct, field

from core.analysis.races import MAX_KEPT
from core.model.settings import SETTINGS, Mode, OneOf, Setting, Switch, Written
from core.table import Form, Kind
from core.views.ids import CHECK_VIEWS, EXPLORE_VIEWS

MAX_BYTES = 2_000_000
MAX_STEPS = 30
MAX_CHOICES = 5
MAX_PLOTS = 2
MAX_UPDATES = 100_000
MAX_TITLE = 80
MAX_TEXT = 2_000
MAX_CELLS = 100
MAX_POINTS = 1_000
LARGEST = 1e30

PLOTS = (
    "fit",
    "cost",
    "landscape",
    "surface",
    "profile",
    "race",
    "step",
    "table",
    *CHECK_VIEWS,
    *EXPLORE_VIEWS,
)
_TASK_SETTINGS = [each for each in SETTINGS.values() if each.is_in_lessons]
CONTROLS = (
    *("rows", "features", "curves", "exclude"),
    *(each.lesson_key for each in _TASK_SETTINGS if each.has_plain_control),
    *("parameters", "threshold", "predict"),
)
# A lesson is played through when it is read, so it has lower limits than the app.
_HIGHEST = {"steps": MAX_UPDATES, "epochs": 1_000, "folds": 1_000, "batch_size": 10_000_000}

if TYPE_CHECKING:
    Plot = str
    Control = str
else:
    Plot, Control = Literal[PLOTS], Literal[CONTROLS]

Title = Annotated[str, Meta(min_length=1, max_length=MAX_TITLE)]
Label = Annotated[str, Meta(min_length=1, max_length=200)]
Unit = Annotated[str, Meta(max_length=40)]
Paragraphs = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
# The bounds also keep out TOML's nan and inf.
Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Amount = Annotated[float, Meta(ge=0, le=LARGEST)]
Updates = Annotated[int, Meta(ge=0, le=MAX_UPDATES)]
Count = Annotated[int, Meta(ge=1, le=10_000_000)]
Plots = Annotated[tuple[Plot, ...], Meta(max_length=MAX_PLOTS)]
Labels = Annotated[tuple[Label, ...], Meta(max_length=5)]

Until = Literal["trained", "step", "by hand", "new start", "race", "improved"]


class _Strict(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Cell(_Strict, frozen=True, kw_only=True):
    row: Count
    column: str
    value: Number | str


class ColumnKind(_Strict, frozen=True, kw_only=True):
    kind: Kind
    form: Form = "plain"
    currency: Unit = ""
    unit: Unit = ""


def _type_of(setting: Setting) -> Any:
    """Returns the type that a lesson file must give this setting, with its limits."""
    kind = setting.kind
    if isinstance(kind, OneOf):
        return Literal[tuple(kind.labels)]
    if isinstance(kind, Switch):
        return bool
    if isinstance(kind, Written):
        return Annotated[tuple[str, ...], Meta(min_length=1 if setting.default is None else 0)]
    highest = _HIGHEST.get(setting.id, min(kind.highest, LARGEST))
    bounds: dict[str, Any] = {"gt" if kind.lowest in kind.excluding else "ge": kind.lowest}
    bounds["lt" if highest in kind.excluding else "le"] = highest
    number: Any = Annotated[int, Meta(**bounds)] if kind.is_whole else Annotated[float, Meta(**bounds)]
    words = tuple(filter(None, kind.words.values()))
    return number | Literal[words] if words else number


_OfTheTable: Any = defstruct(
    "_OfTheTable",
    [(each.lesson_key, _type_of(each) | None, None) for each in _TASK_SETTINGS],
    bases=(_Strict,),
    frozen=True,
    kw_only=True,
)


class Settings(_OfTheTable):
    """A student can be asked to change these settings. None leaves a setting as it was."""

    cells: Annotated[tuple[Cell, ...], Meta(max_length=MAX_CELLS)] | None = None
    exclude: tuple[Count, ...] | None = None
    threshold: Annotated[float, Meta(ge=0.01, le=0.99)] | None = None
    typed: dict[str, Number | str] | None = None


class Setup(Settings):
    sample: str | None = None
    table: str | None = None
    columns: dict[str, ColumnKind] | None = None
    held_out: tuple[Count, ...] | None = None
    mode: Mode | None = None
    target: str | None = None
    positive: str | None = None
    above: Number | None = None
    test_rows: Label | None = None
    group: str | None = None
    order: str | None = None
    range: Literal["auto", "formula"] | None = None
    start: tuple[Number, ...] | Literal["flat"] | None = None
    trained: bool | None = None
    compare: Annotated[tuple[Settings, ...], Meta(max_length=MAX_KEPT - 1)] | None = None
    best: Literal["never", "after", "always"] | None = None
    tool: Literal["line", "points", "squares", "range"] | None = None
    log_scale: bool | None = None


class Question(_Strict, frozen=True, kw_only=True):
    question: Paragraphs
    # With choices, this is the right one's text or its position from 1. Without, it names a fact.
    answer: Label | Count
    choices: Annotated[tuple[Label, ...], Meta(max_length=MAX_CHOICES)] = ()
    within: Amount = 0.1
    because: Labels = ()

    @property
    def right_choice(self) -> int | None:
        if isinstance(self.answer, int):
            return self.answer - 1 if self.answer <= len(self.choices) else None
        return self.choices.index(self.answer) if self.answer in self.choices else None


class Task(_Strict, frozen=True, kw_only=True):
    # Without it there is nothing to do, and the explanation follows the guess.
    say: Paragraphs | None = None
    change: Settings = Settings()
    until: Until = "trained"
    step: Updates = 1
    within: Annotated[float, Meta(ge=0.001, le=LARGEST)] | None = None
    race: Literal["rates", "methods", "scaling"] = "rates"
    goal: Labels = ()
    challenge: bool = False
    show: Plots = ()


class LessonStep(_Strict, frozen=True, kw_only=True):
    id: Title | None = None
    title: Title
    say: Paragraphs
    explain: Paragraphs
    write: Paragraphs | None = None
    # These are for the teacher: a good answer to `write`, and the most points that an answer can earn.
    model_answer: Paragraphs | None = None
    points: Annotated[float, Meta(gt=0, le=MAX_POINTS)] = 1.0
    show: Plots = ()
    controls: Annotated[tuple[Control, ...], Meta(max_length=6)] = ()
    watch: Labels = ()
    setup: Setup = Setup()
    guess: Question | None = None
    task: Task = Task()


class Lesson(_Strict, frozen=True, kw_only=True):
    id: Title | None = None
    title: Title
    remember: Paragraphs | None = None
    own_table_rows: Count | None = None
    setup: Setup = Setup()
    steps: Annotated[tuple[LessonStep, ...], Meta(min_length=1, max_length=MAX_STEPS)] = field(name="step")

    def step_id(self, index: int) -> str:
        return self.steps[index].id or str(index + 1)
