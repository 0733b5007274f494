import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.races import RACES, labels, race
from core.analysis.rate_guide import rate_guide
from tests.core.tables import DESCENTS, KINDS, problem_of, random_rows, run_on, two_houses


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("which", RACES)
def test_racers_set_off_from_the_same_model_and_have_their_own_labels(kind, which):
    run = run_on(problem_of(*random_rows(1, classes=KINDS[kind])), init="random", steps=30)
    racers = race(which, run)
    start = run.problem.model(run.steps[0].theta).coefficients
    for racer in racers:
        assert racer.status is not None
        assert_allclose(racer.problem.model(racer.steps[0].theta).coefficients, start, atol=1e-10)
    assert len(racers) == {"rates": 5, "methods": len(DESCENTS), "scaling": 2}[which]
    assert not any("(run" in label for label in labels(racers))


def test_the_race_of_rates_runs_from_slow_to_divergent():
    racers = race("rates", run_on(two_houses()))
    assert [racer.status for racer in racers] == ["converged"] * 4 + ["diverged"]
    assert labels(racers)[-1] == "rate 2.2"


def test_the_limit_for_two_houses_is_exact():
    run = run_on(two_houses(scaling="none"), optimizer="batch")
    guide = rate_guide(run.problem, run.plan, run.steps[0].theta)
    assert guide.limit == pytest.approx(8 / (7 + np.sqrt(45)))
    assert guide.text == "diverges above 0.58359"
    assert guide.slow_below < guide.automatic < guide.limit


def test_momentums_limit_holds_for_a_rate_chosen_by_hand():
    x, y = random_rows(2, features=1)
    run = run_on(problem_of(x / x.std() + 9, y, scaling="none"), optimizer="momentum")
    limit = rate_guide(run.problem, run.plan, run.steps[0].theta).limit
    assert run.plan.momentum > 0.9
    assert run_on(run.problem, optimizer="momentum", rate=0.99 * limit).status == "converged"
    assert run_on(run.problem, optimizer="momentum", rate=1.01 * limit).status == "diverged"


def test_a_logistic_limit_is_called_a_guide():
    run = run_on(problem_of(*random_rows(3, classes=2)))
    assert "may diverge" in rate_guide(run.problem, run.plan, run.steps[0].theta).text


def test_the_guide_under_auto_is_for_the_plain_descent_that_a_typed_rate_gets():
    x, y = random_rows(2, features=1)
    run = run_on(problem_of(x / x.std() + 5, y, scaling="none"))
    assert run.methods == ("batch", "momentum")
    limit = rate_guide(run.problem, run.plan, run.steps[0].theta).limit
    assert run_on(run.problem, rate=0.99 * limit, steps=300).status == "step_limit"
    assert run_on(run.problem, rate=1.01 * limit, steps=300).status == "diverged"


def test_each_racer_gets_the_terms_and_the_loss_that_it_can_use():
    x, y = random_rows(4, 20, features=2)
    racers = race("methods", run_on(problem_of(np.column_stack([x, x.sum(axis=1)]), y), steps=9))
    assert {racer.plan.optimizer for racer in racers if racer.problem.parameter_count == 3} == {"newton"}
    racers = race("methods", run_on(problem_of(x, y, loss="absolute"), steps=9))
    assert len(racers) == len(DESCENTS) - 1 and "Newton's method" not in labels(racers)


def test_runs_of_different_models_are_named_by_their_models():
    x, y = random_rows(5, 20)
    runs = [run_on(problem_of(x, y, loss=loss), steps=1) for loss in ("squared", "absolute")]
    assert labels(runs) == ["Squared error", "Absolute error"]
