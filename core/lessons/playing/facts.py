"""Every number that a lesson can state, and how it is read from a run."""

import difflib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.analysis.prediction import Prediction, predict
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.scores import Scores, score_rows
from core.analysis.validation.cross_validation import cross_validate
from core.document.coursework import Figure
from core.document.tab_state import TabState
from core.engine.model import Model
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.step import Step
from core.errors import UserError
from core.lessons.playing.settings import SETTINGS, typed_values
from core.lessons.playing.staging import Exercise, run_of
from core.words import later, quote, tr


@dataclass(frozen=True, eq=False)
class Moment:
    """One step of one run. A fact that it does not have is None."""

    state: TabState
    run: Run
    step: Step
    name: str  # the term or feature asked about, or "" for the first

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @cached_property
    def model(self) -> Model:
        return self.problem.model(self.step.theta)

    @property
    def rows(self) -> int:
        return len(self.problem.train)

    def _find(self, names: list[str]) -> int:
        if self.name and self.name not in names:
            raise UserError(
                tr("The model has no “{name}”.", name=self.name),
                tr("The model uses {names}.", names=tuple(map(quote, names))),
            )
        return names.index(self.name) if self.name else 0

    @property
    def term(self) -> int:
        """Its place among the parameters."""
        return 1 + self._find([term.name for term in self.problem.recipe.terms])

    @property
    def extent(self) -> tuple[float, float, float]:
        return self.problem.extents[self._find([feature.name for feature in self.problem.recipe.features])]

    @cached_property
    def _train(self) -> Scores:
        return score_rows(self.model, self.problem.train, self.state.threshold)

    def score(self, name: str) -> float | None:
        return getattr(self._train, name, None)

    def test_score(self, name: str) -> float | None:
        rows = self.problem.test
        return (
            None if rows is None else getattr(score_rows(self.model, rows, self.state.threshold), name, None)
        )

    def called(self, actual: int, predicted: int) -> int | None:
        confusion = getattr(self._train, "confusion", ())
        return confusion[actual][predicted] if len(confusion) == 2 else None

    def cost(self) -> float:
        return 0 if self.problem.perfect and self.problem.is_at_optimum(self.step.theta) else self.step.cost

    def coefficient(self, parameter: int) -> float:
        """Scaling and unscaling can leave a trace where there was an exact zero."""
        values = self.model.coefficients[0]
        return 0 if abs(values[parameter]) < 1e-14 * np.abs(values).max() else values[parameter]

    def gradient(self, parameter: int) -> float:
        """At the optimum, what is left of it is rounding."""
        return 0 if self.problem.is_at_optimum(self.step.theta) else self.step.gradient[parameter]

    def move(self, parameter: int) -> float | None:
        previous = self.run.steps[self.run.index_at(self.step.number - 1)]
        if previous.number != self.step.number - 1:
            return None
        has_rested = all(self.problem.is_at_optimum(step.theta) for step in (previous, self.step))
        return 0 if has_rested else self.step.theta[parameter] - previous.theta[parameter]

    def angle(self) -> float | None:
        """Between straight downhill and the way to the optimum."""
        if self.problem.is_at_optimum(self.step.theta):
            return None
        way, down = self.problem.optimum.theta - self.step.theta, -self.step.gradient
        cosine = way @ down / np.linalg.norm(way) / np.linalg.norm(down)
        return round(float(np.degrees(np.arccos(np.clip(cosine, -1, 1)))), 0)

    def gap(self) -> float | None:
        if self.problem.perfect or self.problem.optimum.separated or not self.problem.optimum.cost:
            return None
        return (
            0
            if self.problem.is_at_optimum(self.step.theta)
            else self.step.cost / self.problem.optimum.cost - 1
        )

    @cached_property
    def rises(self) -> list[float] | None:
        """Only where every step was recorded."""
        steps = self.run.steps[: self.run.index_at(self.step.number) + 1]
        rises = [b.cost - a.cost for a, b in pairwise(steps) if b.cost > a.cost]
        return rises if len(steps) > self.step.number else None

    def typed(self) -> float | None:
        return _typed_number(self.state, self.name)

    def _predicted(self) -> Prediction:
        given = read_fields(self.problem, self.state.typed)[0]
        return predict(self.problem, self.model, feature_values(self.problem, given))

    def prediction(self) -> float | None:
        return float(self._predicted().value) if self.problem.is_linear else None

    def chance(self) -> float | None:
        chances = list((self._predicted().probabilities or {}).values())
        return chances[1] if len(chances) == 2 else None

    def boundary(self) -> float | None:
        """The feature's value at which the chance equals the threshold."""
        if self.problem.is_linear or len(self.step.theta) != 2 or self.problem.spec.log_features:
            return None
        (intercept, slope), threshold = self.model.coefficients[0], self.state.threshold
        return (math.log(threshold / (1 - threshold)) - intercept) / slope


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
        asked = _typed_number(exercise.goal, term) if fact == "typed" else SETTINGS[fact].read(exercise.goal)
        return Figure(float(asked), digits=10) if isinstance(asked, int | float) else None
    moment = _moment(whose, exercise, state, term)
    with np.errstate(all="ignore"):
        value = None if moment is None else FACTS[fact].read(moment)
    if value is None or not math.isfinite(value):
        return None
    return Figure(float(value), FACTS[fact].is_share, FACTS[fact].digits)


def _typed_number(state: TabState, name: str) -> float | None:
    given = typed_values(state)
    value = given.get(name or next(iter(given), ""))
    return None if value is None else float(value)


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
