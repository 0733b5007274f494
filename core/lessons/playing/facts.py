"""Every number that a lesson can state, by name."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.document.coursework import Figure
from core.document.project import TabState
from core.errors import UserError
from core.lessons.mistakes import did_you_mean
from core.lessons.playing.fact_reader import FactReader, typed_value
from core.lessons.playing.settings import TASK_SETTINGS, setting_value
from core.lessons.playing.staging import Exercise, run_of
from core.model.settings import SETTINGS
from core.words import later, tr


@dataclass(frozen=True)
class Fact:
    title: str
    read: Callable[[FactReader], float | None]
    is_share: bool = False
    digits: int = 4


FACTS = {
    "cost": Fact(later("Cost"), FactReader.cost),
    "gap": Fact(later("Above the lowest cost"), FactReader.gap, is_share=True),
    "slope": Fact(later("Slope w"), lambda r: r.coefficient(r.term)),
    "intercept": Fact(later("Intercept b"), lambda r: r.coefficient(0)),
    "steps": Fact(later("Steps taken"), lambda r: r.step.number),
    "epochs": Fact(later("Epochs"), lambda r: r.run.passes(r.step.number)),
    "rate": Fact(SETTINGS["rate"].label, lambda r: r.run.plan.rate),
    "rate_limit": Fact(later("Limit of the rate"), lambda r: r.run.plan.stable_below),
    "rmse": Fact(later("Typical error in training"), lambda r: r.score("rmse")),
    "mae": Fact(later("Average error in training"), lambda r: r.score("mae")),
    "r2": Fact(later("R² in training"), lambda r: r.score("r2")),
    "accuracy": Fact(later("Accuracy in training"), lambda r: r.score("accuracy"), is_share=True),
    "test_rmse": Fact(later("Typical error in the test"), lambda r: r.test_score("rmse")),
    "test_r2": Fact(later("R² in the test"), lambda r: r.test_score("r2")),
    "test_accuracy": Fact(later("Accuracy in the test"), lambda r: r.test_score("accuracy"), is_share=True),
    "cv_error": Fact(
        later("Error from cross-validation"),
        lambda r: held_out(r.problem, make_folds(r.problem)).whole().error,
    ),
    "typed": Fact(later("Typed value"), FactReader.typed, digits=10),
    # As many digits as in the window.
    "prediction": Fact(later("Prediction"), FactReader.prediction, digits=5),
    "chance": Fact(later("Chance"), FactReader.chance, is_share=True),
    "threshold": Fact(later("Threshold"), lambda r: r.state.threshold),
    "boundary": Fact(later("Where yes starts"), FactReader.boundary),
    "false_alarms": Fact(later("False alarms"), lambda r: r.called(0, 1)),
    "misses": Fact(later("Misses"), lambda r: r.called(1, 0)),
    "rows": Fact(later("Training rows"), lambda r: r.rows),
    "test_rows": Fact(later("Test rows"), lambda r: len(r.problem.test or ())),
    "lowest": Fact(later("Smallest value of the feature"), lambda r: r.extent[0]),
    "highest": Fact(later("Largest value of the feature"), lambda r: r.extent[2]),
    "features": Fact(later("Number of features"), lambda r: len(r.problem.spec.features or ())),
    "degree": Fact(SETTINGS["degree"].label, lambda r: r.problem.spec.degree),
    "penalty": Fact(SETTINGS["l2"].label, lambda r: r.problem.spec.l2),
    "parameters": Fact(later("Numbers learned"), lambda r: len(r.step.theta)),
    "left_out": Fact(
        later("Terms left out"), lambda r: len(r.problem.design.all_terms) - len(r.problem.recipe.terms)
    ),
    "rows_per_step": Fact(later("Rows in a step"), lambda r: r.run.plan.batch_size or r.rows),
    "steps_per_epoch": Fact(later("Steps in an epoch"), lambda r: r.run.plan.updates_per_epoch(r.rows)),
    "rises": Fact(later("Steps that raised the cost"), lambda r: None if r.rises is None else len(r.rises)),
    "largest_rise": Fact(
        later("Largest rise of the cost"), lambda r: None if r.rises is None else max(r.rises, default=0)
    ),
    "gradient_b": Fact(later("Gradient for b"), lambda r: r.gradient(0)),
    "gradient_w": Fact(later("Gradient for w"), lambda r: r.gradient(r.term)),
    "move_b": Fact(later("Last change in b"), lambda r: r.move(0)),
    "move_w": Fact(later("Last change in w"), lambda r: r.move(r.term)),
    "angle": Fact(later("Degrees away from the bottom"), FactReader.angle),
}
_NAME = re.compile(r"(?:(\w+)\.)?(\w+)(?::(.+))?")
_WHOSE = re.compile(r"|before|start|best|fastest|run[1-9]")


def check_name(name: str) -> tuple[str, str, str]:
    """`name` is [whose.]fact[:term]. With "task" as whose, it is a setting that the task asks for."""
    parts = _NAME.fullmatch(name.strip())
    whose, fact, term = parts.groups("") if parts else ("", "", "")
    known = [*TASK_SETTINGS, "threshold", "typed"] if whose == "task" else list(FACTS)
    if fact not in known or not (whose == "task" or _WHOSE.fullmatch(whose)):
        advice = "" if fact in known else did_you_mean(fact, known)
        raise UserError(tr("“{name}” is not a fact.", name=name[:60]), advice)
    return whose, fact, term


def fact_title(name: str) -> str:
    whose, fact, term = check_name(name)
    title = fact if whose == "task" else tr(FACTS[fact].title)
    return tr("{fact} ({name})", fact=title, name=term or whose) if term or whose else title


def figure(name: str, exercise: Exercise, state: TabState) -> Figure | None:
    """None if this run has no such number."""
    whose, fact, term = check_name(name)
    if whose == "task":
        asked = typed_value(exercise.goal, term) if fact == "typed" else setting_value(fact, exercise.goal)
        return Figure(float(asked), digits=10) if isinstance(asked, int | float) else None
    reader = _reader(whose, exercise, state, term)
    with np.errstate(all="ignore"):
        value = None if reader is None else FACTS[fact].read(reader)
    if value is None or not math.isfinite(value):
        return None
    return Figure(float(value), FACTS[fact].is_share, FACTS[fact].digits)


def _reader(whose: str, exercise: Exercise, state: TabState, term: str) -> FactReader | None:
    state = exercise.before if whose == "before" else state
    run = run_of(state)
    now = FactReader(state, run, run.steps[state.index], term)
    if whose in ("", "before"):
        return now
    if whose == "start":
        return replace(now, step=run.steps[0])
    if whose == "best":
        return None if run.problem.optimum.separated else replace(now, step=run.problem.optimum.step)
    others = state.kept if exercise.step.task.until == "race" else exercise.before.kept
    ends = {f"run{k}": FactReader(state, other, other.last, term) for k, other in enumerate(others, 1)}
    arrived = [end for end in ends.values() if end.run.status == "converged"]
    return (
        min(arrived, key=lambda end: end.step.number, default=None) if whose == "fastest" else ends.get(whose)
    )
