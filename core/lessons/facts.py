"""A fact is a number of a run that a lesson can state in its texts or compare in a condition."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.analysis.prediction import Prediction, predict
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.ranges import Ranges, make_ranges
from core.analysis.scores import Scores, score_rows
from core.document.coursework import PLACEHOLDER, Figure
from core.document.project import TabState
from core.errors import UserError
from core.lecture.losses import logit
from core.lessons.mistakes import did_you_mean
from core.lessons.schema import LessonStep
from core.lessons.settings import TASK_SETTINGS, setting_value, typed_values
from core.lessons.staging import Exercise, run_of
from core.model.model import Model
from core.model.settings import SETTINGS
from core.solvers.twin import Step
from core.training.problem import Problem
from core.training.run import Run
from core.words import later, quote, tr

_NAME = re.compile(r"(?:(\w+)\.)?(\w+)(?::(.+))?")
_PREFIX = re.compile(r"|before|start|best|fastest|run[1-9]\d?")
_NUMBER = re.compile(r"[-+]?\d+\.?\d*(e[-+]?\d{1,2})?")


@dataclass(frozen=True, eq=False)
class FactReader:
    """Reads facts from one step of one run. A fact that the step does not have is None."""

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

    @property
    def is_at_optimum(self) -> bool:
        return self.problem.is_at_optimum(self.step.theta)

    def _find(self, names: list[str]) -> int:
        if self.name and self.name not in names:
            raise UserError(
                tr("The model has no “{name}”.", name=self.name),
                tr("The model uses {names}.", names=tuple(map(quote, names))),
            )
        return names.index(self.name) if self.name else 0

    @property
    def term(self) -> int:
        """This is the named term's index among the parameters."""
        return 1 + self._find([term.name for term in self.problem.recipe.terms])

    @property
    def extent(self) -> tuple[float, float, float]:
        return self.problem.design.extents[
            self._find([feature.name for feature in self.problem.recipe.features])
        ]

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

    def confusion_count(self, actual: int, predicted: int) -> int | None:
        confusion = getattr(self._train, "confusion", ())
        return confusion[actual][predicted] if len(confusion) == 2 else None

    def cost(self) -> float:
        return 0 if self.problem.design.perfect and self.is_at_optimum else self.step.cost

    def coefficient(self, parameter: int) -> float:
        """Returns a coefficient, without the trace that scaling and unscaling can leave of an exact zero."""
        values = self.model.coefficients[0]
        return 0 if abs(values[parameter]) < 1e-14 * np.abs(values).max() else values[parameter]

    def gradient(self, parameter: int) -> float:
        """Returns one part of the gradient, or 0 at the optimum, where only rounding error is left."""
        return 0 if self.is_at_optimum else self.step.gradient[parameter]

    def move(self, parameter: int) -> float | None:
        previous = self.run.steps[self.run.index_at(self.step.number - 1)]
        if previous.number != self.step.number - 1:
            return None
        has_rested = all(self.problem.is_at_optimum(step.theta) for step in (previous, self.step))
        return 0 if has_rested else self.step.theta[parameter] - previous.theta[parameter]

    def angle(self) -> float | None:
        """Returns the degrees between straight downhill and the way to the optimum."""
        if self.is_at_optimum:
            return None
        way, down = self.problem.optimum.theta - self.step.theta, -self.step.gradient
        cosine = way @ down / np.linalg.norm(way) / np.linalg.norm(down)
        return round(float(np.degrees(np.arccos(np.clip(cosine, -1, 1)))), 0)

    def gap(self) -> float | None:
        if self.problem.design.perfect or self.problem.optimum.separated or not self.problem.optimum.cost:
            return None
        return 0 if self.is_at_optimum else self.step.cost / self.problem.optimum.cost - 1

    @cached_property
    def rises(self) -> list[float] | None:
        """Lists each rise of the cost so far, or is None if some steps were not recorded."""
        steps = self.run.steps[: self.run.index_at(self.step.number) + 1]
        rises = [b.cost - a.cost for a, b in pairwise(steps) if b.cost > a.cost]
        return rises if len(steps) > self.step.number else None

    def typed(self) -> float | None:
        return typed_value(self.state, self.name)

    def _predicted(self, ranges: Ranges | None = None) -> Prediction:
        values = feature_values(self.problem, read_fields(self.problem, self.state.typed)[0])
        return predict(self.problem, self.model, values, ranges, intervals=self.state.intervals)

    def with_range(self) -> Prediction:
        """Predicts for the typed values. Until there is one, the prediction has no range."""
        is_typed = bool(typed_values(self.state))
        return self._predicted(make_ranges(self.problem, self.step.theta) if is_typed else None)

    def inside(self) -> int | None:
        """Counts the test rows whose target is inside their range."""
        rows, ranges = self.problem.test, make_ranges(self.problem, self.step.theta)
        if rows is None or ranges is None or ranges.source(self.state.intervals) is None:
            return None
        low, high = ranges.around(self.model, rows.inputs(), self.state.intervals)
        y = self.problem.target.decode(rows.y())
        return int(np.count_nonzero((low <= y) & (y <= high)))

    def prediction(self) -> float | None:
        return None if self.problem.target.classes else float(self._predicted().value)

    def chance(self) -> float | None:
        chances = list((self._predicted().probabilities or {}).values())
        return chances[1] if len(chances) == 2 else None

    def boundary(self) -> float | None:
        """Returns the feature's value at which the chance equals the threshold."""
        if not self.problem.target.classes or len(self.step.theta) != 2 or self.problem.spec.log_features:
            return None
        (intercept, slope), threshold = self.model.coefficients[0], self.state.threshold
        return (logit(threshold) - intercept) / slope


