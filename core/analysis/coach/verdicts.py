"""The coach gives a diagnosis, a way to see it and a way to act on it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from core.model.settings import Method, Spec
from core.words import join_sentences, tr

if TYPE_CHECKING:  # the window opens without the code that reviews a model
    from core.analysis.held_out import HeldOut
    from core.analysis.moves import Better

RunKind = Literal[
    "ready",
    "descending",
    "converged",
    "stopped",
    "crawling",
    "zigzagging",
    "overshooting",
    "diverged",
    "noisy",
    "separated",
]
ModelKind = Literal[
    "unusual_rows",
    "leakage",
    "overfitting",
    "heavy_penalty",
    "bending",
    "guessing",
    "impossible_predictions",
    "majority",
    "fanning",
    "collinear",
    "weak",
    "unlike_test_rows",
    "reversed_slope",
    "time_series",
    "grouped_rows",
    "lost_rows",
]
Kind = RunKind | ModelKind
Tone = Literal["calm", "good", "warning", "bad"]
View = Literal[
    "errors", "influence", "penalty", "degree", "rows", "coefficients", "scores", "column", "improve"
]


@dataclass(frozen=True)
class Fix:
    label: str
    spec: Spec
    method: Method = field(default_factory=Method)
    exclude: tuple[int, ...] = ()  # table rows to set aside
    # If it is set, only the threshold changes, and the run stays as it is.
    threshold: float | None = None


@dataclass(frozen=True)
class Look:
    label: str
    view: View
    rows: tuple[int, ...] = ()  # table rows to select
    column: str | None = None


def improve_look() -> Look:
    return Look(tr("Improve"), "improve")


def scores_look() -> Look:
    return Look(tr("Show the scores"), "scores")


def show_me(view: View, column: str | None = None) -> Look:
    return Look(tr("Show me"), view, column=column)


@dataclass(frozen=True)
class Diagnosis:
    kind: Kind
    headline: str
    why: str
    fix: Fix | None = None
    look: Look | None = None
    tone: Tone = "warning"
    # One thing is said at a time. These wait behind it.
    others: tuple["Diagnosis", ...] = ()


def offering(
    found: "Better | None", kind: Kind, headline: str, why: str, look: Look, otherwise: str = ""
) -> Diagnosis:
    """Returns a diagnosis that offers the move and quotes its gain. With no move, it says `otherwise`."""
    if found is None:
        return Diagnosis(kind, headline, join_sentences([why, otherwise]), look=look)
    fix = Fix(found.label, found.spec)
    return Diagnosis(kind, headline, join_sentences([why, found.gain.sentence]), fix, look)


@dataclass(frozen=True)
class Review:
    """A review is the verdict on a problem's best fit, whichever run finds it."""

    findings: tuple[Diagnosis, ...] = ()  # the gravest first
    unusual_rows: tuple[int, ...] = ()
    # With no findings, this says how it does on unseen rows, or why that cannot be told.
    summary: str = ""
    is_sound: bool = False
    # These are worth knowing, but do not make the model unsound.
    remarks: tuple[Diagnosis, ...] = ()
    # This is None if no row can be predicted from the others.
    unseen: "HeldOut | None" = None
