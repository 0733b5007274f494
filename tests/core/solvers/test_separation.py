import numpy as np
import pytest
import statsmodels.api as sm

from core.analysis.scores import score_rows
from core.data.samples import load_sample
from core.model.settings import Spec
from core.solvers.optimum import judge_move
from core.training.problem import prepare
from tests.core.solvers import separations
from tests.core.tables import METHODS, problem_of, random_rows, run_on


@pytest.mark.parametrize("make", separations.SMALL + separations.LARGE)
def test_the_verdict_agrees_with_a_linear_program(make):
    verdicts = set()
    for seed in range(60 if make is separations.outliers else 25) if make in separations.SMALL else (0, 3):
        x, y, degree = make(seed)
        if len(set(y)) < 2:
            continue
        problem, truth = problem_of(x, y, degree=degree), separations.is_separated(x, y, degree)
        verdicts.add(truth)
        if problem.optimum.separated and not truth:
            # An optimum that rests on chances within 1e-11 of certainty is out of double precision's reach.
            curvatures = np.linalg.eigvalsh(problem.twin.hessian(problem.optimum.theta))
            assert curvatures[0 if len(set(y)) == 2 else problem.twin.shape[1]] < 1e-11, seed
        else:
            assert problem.optimum.separated == truth, seed
    assert verdicts == {True, False}


@pytest.mark.parametrize("far", [1e3, 1e5, 1e7])
def test_a_far_outlier_on_its_own_side_is_not_separation(far):
    x, y = random_rows(1, features=1, classes=2, strength=2)
    x = x / x.std()
    peer = sm.Logit(y, sm.add_constant(x)).fit(disp=0).params
    run = run_on(problem_of(np.vstack([x, [far]]), np.append(y, int(peer[1] > 0))))
    assert run.status == "converged"
    assert run.model.coefficients[0] == pytest.approx(peer, rel=1e-6)


def test_a_lone_category_on_a_row_that_was_already_certain():
    x, y = random_rows(2, 40_000, features=2, classes=2, strength=9)
    model = run_on(problem_of(x, y)).model
    lone = np.arange(len(y)) == np.abs(model.scores(list(x.T))).argmax()
    assert problem_of(np.column_stack([x, lone]), y).optimum.separated


@pytest.mark.parametrize("optimizer", METHODS)
def test_every_method_gives_a_usable_model(optimizer):
    run = run_on(prepare(load_sample("breast-cancer"), Spec()), optimizer=optimizer)
    assert run.status == "separated"
    assert score_rows(run.model, run.problem.train).accuracy > 0.97


@pytest.mark.parametrize("optimizer", METHODS)
def test_partial_separation_leaves_the_other_rows_fitted(optimizer):
    x, y = random_rows(3, 300, classes=2)
    rare = np.arange(300) < 3
    y[rare] = 1
    run = run_on(problem_of(np.column_stack([x, rare]), y), optimizer=optimizer)
    least = -sm.Logit(y[3:], sm.add_constant(x[3:])).fit(disp=0).llf / 300
    assert run.status == "separated"
    assert least <= run.last.cost < least + (0.01 if run.plan.batch_size else 0.001)


@pytest.mark.parametrize("optimizer", ["auto", "batch", "newton", "bfgs", "exact"])
@pytest.mark.parametrize("rows", [4, 1_000])
def test_a_rule_with_no_exception_runs_on_until_the_cost_is_next_to_nothing(optimizer, rows):
    y = np.arange(rows) % 2
    run = run_on(problem_of(y[:, None] * 1.0, y), optimizer=optimizer)
    assert run.status == "separated"
    assert 0.00001 < run.last.cost <= 0.001


def test_auto_settles_the_rows_that_are_not_separated():
    x, y = random_rows(3, 300, classes=2)
    rare = np.arange(300) < 3
    y[rare] = 1
    run = run_on(problem_of(np.column_stack([x, rare]), y))
    assert run.methods == ("batch", "newton")
    peer = sm.Logit(y[3:], sm.add_constant(x[3:])).fit(disp=0)
    assert run.model.coefficients[0, :-1] == pytest.approx(peer.params, rel=1e-6)


@pytest.mark.parametrize("l2", [1e-6, 1])
def test_a_penalty_gives_separated_classes_an_optimum(l2):
    run = run_on(prepare(load_sample("iris"), Spec(l2=l2)))
    assert run.status == "converged"
    assert np.abs(run.last.gradient).max() < 1e-8


@pytest.mark.parametrize(("margin", "verdict"), [(20, "undecided"), (28, "separated")])
def test_a_move_among_certain_rows_is_followed_while_its_gain_shows(margin, verdict):
    """The move helps one row and harms another that is unseen. It gains e^−margin: 2e-9, or 7e-13."""
    x = np.array([[0, 0], [0, 0], [margin, 1], [-40, 1]])
    problem = problem_of(x, np.array([0, 1, 1, 0]))
    step = problem.twin.step_at(0, problem.theta_of([0, 1, 0]))
    assert judge_move(problem.twin, step, problem.theta_of([0, 0, 1])) == verdict