def typed_value(state: TabState, name: str) -> float | None:
    given = typed_values(state)
    value = given.get(name or next(iter(given), ""))
    return None if value is None else float(value)


@dataclass(frozen=True)
class Fact:
    title: str
    read: Callable[[FactReader], float | None]
    is_share: bool = False
    digits: int = 4


FACTS = {
    "cost": Fact(later("Cost"), FactReader.cost),
    "gap": Fact(later("Cost above the minimum"), FactReader.gap, is_share=True),
    "slope": Fact(later("Slope w"), lambda r: r.coefficient(r.term)),
    "intercept": Fact(later("Intercept b"), lambda r: r.coefficient(0)),
    "steps": Fact(later("Steps taken"), lambda r: r.step.number),
    "epochs": Fact(later("Epochs"), lambda r: r.run.passes(r.step.number)),
    "rate": Fact(SETTINGS["rate"].label, lambda r: r.run.plan.rate),
    "rate_limit": Fact(later("Largest stable learning rate"), lambda r: r.run.plan.stable_below),
    "rmse": Fact(later("RMSE in training"), lambda r: r.score("rmse")),
    "mae": Fact(later("Average error in training"), lambda r: r.score("mae")),
    "r2": Fact(later("R² in training"), lambda r: r.score("r2")),
    "accuracy": Fact(later("Accuracy in training"), lambda r: r.score("accuracy"), is_share=True),
    "test_rmse": Fact(later("RMSE in the test"), lambda r: r.test_score("rmse")),
    "test_r2": Fact(later("R² in the test"), lambda r: r.test_score("r2")),
    "test_accuracy": Fact(later("Accuracy in the test"), lambda r: r.test_score("accuracy"), is_share=True),
    "cv_error": Fact(
        later("Error from cross-validation"),
        lambda r: held_out(r.problem, make_folds(r.problem)).whole().error,
    ),
    "typed": Fact(later("Typed value"), FactReader.typed, digits=10),
    # A prediction has as many digits as in the window.
    "prediction": Fact(later("Prediction"), FactReader.prediction, digits=5),
    "low": Fact(later("Lower end of the interval"), lambda r: r.with_range().low),
    "high": Fact(later("Upper end of the interval"), lambda r: r.with_range().high),
    "inside": Fact(later("Test rows inside their prediction interval"), FactReader.inside),
    "chance": Fact(later("Probability"), FactReader.chance, is_share=True),
    "threshold": Fact(later("Threshold"), lambda r: r.state.threshold),
    "boundary": Fact(later("Decision boundary"), FactReader.boundary),
    "false_alarms": Fact(later("False alarms"), lambda r: r.confusion_count(0, 1)),
    "misses": Fact(later("Misses"), lambda r: r.confusion_count(1, 0)),
    "rows": Fact(later("Training rows"), lambda r: r.rows),
    "test_rows": Fact(later("Test rows"), lambda r: len(r.problem.test or ())),
    "lowest": Fact(later("Smallest value of the feature"), lambda r: r.extent[0]),
    "highest": Fact(later("Largest value of the feature"), lambda r: r.extent[2]),
    "features": Fact(later("Number of features"), lambda r: len(r.problem.spec.features or ())),
    "degree": Fact(SETTINGS["degree"].label, lambda r: r.problem.spec.degree),
    "penalty": Fact(SETTINGS["l2"].label, lambda r: r.problem.spec.l2),
    "parameters": Fact(later("Number of parameters"), lambda r: len(r.step.theta)),
    "left_out": Fact(
        later("Terms left out"), lambda r: len(r.problem.design.all_terms) - len(r.problem.recipe.terms)
    ),
    "rows_per_step": Fact(later("Rows used in each step"), lambda r: r.run.plan.batch_size or r.rows),
    "steps_per_epoch": Fact(later("Steps in an epoch"), lambda r: r.run.plan.updates_per_epoch(r.rows)),
    "rises": Fact(later("Steps that raised the cost"), lambda r: None if r.rises is None else len(r.rises)),
    "largest_rise": Fact(
        later("Largest rise of the cost"), lambda r: None if r.rises is None else max(r.rises, default=0)
    ),
    "gradient_b": Fact(later("Gradient for b"), lambda r: r.gradient(0)),
    "gradient_w": Fact(later("Gradient for w"), lambda r: r.gradient(r.term)),
    "move_b": Fact(later("Last change in b"), lambda r: r.move(0)),
    "move_w": Fact(later("Last change in w"), lambda r: r.move(r.term)),
    "angle": Fact(
        later("Angle between the downhill direction and the direction to the best fit"), FactReader.angle
    ),
}


