"""Every number that a lesson can state, by name."""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.validation.cross_validation import cross_validate
from core.document.coursework import Figure
from core.document.tab_state import TabState
from core.errors import UserError
from core.lessons.playing.moment import Moment, typed_value
from core.lessons.playing.settings import SETTINGS
from core.lessons.playing.staging import Exercise, run_of
from core.words import later, tr


@dataclass(frozen=True)
class Fact:
    title: str
    read: Callable[[Moment], float | None]
    is_share: bool = False
    digits: int = 4


FACTS = {
    "cost": Fact(later("Cost"), Moment.cost),
    "gap": Fact(later("Above the lowest cost"), Moment.gap, is_share=True),
    "slope": Fact(later("Slope w"), lambda m: m.coefficient(m.term)),
    "intercept": Fact(later("Intercept b"), lambda m: m.coefficient(0)),
    "steps": Fact(later("Steps taken"), lambda m: m.step.number),
    "epochs": Fact(later("Epochs"), lambda m: m.run.passes(m.step.number)),
    "rate": Fact(later("Learning rate"), lambda m: m.run.plan.rate),
    "rate_limit": Fact(later("Limit of the rate"), lambda m: m.run.plan.stable_below),
    "rmse": Fact(later("Typical error in training"), lambda m: m.score("rmse")),
    "mae": Fact(later("Average error in training"), lambda m: m.score("mae")),
    "r2": Fact(later("R² in training"), lambda m: m.score("r2")),
    "accuracy": Fact(later("Accuracy in training"), lambda m: m.score("accuracy"), is_share=True),
    "test_rmse": Fact(later("Typical error in the test"), lambda m: m.test_score("rmse")),
    "test_r2": Fact(later("R² in the test"), lambda m: m.test_score("r2")),
    "test_accuracy": Fact(later("Accuracy in the test"), lambda m: m.test_score("accuracy"), is_share=True),
    "cv_error": Fact(
        later("Error from cross-validation"),
        lambda m: cross_validate(m.problem).error,
    ),
    "typed": Fact(later("Typed value"), Moment.typed, digits=10),
    # As many digits as in the window.
    "prediction": Fact(later("Prediction"), Moment.prediction, digits=5),
    "chance": Fact(later("Chance"), Moment.chance, is_share=True),
    "threshold": Fact(later("Threshold"), lambda m: m.state.threshold),
    "boundary": Fact(later("Where yes starts"), Moment.boundary),
    "false_alarms": Fact(later("False alarms"), lambda m: m.called(0, 1)),
    "misses": Fact(later("Misses"), lambda m: m.called(1, 0)),
    "rows": Fact(later("Training rows"), lambda m: m.rows),
    "test_rows": Fact(later("Test rows"), lambda m: len(m.problem.test or ())),
    "lowest": Fact(later("Smallest value of the feature"), lambda m: m.extent[0]),
    "highest": Fact(later("Largest value of the feature"), lambda m: m.extent[2]),
    "features": Fact(later("Number of features"), lambda m: len(m.problem.spec.features or ())),
    "degree": Fact(later("Degree"), lambda m: m.problem.spec.degree),
    "penalty": Fact(later("Penalty"), lambda m: m.problem.spec.l2),
    "parameters": Fact(later("Numbers learned"), lambda m: len(m.step.theta)),
    "left_out": Fact(
        later("Terms left out"), lambda m: len(m.problem.all_terms) - len(m.problem.recipe.terms)
    ),
    "rows_per_step": Fact(later("Rows in a step"), lambda m: m.run.plan.batch_size or m.rows),
    "steps_per_epoch": Fact(later("Steps in an epoch"), lambda m: m.run.plan.updates_per_epoch(m.rows)),
    "rises": Fact(later("Steps that raised the cost"), lambda m: None if m.rises is None else len(m.rises)),
    "largest_rise": Fact(
        later("Largest rise of the cost"), lambda m: None if m.rises is None else max(m.rises, default=0)
    ),
    "gradient_b": Fact(later("Gradient for b"), lambda m: m.gradient(0)),
    "gradient_w": Fact(later("Gradient for w"), lambda m: m.gradient(m.term)),
    "move_b": Fact(later("Last change in b"), lambda m: m.move(0)),
    "move_w": Fact(later("Last change in w"), lambda m: m.move(m.term)),
    "angle": Fact(later("Degrees away from the bottom"), Moment.angle),
}
_NAME = re.compile(r"(?:(\w+)\.)?(\w+)(?::(.+))?")
_MOMENT = re.compile(r"|before|start|best|fastest|run[1-9]")


def check_name(name: str) -> tuple[str, str, str]:
    """`name` is [whose.]fact[:term]. With "task" as whose, it is a setting that the task asks for."""
    parts = _NAME.fullmatch(name.strip())
    whose, fact, term = parts.groups("") if parts else ("", "", "")
    known = [*SETTINGS, "typed"] if whose == "task" else list(FACTS)
    if fact not in known or not (whose == "task" or _MOMENT.fullmatch(whose)):
        near = [] if fact in known else difflib.get_close_matches(fact[:60], known, 1)
        raise UserError(
            tr("“{name}” is not a fact.", name=name[:60]),
            tr("Did you mean {name}?", name=near[0]) if near else "",
        )
    return whose, fact, term


def fact_title(name: str) -> str:
    whose, fact, term = check_name(name)
    title = fact if whose == "task" else tr(FACTS[fact].title)
    return tr("{fact} ({name})", fact=title, name=term or whose) if term or whose else title


def figure(name: str, exercise: Exercise, state: TabState) -> Figure | None:
    """None if this run has no such number."""
    whose, fact, term = check_name(name)
    if whose == "task":
        asked = typed_value(exercise.goal, term) if fact == "typed" else SETTINGS[fact].read(exercise.goal)
        return Figure(float(asked), digits=10) if isinstance(asked, int | float) else None
    moment = _moment(whose, exercise, state, term)
    with np.errstate(all="ignore"):
        value = None if moment is None else FACTS[fact].read(moment)
    if value is None or not math.isfinite(value):
        return None
    return Figure(float(value), FACTS[fact].is_share, FACTS[fact].digits)


def _moment(whose: str, exercise: Exercise, state: TabState, term: str) -> Moment | None:
    state = exercise.before if whose == "before" else state
    run = run_of(state)
    now = Moment(state, run, run.steps[state.index], term)
    if whose in ("", "before"):
        return now
    if whose == "start":
        return replace(now, step=run.steps[0])
    if whose == "best":
        return None if run.problem.optimum.separated else replace(now, step=run.problem.optimum.path[-1])
    others = state.kept if exercise.step.task.until == "race" else exercise.before.kept
    ends = {f"run{k}": Moment(state, other, other.last, term) for k, other in enumerate(others, 1)}
    arrived = [end for end in ends.values() if end.run.status == "converged"]
    return (
        min(arrived, key=lambda end: end.step.number, default=None) if whose == "fastest" else ends.get(whose)
    )
