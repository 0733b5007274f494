"""Version 1 of project.json.

These are copies of the engine's records, on purpose: the engine may change, and saved files may not.
An array is named by the zip member that holds it, as little-endian 64-bit floats and nothing else.
"""

from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

FORMAT = "descent-lab project"
VERSION = 1
FLOAT = "<f8"
MOST_BYTES = 1_000_000_000
MOST_MANIFEST_BYTES = 200_000_000

Count = Annotated[int, Meta(ge=0, le=2**53)]
Positive = Annotated[float, Meta(gt=0)]
Kind = Literal["number", "date", "category"]
Mode = Literal["linear", "logistic"]
Optimizer = Literal["batch", "sgd", "minibatch", "momentum", "adam", "newton", "exact"]
Texts = tuple[str, ...]
_FEW = Meta(max_length=32)

# A row of a run's array starts with these. Then come θ, the gradient, and what the optimizer remembers.
STEP_FIELDS = ("number", "cost", "test_cost", "memories")
MEMORIES = {"momentum": 1, "adam": 2}

Record = TypeVar("Record")


def copied(source: object, into: Callable[..., Record], saved: type[Struct], **others: Any) -> Record:
    """A record with those fields of `source` that the format has, and `others` in place of some."""
    same = {name: getattr(source, name) for name in saved.__struct_fields__ if name not in others}
    return into(**same, **others)


class Column(Struct):
    name: str
    kind: Kind
    values: str
    levels: Texts
    unfit: str
    strays: dict[Count, str]
    notes: Texts


class ReadOptions(Struct):
    encoding: str | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    header_row: Count | None
    sheet: str | None
    kinds: dict[str, Kind]
    day_first: bool | None = None


class Reading(Struct):
    used: ReadOptions
    sheets: Texts
    left_out: Texts
    warnings: Texts


class Table(Struct):
    name: str
    columns: list[Column]
    excluded: list[Count]
    reading: Reading
    about: str


class Spec(Struct):
    target: str | None
    features: Texts | None
    drop: Texts
    mode: Mode | None
    positive: str | None
    above: float | None
    degree: int
    log_features: Texts
    log_target: bool
    l2: float
    scaling: Literal["standard", "minmax", "none"]
    test_size: float
    seed: int


class Method(Struct):
    optimizer: Literal["auto"] | Optimizer
    rate: float | None
    steps: int | None
    batch_size: int
    falling_rate: bool
    init: Literal["zeros", "random"]
    start: tuple[float, ...] | None


class Problem(Struct):
    table: Count
    spec: Spec
    # What the parameters belong to, so that they are never put on other terms or classes.
    terms: Texts
    classes: Texts
    centre: list[float]
    scale: list[Positive]
    # Some are about choices that the completed spec no longer shows.
    warnings: Texts


class Plan(Struct):
    method: Method
    optimizer: Optimizer
    rate: Positive
    first_step: Count
    limit: Count
    stable_below: Positive | None
    batch_size: Count
    momentum: Annotated[float, Meta(ge=0, lt=1)]
    halves_after: Annotated[float, Meta(ge=0)] | None
    retraces_search: bool
    reason: str
    out_of_reach: bool


class Run(Struct):
    problem: Count
    plans: Annotated[list[Plan], Meta(min_length=1)]
    steps: str
    step_count: Annotated[int, Meta(ge=1, le=1_000_000)]
    status: Literal["converged", "step_limit", "diverged", "separated"] | None


class Tab(Struct):
    table: Count
    spec: Spec
    method: Method
    run: Count | None
    position: Count | None
    kept: Annotated[list[Count], _FEW]
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    typed: dict[str, str]


class Answer(Struct):
    lesson: str
    step: str
    question: str
    guess: str
    result: str
    was_right: bool | None


class Stamp(Struct):
    """What every version will start with."""

    format: str
    version: Annotated[int, Meta(ge=1)]


class Manifest(Stamp):
    written_by: str
    current: Mode
    notes: str
    answers: list[Answer]
    tabs: dict[Mode, Tab]
    # Whatever two records share is stored once, and named by its place in one of these lists.
    runs: Annotated[list[Run], _FEW]
    problems: Annotated[list[Problem], _FEW]
    tables: Annotated[list[Table], _FEW]