def check_name(name: str) -> tuple[str, str, str]:
    """Splits a name of the form [prefix.]fact[:term]. After the prefix "task" comes a setting."""
    parts = _NAME.fullmatch(name.strip())
    prefix, fact, term = parts.groups("") if parts else ("", "", "")
    known = [*TASK_SETTINGS, "threshold", "typed", "goal"] if prefix == "task" else list(FACTS)
    if fact not in known or not (prefix == "task" or _PREFIX.fullmatch(prefix)):
        advice = "" if fact in known else did_you_mean(fact, known)
        raise UserError(
            tr("“{name}” is not the name of a number that a lesson can show.", name=name[:60]), advice
        )
    return prefix, fact, term


def fact_title(name: str) -> str:
    prefix, fact, term = check_name(name)
    title = fact if prefix == "task" else tr(FACTS[fact].title)
    return tr("{fact} ({name})", fact=title, name=term or prefix) if term or prefix else title


def figure(name: str, exercise: Exercise, state: TabState) -> Figure | None:
    """Returns the value of the named fact, or None if this run has no such number."""
    prefix, fact, term = check_name(name)
    if (prefix, fact) == ("task", "goal"):
        return _goal(exercise)
    if prefix == "task":
        asked = typed_value(exercise.goal, term) if fact == "typed" else setting_value(fact, exercise.goal)
        return Figure(float(asked), digits=10) if isinstance(asked, int | float) else None
    reader = _reader(prefix, exercise, state, term)
    with np.errstate(all="ignore"):
        value = None if reader is None else FACTS[fact].read(reader)
    if value is None or not math.isfinite(value):
        return None
    return Figure(float(value), FACTS[fact].is_share, FACTS[fact].digits)


