"""These are the records of project.json, version 2.

The app's own frozen records are saved as they are, so a new field with a default needs no code here. To
rename a field, or change its meaning, takes a new version and a migration. The records below stand for what
holds other records by reference: each is stored once, and named by its place in a list. An array is named by
the zip member that holds it, as little-endian 64-bit floats and nothing else.
"""

from typing import Annotated

from msgspec import Meta, Struct

from core.document.coursework import Coursework
from core.document.hand_in import FinalModel
from core.document.project import Due, ViewState
from core.model.settings import USUAL_INTERVALS, Intervals, Method, Mode, Spec
from core.table import Table
from core.training.plan import Plan
from core.training.run import Status

FORMAT = "descent-lab project"  # not shown
VERSION = 2

# A run's steps are one array, with a row for each. A row starts with this many fields: the step's number, its
# cost, its test cost and how many vectors the optimizer remembers. Then come θ, the gradient and those
# vectors.
STEP_FIELDS = 4

Count = Annotated[int, Meta(ge=0, le=2**53)]
_FEW = Meta(max_length=200)
# This holds the `source` of each of a teacher's lessons, by the lesson's id. See sealing.py.
Sealed = Annotated[dict[str, bytes], _FEW]


class Problem(Struct):
    table: Count
    spec: Spec
    # The parameters belong to these, and must never be put on other terms or classes.
    terms: tuple[str, ...]
    classes: tuple[str, ...]
    centre: list[float]
    scale: list[Annotated[float, Meta(gt=0)]]


class Run(Struct):
    problem: Count
    plans: Annotated[tuple[Plan, ...], Meta(min_length=1)]
    steps: str
    step_count: Annotated[int, Meta(ge=1, le=1_000_000)]
    status: Status | None


class Tab(Struct):
    table: Count
    spec: Spec
    method: Method
    run: Count | None
    position: Count | None
    kept: Annotated[tuple[Count, ...], _FEW]
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    typed: dict[str, str]
    raced: Annotated[tuple[Count, ...], _FEW] = ()
    due: Due = None
    is_customised: bool = False
    looks: ViewState = ViewState()
    selected: tuple[Count, ...] = ()
    # This is true if its table is one of the app's own, unedited.
    is_built_in: bool = False
    intervals: Intervals = USUAL_INTERVALS


# These fields of a Tab are copied from and to its TabState as they are.
PLAIN_TAB_FIELDS = (
    *("spec", "method", "position", "threshold", "due", "is_customised", "looks", "selected", "intervals"),
)


class Tabs(Struct):
    current: Mode
    tabs: dict[Mode, Tab]


class Stamp(Struct):
    """Every version of the manifest starts with these fields."""

    format: str
    version: Annotated[int, Meta(ge=1)]


class Cover(Stamp):
    """This part of the manifest can be read without the arrays."""

    written_by: str
    current: Mode
    notes: str
    coursework: Coursework
    models: dict[Mode, FinalModel]


class DueFit(Struct):
    due: Due = None


class MarkingCover(Cover):
    """This also tells whether a tab was saved before its fit was ready, and so is missing from `models`."""

    tabs: dict[Mode, DueFit]
    sealed: Sealed = {}


class Manifest(Cover):
    tabs: dict[Mode, Tab]
    lesson: Tabs | None
    runs: Annotated[list[Run], _FEW]
    problems: Annotated[list[Problem], _FEW]
    tables: Annotated[list[Table], _FEW]
    sealed: Sealed = {}
