"""The lecture is the code that trains a classroom's table, and it is easy to extend."""

import ast
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from core import lecture
from core.data.samples import load_sample
from core.lecture.descent import gradient_descent, shuffled_batches
from core.lecture.losses import Squared
from core.lecture.objective import Objective
from core.lecture.optimizers import RULES, Momentum, Rule
from core.lecture.penalties import PENALTIES, Penalty
from core.model import settings
from core.model.settings import Method, Spec
from core.solvers.optimum import find_optimum
from core.solvers.twin import make_twin
from core.training import problem as problem_module
from core.training.descend import fit
from tests.core.tables import KINDS, problem_of, random_rows, run_on, scaled_with_ones, textbook_gradient


def houses():
    return fit(load_sample("houses"), Spec(target="price", features=("size",)), Method(rate=0.1, steps=5))


def test_changing_the_gradient_changes_a_run_of_the_houses(monkeypatch):
    as_written, gradient = houses(), Objective.gradient
    monkeypatch.setattr(Objective, "gradient", lambda self, theta: 2 * gradient(self, theta))
    doubled = houses()
    assert_allclose(doubled.steps[1].theta, 2 * as_written.steps[1].theta)
    assert doubled.last.cost < as_written.last.cost


def test_changing_the_loss_changes_a_run_of_the_houses(monkeypatch):
    as_written = houses()
    monkeypatch.setattr(Squared, "derivative", lambda self, scores, y: y - scores)
    assert houses().last.cost > as_written.steps[0].cost > as_written.last.cost


def test_it_imports_only_numpy_and_words():
    imported = set()
    for path in Path(lecture.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and not node.module.startswith("core.lecture"):
                imported.add(node.module)
    assert {name for name in imported if name.startswith(("core", "gui"))} == {"core.words"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("optimizer", [name for name, rule in RULES.items() if not rule.uses_curvature])
def test_the_twin_takes_the_same_steps(kind, optimizer, monkeypatch):
    def run():
        problem = problem_of(*random_rows(3, 70, classes=KINDS[kind]), l2=2, l1=1)
        return run_on(problem, optimizer=optimizer, rate=0.02, steps=20, init="random")

    by_lecture = run()
    monkeypatch.setattr(problem_module, "CLASSROOM_CELLS", 0)
    by_twin = run()
    assert (
        type(by_lecture.problem.objective) is Objective and by_twin.problem.objective is by_twin.problem.twin
    )
    assert_allclose(by_twin.last.theta, by_lecture.last.theta, rtol=1e-9, atol=1e-12)
    assert by_twin.last.cost == pytest.approx(by_lecture.last.cost, rel=1e-11)


def test_batches_wrap_any_rule():
    x, y = random_rows(1, 23)
    z, theta, velocity = scaled_with_ones(x), np.zeros(4), 0
    batches = shuffled_batches(Objective(z, y, Squared()), rows=23, size=5, seed=7, done=0)
    ours = islice(gradient_descent(theta, batches, Momentum(beta=0.8), lambda *_: 0.03), 10)
    orders = [np.random.default_rng([7, epoch]).permutation(23) for epoch in range(2)]
    for rows, found in zip((o[k : k + 5] for o in orders for k in range(0, 23, 5)), ours, strict=True):
        velocity = 0.8 * velocity + textbook_gradient(theta, z[rows], y[rows], 0)
        theta = theta - 0.03 * velocity
        assert_allclose(found, theta)


@dataclass
class LookAhead(Rule):
    """Nesterov's momentum, which has no rule of its own for its rate."""

    explanation = formula = ""
    remembers = ("velocity",)
    velocity: float = 0.0

    def direction(self, theta, g):
        self.velocity = 0.9 * self.velocity + g
        return g + 0.9 * self.velocity


@pytest.mark.parametrize(("classes", "unit"), [(0, 1e-4), (0, 1e4), (2, 1), (3, 1)])
@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
def test_a_new_rule_gets_a_safe_rate_without_deriving_one(classes, scaling, unit, monkeypatch):
    monkeypatch.setitem(RULES, "look_ahead", LookAhead)
    monkeypatch.setitem(settings.OPTIMIZER_LABELS, "look_ahead", "")
    x, y = random_rows(2, 80, classes=classes)
    problem = problem_of(x, y if classes else y * unit, scaling=scaling)
    run = run_on(problem, optimizer="look_ahead", steps=None if scaling == "standard" else 1_500)
    assert run.status == "converged" or (scaling != "standard" and run.status == "step_limit")
    assert run.last.cost < run.steps[0].cost


class Quartic(Penalty):
    def value(self, theta):
        return theta**4 @ self.strengths / 4

    def gradient(self, theta):
        return self.strengths * theta**3

    def curvature(self, theta):
        return 3 * self.strengths * theta**2


@pytest.mark.parametrize("classes", [0, 2])
def test_the_solvers_find_the_optimum_under_a_new_smooth_penalty(classes, monkeypatch):
    monkeypatch.setitem(PENALTIES, "quartic", Quartic)
    x, y = random_rows(4, 60, classes=classes)
    problem = problem_of(x, y)
    twin = make_twin(problem.train, problem.scaler, problem.loss, {"quartic": 30.0})
    plain = twin.plain(problem.train)
    expected = minimize(plain.cost, np.zeros(4), method="BFGS", options={"gtol": 1e-9}).x
    assert np.abs(expected - problem.optimum.theta).max() > 0.05
    assert_allclose(find_optimum(twin).theta, expected, atol=1e-4)