def _goal(exercise: Exercise) -> Figure | None:
    """Returns the number in the task's first goal, so that the words need not repeat it."""
    goals = exercise.step.task.goal
    if not goals or isinstance((goal := Condition.read(goals[0])).bound, str):
        return None
    fact = FACTS.get(check_name(goal.fact)[1])
    is_share = fact is not None and fact.is_share
    return Figure(goal.bound / (100 if is_share else 1), is_share, digits=10)


def _reader(prefix: str, exercise: Exercise, state: TabState, term: str) -> FactReader | None:
    state = exercise.before if prefix == "before" else state
    run = run_of(state)
    now = FactReader(state, run, run.steps[state.index], term)
    if prefix in ("", "before"):
        return now
    if prefix == "start":
        return replace(now, step=run.steps[0])
    if prefix == "best":
        return None if run.problem.optimum.separated else replace(now, step=run.problem.optimum.step)
    others = state.kept if exercise.step.task.until == "race" else exercise.before.kept
    ends = {f"run{k}": FactReader(state, other, other.last, term) for k, other in enumerate(others, 1)}
    arrived = [end for end in ends.values() if end.run.status == "converged"]
    if prefix == "fastest":
        return min(arrived, key=lambda end: end.step.number, default=None)
    return ends.get(prefix)


@dataclass(frozen=True)
class Condition:
    """A condition is a comparison, such as "cost < 0.5" or "cost < before.cost"."""

    fact: str
    is_below: bool
    # This is another fact, or a number as it is written, so that a share is out of 100.
    bound: float | str

    @classmethod
    def read(cls, text: str) -> "Condition":
        parts = re.fullmatch(r"\s*(.+?)\s*([<>])\s*([^<>=]+?)\s*", text)
        if parts is None:
            raise UserError(
                tr("“{text}” is not a condition.", text=text),
                tr("Write one like {example}.", example="cost < 0.5"),  # not shown
            )
        return cls(parts[1], parts[2] == "<", float(parts[3]) if _NUMBER.fullmatch(parts[3]) else parts[3])

    @property
    def facts(self) -> list[str]:
        return [self.fact, self.bound] if isinstance(self.bound, str) else [self.fact]

    def _sides(self, exercise: Exercise, state: TabState) -> tuple[Figure | None, Figure | None]:
        now = figure(self.fact, exercise, state)
        if isinstance(self.bound, str):
            return now, figure(self.bound, exercise, state)
        return now, now and Figure(self.bound / (100 if now.is_share else 1), now.is_share)

    def holds(self, exercise: Exercise, state: TabState) -> bool:
        now, bound = self._sides(exercise, state)
        if now is None or bound is None:
            return False
        return now.value < bound.value if self.is_below else now.value > bound.value

    def ask(self, exercise: Exercise, state: TabState) -> str:
        name, (_, bound) = fact_title(self.fact), self._sides(exercise, state)
        if bound is None:
            return tr("This run has no “{name}”.", name=name)
        if self.is_below:
            return tr("“{name}” must be below {bound}.", name=name, bound=bound)
        return tr("“{name}” must be above {bound}.", name=name, bound=bound)


def placeholders(text: str) -> list[str]:
    if re.search("[{}]", PLACEHOLDER.sub("", text)):
        advice = tr("Write a name like {example}.", example="{cost}")  # not shown
        raise UserError(tr("A curly bracket is not closed, or not opened."), advice)
    return PLACEHOLDER.findall(tidied(text))


def tidied(text: str) -> str:
    """Joins the lines of each paragraph. Only an empty line starts a new one."""
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def step_texts(step: LessonStep) -> Iterator[tuple[str, str]]:
    """Yields the field and the words of each text that may state facts, in reading order."""
    yield "say", step.say
    if step.guess:
        yield "guess.question", step.guess.question
        yield from (("guess.choices", choice) for choice in step.guess.choices)
    if step.task.say:
        yield "task.say", step.task.say
    yield "explain", step.explain
    if step.write:
        yield "write", step.write
    if step.model_answer:
        yield "model_answer", step.model_answer
