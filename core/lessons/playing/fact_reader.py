"""One step of one run, and the numbers that can be read from it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.analysis.prediction import Prediction, predict
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.scores import Scores, score_rows
from core.document.project import TabState
from core.errors import UserError
from core.lecture.losses import logit
from core.lessons.playing.settings import typed_values
from core.model.model import Model
from core.solvers.twin import Step
from core.training.problem import Problem
from core.training.run import Run
from core.words import quote, tr


@dataclass(frozen=True, eq=False)
class FactReader:
    """A fact that its step does not have is None."""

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

    def called(self, actual: int, predicted: int) -> int | None:
        confusion = getattr(self._train, "confusion", ())
        return confusion[actual][predicted] if len(confusion) == 2 else None

    def cost(self) -> float:
        return (
            0
            if self.problem.design.perfect and self.problem.is_at_optimum(self.step.theta)
            else self.step.cost
        )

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
        if self.problem.design.perfect or self.problem.optimum.separated or not self.problem.optimum.cost:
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
        return typed_value(self.state, self.name)

    def _predicted(self) -> Prediction:
        given = read_fields(self.problem, self.state.typed)[0]
        return predict(self.problem, self.model, feature_values(self.problem, given))

    def prediction(self) -> float | None:
        return None if self.problem.target.classes else float(self._predicted().value)

    def chance(self) -> float | None:
        chances = list((self._predicted().probabilities or {}).values())
        return chances[1] if len(chances) == 2 else None

    def boundary(self) -> float | None:
        """The feature's value at which the chance equals the threshold."""
        if not self.problem.target.classes or len(self.step.theta) != 2 or self.problem.spec.log_features:
            return None
        (intercept, slope), threshold = self.model.coefficients[0], self.state.threshold
        return (logit(threshold) - intercept) / slope


def typed_value(state: TabState, name: str) -> float | None:
    given = typed_values(state)
    value = given.get(name or next(iter(given), ""))
    return None if value is None else float(value)
