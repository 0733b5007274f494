"""Every number that a lesson can state, and how it is read from a run."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.analysis.prediction import Prediction, predict, read_input
from core.analysis.scores import Scores, score_rows
from core.document.tab_state import TabState
from core.engine.model import Model
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.step import Step
from core.errors import UserError
from core.formatting import listed, number, percent
from core.lessons.staging import Stage, run_of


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
            raise UserError(f"The model has no “{self.name}”.", f"It has {listed(names)}.")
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

    def rises(self) -> int | None:
        """Only where every step was recorded."""
        steps = self.run.steps[: self.run.index_at(self.step.number) + 1]
        return sum(b.cost > a.cost for a, b in pairwise(steps)) if len(steps) > self.step.number else None

    def _predicted(self) -> Prediction:
        texts = [self.state.typed.get(feature.name, "").strip() for feature in self.problem.recipe.features]
        values = [
            read_input(feature, text) if text else extent[1]
            for feature, text, extent in zip(
                self.problem.recipe.features, texts, self.problem.extents, strict=True
            )
        ]
        return predict(self.problem, self.model, values)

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


FACTS: dict[str, Callable[[Moment], float | None]] = {
    "rows": lambda m: m.rows,
    "test_rows": lambda m: len(m.problem.test or ()),
    "lowest": lambda m: m.extent[0],
    "highest": lambda m: m.extent[2],
    "parameters": lambda m: len(m.step.theta),
    "left_out": lambda m: len(m.problem.all_terms) - len(m.problem.recipe.terms),
    "intercept": lambda m: m.model.coefficients[0, 0],
    "slope": lambda m: m.model.coefficients[0, m.term],
    "cost": lambda m: 0 if m.problem.perfect and m.problem.is_at_optimum(m.step.theta) else m.step.cost,
    "gap": Moment.gap,
    "rate": lambda m: m.run.plan.rate,
    "rate_limit": lambda m: m.run.plan.stable_below,
    "steps": lambda m: m.step.number,
    "epochs": lambda m: m.run.passes(m.step.number),
    "rows_per_step": lambda m: m.run.plan.batch_size or m.rows,
    "steps_per_epoch": lambda m: m.run.plan.updates_per_epoch(m.rows),
    "rises": Moment.rises,
    "gradient_b": lambda m: m.gradient(0),
    "gradient_w": lambda m: m.gradient(m.term),
    "move_b": lambda m: m.move(0),
    "move_w": lambda m: m.move(m.term),
    "angle": Moment.angle,
    "rmse": lambda m: m.score("rmse"),
    "mae": lambda m: m.score("mae"),
    "r2": lambda m: m.score("r2"),
    "accuracy": lambda m: m.score("accuracy"),
    "test_rmse": lambda m: m.test_score("rmse"),
    "test_r2": lambda m: m.test_score("r2"),
    "test_accuracy": lambda m: m.test_score("accuracy"),
    "false_alarms": lambda m: m.called(0, 1),
    "misses": lambda m: m.called(1, 0),
    "threshold": lambda m: m.state.threshold,
    "boundary": Moment.boundary,
    "prediction": Moment.prediction,
    "chance": Moment.chance,
}
_SHARES = {"gap", "accuracy", "test_accuracy", "chance"}
_NAME = re.compile(r"(?:(\w+)\.)?(\w+)(?::(.+))?")


@dataclass(frozen=True)
class Figure:
    value: float  # as it is written, so a percentage is out of 100
    text: str


def figure(name: str, stage: Stage, state: TabState) -> Figure | None:
    """`name` is [whose.]fact[:term]. None if this run has no such number."""
    parts = _NAME.fullmatch(name.strip())
    if parts is None or parts[2] not in FACTS:
        raise UserError(f"“{name[:60]}” is not a fact.", f"The facts are {listed(list(FACTS), 50)}.")
    whose, fact, term = parts.groups("")
    moment = _moment(whose, stage, state, term)
    with np.errstate(all="ignore"):
        value = None if moment is None else FACTS[fact](moment)
    if value is None or not math.isfinite(value):
        return None
    if fact in _SHARES:
        return Figure(100 * float(value), percent(value))
    # A prediction has as many digits as in the window.
    return Figure(float(value), re.sub("^-", "−", number(value, 5 if fact == "prediction" else 4)))


def _moment(whose: str, stage: Stage, state: TabState, term: str) -> Moment | None:
    if whose == "before":
        whose, state = "", stage.before
    run = run_of(state)
    now = Moment(state, run, run.steps[state.index], term)
    others = state.kept if stage.step.task.until == "race" else stage.before.kept
    ends = {f"run{k}": Moment(state, other, other.last, term) for k, other in enumerate(others, 1)}
    arrived = [end for end in ends.values() if end.run.status == "converged"]
    moments = {
        "start": replace(now, step=run.steps[0]),
        "best": None if run.problem.optimum.separated else replace(now, step=run.problem.optimum.path[-1]),
        "fastest": min(arrived, key=lambda end: end.step.number, default=None),
        **ends,
    }
    if whose and whose not in moments:
        raise UserError(f"There is no “{whose[:60]}” here.", f"There are {listed(['before', *moments], 12)}.")
    return moments[whose] if whose else now
