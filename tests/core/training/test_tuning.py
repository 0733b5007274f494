"""The curvature, the automatic rates and the line search against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.model.settings import Method
from core.solvers.newton import line_search, make_bfgs
from core.training.descend import descend
from core.training.run import start_run
from tests.core.tables import problem_of, random_rows, run_on, scaled_with_ones, textbook_gradient


@pytest.mark.parametrize(("l2", "flat"), [(0, 4), (2, 1)])
def test_the_bowl_of_three_classes_leaves_out_the_shifts_that_change_no_chance(l2, flat):
    x, y = random_rows(1, classes=3)
    problem, z = problem_of(x, y, l2=l2), scaled_with_ones(x)
    best, nudges = problem.optimum.theta, 1e-5 * np.eye(12)
    gradients = [textbook_gradient(best + h, z, y, 3, l2 / len(y)) for h in (*nudges, *-nudges)]
    hessian = np.subtract(gradients[:12], gradients[12:]) / 2e-5
    assert_allclose(problem.curvature.eigenvalues, np.linalg.eigvalsh(hessian)[flat:], rtol=1e-6)


def test_automatic_momentum_damps_the_flattest_direction_critically():
    x, y = random_rows(2, features=1)
    x = x / x.std() + 9
    plan = start_run(problem_of(x, y, scaling="none"), Method("momentum")).plan
    z = scaled_with_ones(x, "none")
    flattest = np.linalg.eigvalsh(z.T @ z / len(y))[0]
    assert 1 - plan.momentum == pytest.approx(1 - (1 - np.sqrt(plan.rate * flattest)) ** 2, rel=0.1)


def test_adams_first_automatic_step_moves_the_scores_by_at_most_half_their_error():
    x, y = random_rows(3, features=2)
    x = x / x.std(axis=0) * [1, 1e3]
    run, z = run_on(problem_of(x, y, scaling="none"), optimizer="adam", steps=1), scaled_with_ones(x, "none")
    moved, out_by = np.linalg.norm(z @ run.last.theta), np.linalg.norm(z @ np.linalg.lstsq(z, y)[0])
    assert 0.3 < moved / out_by <= 0.5


def test_a_far_target_without_scaling_goes_to_newton():
    x, y = random_rows(4)
    run = run_on(problem_of(x / x.std(axis=0), y + 1e9, scaling="minmax"))
    assert (run.methods, run.plan.reason.id) == (("batch", "newton"), "auto.far_target")


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_closeness_of_the_predictions_is_judged_in_any_units(unit):
    x, y = random_rows(5, 30, features=1)
    problem = problem_of(x, (y + 1e8) * unit)
    for share, is_close in ((1e-6, True), (1e-4, False)):
        assert (
            problem.is_at_optimum(problem.optimum.theta + np.array([share * y.std() * unit, 0])) == is_close
        )


@pytest.mark.parametrize("rows", [200, 30_000])
def test_a_logistic_fit_that_is_off_in_the_sixth_digit_has_not_converged(rows):
    problem = problem_of(*random_rows(6, rows, classes=2))
    assert bool(problem.optimum.bfgs_steps) == (rows > 200)
    assert problem.is_at_optimum(problem.optimum.theta * (1 + 1e-9))
    assert not problem.is_at_optimum(problem.optimum.theta * (1 + 1e-6))


@pytest.mark.parametrize(("share", "rate"), [(1, 1), (7, 0.25), (0.01, 16)])
def test_the_line_search_halves_a_long_step_and_doubles_a_short_one(share, rate):
    problem = problem_of(*random_rows(7))
    start, direction = problem.optimum.path[0], -share * problem.optimum.theta
    assert line_search(problem.twin, start, direction, may_lengthen=True)[1] == rate
    assert line_search(problem.twin, start, direction)[1] == min(rate, 1)


@pytest.mark.parametrize("before", [0, 3])
def test_bfgs_learns_from_its_own_last_hundred_steps(before):
    problem = problem_of(*random_rows(8, features=40), scaling="minmax")
    run = run_on(problem, optimizer="batch", steps=3).branch(before, Method("bfgs", 0.01, steps=105))
    descend(run)
    for last in (before, before + 104):
        seen = run.steps[max(before, last - 100) : last + 1]
        expected = seen[-1].theta - 0.01 * make_bfgs(problem.twin, seen[:-1]).direction(
            seen[-1].theta, seen[-1].gradient
        )
        assert_allclose(run.steps[last + 1].theta, expected, rtol=1e-14)


def test_bfgs_sets_off_when_it_takes_over_from_steps_that_stood_still():
    problem = problem_of(*random_rows(8))
    stuck = run_on(problem, optimizer="batch", rate=1e-300, steps=3, init="random")
    assert np.array_equal(stuck.steps[2].theta, stuck.steps[3].theta)
    run = stuck.branch(3, Method("bfgs"))
    descend(run)
    assert run.status == "converged"


def test_plain_descent_on_separated_classes_stops_at_the_first_step_near_the_bound():
    y = np.arange(10) % 2
    run = run_on(problem_of(y[:, None] * 1.0, y), optimizer="batch")
    assert run.last.cost <= 0.001 < run.steps[-2].cost
