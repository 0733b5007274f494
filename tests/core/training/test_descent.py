"""How runs end, and what their automatic settings promise."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from core.data.samples import load_sample
from core.errors import UserError
from core.model.settings import Method, Spec
from core.progress import Cancelled, watched_by
from core.training.descend import descend, fit
from core.training.problem import prepare
from core.training.run import start_run
from tests.core.tables import (
    DESCENTS,
    KINDS,
    problem_of,
    random_rows,
    run_on,
    scaled_with_ones,
    table_of,
    two_houses,
)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "optimizer", ["auto", "batch", "momentum", "adagrad", "adam", "newton", "bfgs", "exact"]
)
@pytest.mark.parametrize("init", ["zeros", "random"])
def test_converged_means_seven_digits(kind, optimizer, init):
    problem = problem_of(*random_rows(11, classes=KINDS[kind]))
    run = run_on(problem, optimizer=optimizer, init=init)
    assert run.status == "converged"
    assert_allclose(run.model.coefficients, problem.best_model.coefficients, rtol=1e-7)


@pytest.mark.parametrize("optimizer", ["batch", "momentum", "adam"])
def test_a_falling_rate_still_converges(optimizer):
    run = run_on(problem_of(*random_rows(11)), optimizer=optimizer, falling_rate=True)
    assert run.status == "converged"


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("scaling", ["standard", "minmax"])
@pytest.mark.parametrize(("optimizer", "reach"), [("batch", 2), ("momentum", 3.8)])
def test_one_percent_either_side_of_the_linear_limit(seed, scaling, optimizer, reach):
    x, y = random_rows(seed)
    z, problem = scaled_with_ones(x, scaling), problem_of(x, y, scaling=scaling)
    limit = reach / np.linalg.eigvalsh(z.T @ z / len(y))[-1]
    assert run_on(problem, optimizer=optimizer, rate=0.99 * limit).status == "converged"
    above = run_on(problem, optimizer=optimizer, rate=1.01 * limit)
    assert above.status == "diverged"
    assert above.plan.stable_below == pytest.approx(limit)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("optimizer", DESCENTS)
@pytest.mark.parametrize("rate", [1e4, 1e300])
def test_an_absurd_rate_ends_with_finite_steps(kind, optimizer, rate):
    run = run_on(problem_of(*random_rows(12, classes=KINDS[kind])), optimizer=optimizer, rate=rate, steps=300)
    assert run.status == "diverged" or (optimizer in ("adam", "adagrad") and rate == 1e4)
    assert all(np.isfinite([step.cost, *step.theta, *step.gradient]).all() for step in run.steps)


def awkward(name):
    rng = np.random.default_rng(13)
    x, y = random_rows(13, 65, features=2)
    if name == "degree 10":
        x = rng.uniform(-9, -3, (82, 1))
        return problem_of(x, np.tanh(x[:, 0] + 6) + rng.normal(size=82) / 100, degree=10)
    if name == "outlier":
        x[0] *= 1e4
    return problem_of(
        x, y * (1e-12 if name == "tiny" else 1), scaling="none" if name == "raw" else "standard"
    )


@pytest.mark.parametrize("name", ["degree 10", "outlier", "tiny", "raw"])
@pytest.mark.parametrize("optimizer", DESCENTS)
def test_an_automatic_rate_never_diverges(name, optimizer):
    problem = awkward(name)
    run = run_on(problem, optimizer=optimizer, steps=1_000)
    assert run.status != "diverged"
    assert run.last.cost < run.steps[0].cost / 2
    from_the_optimum = run_on(
        problem, optimizer=optimizer, steps=300, start=problem.start_at(problem.optimum.theta)
    )
    assert from_the_optimum.status != "diverged"


def test_a_heavy_penalty_adds_no_noise():
    problem = problem_of(*random_rows(2, 8, features=12, classes=2), l2=1e5)
    assert run_on(problem, optimizer="sgd", steps=2_000).status == "step_limit"


@pytest.mark.parametrize("optimizer", ["batch", "sgd", "minibatch", "momentum"])
def test_a_hopeless_run_gives_up_early(optimizer):
    x, y = random_rows(13, 65, features=2)
    run = run_on(problem_of(x * [1e7, 1], y, scaling="none"), optimizer=optimizer)
    assert (run.status, run.plan.out_of_reach) == ("step_limit", True)
    assert run.last.number <= 25_000


@pytest.mark.parametrize("optimizer", ["sgd", "minibatch"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [33, 1_001])
def test_stochastic_runs_end_near_the_optimum_despite_a_last_batch_of_few_rows(optimizer, kind, rows):
    run = run_on(problem_of(*random_rows(14, rows, 2, KINDS[kind])), optimizer=optimizer)
    assert run.last.cost < 1.005 * run.problem.optimum.cost


def test_a_stochastic_run_ends_near_the_optimum_of_skewed_prices():
    run = run_on(prepare(load_sample("king-county"), Spec(target="price")), optimizer="minibatch")
    assert run.last.cost < 1.005 * run.problem.optimum.cost


def test_a_tiny_rate_is_not_mistaken_for_convergence():
    assert run_on(problem_of(*random_rows(15)), rate=1e-12, steps=50).status == "step_limit"


def test_a_step_count_is_exact_and_history_stays_small():
    run = run_on(problem_of(*random_rows(15)), optimizer="batch", steps=20_000)
    assert (run.status, run.last.number) == ("converged", 20_000)
    assert [step.number for step in run.steps[:250]] == list(range(250))
    assert len(run.steps) < 2_000


@pytest.mark.parametrize("optimizer", DESCENTS)
def test_cancelling_and_scrubbing_back_change_nothing(optimizer):
    problem = problem_of(*random_rows(16, classes=2))
    method = Method(optimizer=optimizer, rate=0.05, steps=270)
    whole, interrupted, calls = start_run(problem, method), start_run(problem, method), iter(range(10**9))
    descend(whole)

    def cancel_now_and_then(_):
        if next(calls) % 37 == 36:
            raise Cancelled

    while interrupted.status is None:
        try:
            with watched_by(cancel_now_and_then):
                descend(interrupted)
        except Cancelled:
            continue
    again = whole.branch(100)
    descend(again)
    assert_array_equal(interrupted.last.theta, whole.last.theta)
    assert_array_equal(again.last.theta, whole.last.theta)


def test_a_run_goes_on_from_an_earlier_step_with_a_new_rate():
    run = run_on(problem_of(*random_rows(17)), optimizer="batch", rate=0.01, steps=20)
    branch = run.branch(5, replace(run.plan.method, rate=0.2, steps=None))
    descend(branch)
    assert_allclose(branch.steps[6].theta, run.steps[5].theta - 0.2 * run.steps[5].gradient)
    assert (branch.status, len(run.steps)) == ("converged", 21)


def test_the_seed_decides_the_shuffle_and_the_random_start():
    def end(seed, **method):
        return run_on(problem_of(*random_rows(18), seed=seed), steps=5, **method).last.theta.tolist()

    for method in ({"optimizer": "sgd"}, {"init": "random"}):
        assert end(1, **method) == end(1, **method) != end(2, **method)


def curve(degree, **spec):
    x, y = random_rows(19, features=1)
    return problem_of((x - x.mean()) / x.std() + 2, y, degree=degree, **spec)


def test_auto_shows_plain_descent_and_hands_over_to_the_plainest_method_that_will_finish():
    runs = [run_on(curve(degree)) for degree in (1, 3, 8)]
    assert [run.methods for run in runs] == [("batch",), ("batch", "momentum"), ("batch", "newton")]
    assert all(run.status == "converged" and run.plan.reason for run in runs)
    assert runs[0].last.number > 30  # slow enough to watch
    for step, after in pairwise(runs[2].steps[:101]):
        assert_allclose(after.theta, step.theta - runs[2].plans[0].rate * step.gradient)


@pytest.mark.parametrize(("steps", "methods"), [(0, 1), (100, 1), (101, 2), (250, 2)])
def test_a_step_count_covers_every_method_of_auto(steps, methods):
    run = run_on(curve(3), steps=steps)
    assert (run.last.number, len(run.plans), len(run.methods)) == (steps, methods, methods)


def test_stepping_and_scrubbing_across_a_handover_change_nothing():
    whole = run_on(curve(3), steps=104)
    for index in (98, 100, 101):
        again = whole.branch(index)
        while again.status is None:
            before = again.last.number
            descend(again, one_step=True)
            assert again.last.number == before + 1
        assert again.plans == whole.plans
        assert_array_equal(again.last.theta, whole.last.theta)


def test_a_typed_rate_under_auto_is_plain_descent_however_narrow_the_valley():
    run = run_on(curve(3), rate=0.01, steps=1_500)
    assert run.methods == ("batch",)
    assert_array_equal(run.last.theta, run_on(curve(3), optimizer="batch", rate=0.01, steps=1_500).last.theta)


def test_a_large_table_goes_by_bfgs_under_its_own_name():
    problem = problem_of(*random_rows(3, 80_000, features=6, classes=2))
    auto = run_on(problem)
    assert (auto.status, auto.methods) == ("converged", ("bfgs",))
    # Without the search's steps to reuse, the same ones are taken.
    alone = run_on(
        replace(problem, optimum=replace(problem.optimum, bfgs_steps=0)), optimizer="bfgs", steps=3
    )
    assert_array_equal(alone.last.theta, auto.steps[3].theta)


@pytest.mark.parametrize(("optimizer", "steps"), [("batch", 7), ("sgd", 7 * 45), ("minibatch", 7 * 5)])
def test_epochs_are_passes_over_the_rows(optimizer, steps):
    run = run_on(problem_of(*random_rows(1, 45)), optimizer=optimizer, batch_size=10, epochs=7)
    assert (run.last.number, run.passes(steps)) == (steps, 7)


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
def test_a_typed_start_is_in_the_files_units(scaling):
    run = run_on(two_houses(scaling=scaling), start=(100, 150), steps=0)
    assert run.last.cost == pytest.approx((50**2 + 100**2) / 4)
    assert run.model.coefficients[0] == pytest.approx([100, 150])


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ({"start": (1, 2, 3)}, "3 starting values, but this model needs 2"),
        ({"start": (1e200, 0)}, "too large"),
        ({"steps": 1, "epochs": 1}, "only one of the two"),
        ({"optimizer": "sgd", "epochs": 10**8}, "the limit is"),
        ({"optimizer": "guess"}, "“Method” cannot be guess"),
    ],
)
def test_impossible_methods_are_refused(method, message):
    with pytest.raises(UserError, match=message):
        run_on(two_houses(), **method)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_gradient_descent_keeps_redundant_terms_and_finds_the_smallest_answer(scaling):
    x, y = random_rows(4, 3, features=4)
    x /= x.std(axis=0)
    run = fit(table_of(x, y), Spec(scaling=scaling), Method("batch"))
    assert run.status == "converged" and run.problem.design.determined
    assert_allclose(run.last.theta, np.linalg.pinv(scaled_with_ones(x, scaling)) @ y, rtol=1e-6)
    assert not run.problem.suits(Method("newton")) and run.problem.suits(Method("adam"))
    assert len(fit(table_of(x, y), Spec(), Method()).model.recipe.terms) == 2


@pytest.mark.parametrize("optimizer", ["momentum", "adam", "bfgs"])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_any_of_the_many_optima_counts_as_converged(optimizer, classes):
    x, y = random_rows(4, 80, classes=classes)
    repeated = np.column_stack([x, x[:, 0] + 2 * x[:, 1]])
    run = fit(
        table_of(repeated, y),
        Spec(mode="logistic" if classes else "linear"),
        Method(optimizer, init="random"),
    )
    plain = problem_of(x, y)
    assert run.status == "converged"
    assert_allclose(run.model.scores(repeated.T), plain.best_model.scores(x.T), atol=1e-5)


def test_a_target_far_from_zero_converges_only_once_its_predictions_are_close():
    x, y = random_rows(5, 30, features=1)
    run = run_on(problem_of(x, y + 1e10))
    assert run.status == "converged"
    assert run.last.cost == pytest.approx(problem_of(x, y).optimum.cost, rel=1e-3)
