"""Each method's first steps against its published rule, written out again on the plain rows."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import SGDRegressor

from core.lecture.losses import NUMBER_LOSSES
from core.lecture.optimizers import RULES
from core.lecture.penalties import PENALTIES
from core.model.settings import LOSS_LABELS, OPTIMIZER_LABELS, SETTINGS, Method
from core.training.descend import descend, next_batch
from tests.core.tables import (
    KINDS,
    advance,
    problem_of,
    random_rows,
    run_on,
    scaled_with_ones,
    textbook_gradient,
    two_houses,
)

ROWS, L2, RATE, STEPS = 23, 2.0, 0.05, 60


@pytest.fixture(params=KINDS)
def case(request):
    classes = KINDS[request.param]
    x, y = random_rows(5, ROWS, classes=classes)
    z = scaled_with_ones(x)

    def slope(theta, rows=slice(None)):
        return textbook_gradient(theta, z[rows], y[rows], classes, L2 / ROWS)

    return problem_of(x, y, l2=L2, seed=9), slope


def recorded(problem, **method):
    steps = run_on(problem, rate=RATE, steps=STEPS, init="random", **method).steps
    assert len(steps) == STEPS + 1
    return steps[0].theta, enumerate((step.theta for step in steps[1:]), 1)


def test_batch(case):
    problem, slope = case
    theta, steps = recorded(problem, optimizer="batch")
    for _, ours in steps:
        theta = theta - RATE * slope(theta)
        assert_allclose(ours, theta, atol=1e-11)


def test_momentum_is_polyaks_heavy_ball(case):
    problem, slope = case
    theta, steps = recorded(problem, optimizer="momentum")
    previous = theta
    for _, ours in steps:
        previous, theta = theta, theta - RATE * slope(theta) + 0.9 * (theta - previous)
        assert_allclose(ours, theta, atol=1e-11)


def test_adam_is_kingma_and_bas_algorithm(case):
    problem, slope = case
    theta, steps = recorded(problem, optimizer="adam")
    m = v = 0
    for t, ours in steps:
        m, v = 0.9 * m + 0.1 * slope(theta), 0.999 * v + 0.001 * slope(theta) ** 2
        theta = theta - RATE * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        assert_allclose(ours, theta, atol=1e-10)


@pytest.mark.parametrize(("optimizer", "kept", "new"), [("adagrad", 1, 1), ("rmsprop", 0.9, 0.1)])
def test_adagrad_and_rmsprop(case, optimizer, kept, new):
    problem, slope = case
    theta, steps = recorded(problem, optimizer=optimizer)
    s = 0
    for _, ours in list(steps)[:20]:
        s = kept * s + new * slope(theta) ** 2
        theta = theta - RATE * slope(theta) / (np.sqrt(s) + 1e-8)
        assert_allclose(ours, theta, atol=1e-9)


@pytest.mark.parametrize("before", ["batch", "adam"])
def test_adam_starts_afresh_when_it_takes_over(case, before):
    problem, slope = case
    run = run_on(problem, optimizer=before, rate=RATE, steps=9).branch(7, Method("adam", RATE, steps=1))
    descend(run)
    theta = run.steps[7].theta
    assert_allclose(run.last.theta, theta - RATE * slope(theta) / (np.abs(slope(theta)) + 1e-8), atol=1e-12)


def test_bfgs_is_the_rank_two_update_of_a_rescaled_identity():
    x, y = random_rows(5, ROWS)
    z, theta, pairs = scaled_with_ones(x), np.zeros(4), []
    run = run_on(problem_of(x, y), optimizer="batch", steps=3).branch(0, Method("bfgs", 0.5, steps=6))
    descend(run)
    for step in run.steps[1:]:
        inverse = np.eye(4) * (pairs[-1][0] @ pairs[-1][1] / (pairs[-1][1] @ pairs[-1][1]) if pairs else 1)
        for s, u in pairs:
            v = np.eye(4) - np.outer(s, u) / (s @ u)
            inverse = v @ inverse @ v.T + np.outer(s, s) / (s @ u)
        move = -0.5 * inverse @ textbook_gradient(theta, z, y, 0)
        theta = theta + move
        pairs.append((move, z.T @ z @ move / ROWS))
        assert_allclose(step.theta, theta, rtol=1e-10)


@pytest.mark.parametrize(("optimizer", "size"), [("batch", ROWS), ("minibatch", 5), ("sgd", 1)])
@pytest.mark.parametrize("loss", ["squared", "absolute", "huber"])
def test_proximal_steps_on_each_loss(optimizer, size, loss):
    x, y = random_rows(5, ROWS)
    z, problem = scaled_with_ones(x), problem_of(x, y, loss=loss, huber_delta=45, l1=4)
    run = run_on(problem, optimizer=optimizer, batch_size=size, rate=0.2, steps=12)
    pull = {"squared": lambda r: r, "absolute": np.sign, "huber": lambda r: np.clip(r, -45, 45)}[loss]
    theta = np.zeros(4)
    for number, step in enumerate(run.steps[1:]):
        rows = np.arange(ROWS) if optimizer == "batch" else next_batch(problem, run.plan, number)
        theta = theta - 0.2 * pull(z[rows] @ theta - y[rows]) @ z[rows] / len(rows)
        theta[1:] = np.sign(theta[1:]) * np.maximum(np.abs(theta[1:]) - 0.2 * 4 / ROWS, 0)
        assert_allclose(step.theta, theta, rtol=1e-10, atol=1e-14)


def test_every_rule_loss_and_penalty_of_the_lecture_is_a_setting():
    assert RULES.keys() == OPTIMIZER_LABELS.keys() - {"auto", "exact"}
    assert NUMBER_LOSSES.keys() == LOSS_LABELS.keys()
    assert PENALTIES.keys() == {id for id, setting in SETTINGS.items() if setting.is_penalty}


@pytest.mark.parametrize(("optimizer", "size"), [("sgd", 1), ("minibatch", 1), ("minibatch", 5)])
@pytest.mark.parametrize("falling", [False, True])
def test_stochastic_steps_take_each_epochs_shuffle_in_turn(case, optimizer, size, falling):
    problem, slope = case
    run = run_on(problem, optimizer=optimizer, batch_size=size, rate=RATE, steps=STEPS, falling_rate=falling)
    orders = (np.random.default_rng([9, epoch]).permutation(ROWS) for epoch in range(STEPS))
    batches = [order[start : start + size] for order in orders for start in range(0, ROWS, size)]
    theta = run.steps[0].theta
    for t, step in enumerate(run.steps[1:]):
        rate = RATE / (1 + t / run.plan.halves_after) if falling else RATE
        theta = theta - rate * slope(theta, batches[t])
        assert_allclose(step.theta, theta, atol=1e-11)
    assert_allclose(advance(run.branch(0), STEPS).theta, theta, atol=1e-11)


def test_an_epoch_of_sgd_matches_scikit_learn():
    x, y = random_rows(6, 2_500)
    problem = problem_of(x, y)
    run = run_on(problem, optimizer="sgd", rate=0.01, steps=2_500)
    order = np.concatenate([next_batch(problem, run.plan, number) for number in range(2_500)])
    peer = SGDRegressor(penalty=None, learning_rate="constant", eta0=0.01, shuffle=False)
    peer.partial_fit(scaled_with_ones(x)[order, 1:], y[order])
    assert_allclose(run.last.theta, [*peer.intercept_, *peer.coef_], rtol=1e-10)
    assert run.passes(run.last.number) == 1


@pytest.mark.parametrize("rate", [None, 0.5])
def test_newton_divides_the_gradient_by_the_hessian(rate):
    x, y = random_rows(7, classes=2)
    peer, theta = sm.Logit(y, scaled_with_ones(x)), np.zeros(4)
    for step in run_on(problem_of(x, y), optimizer="newton", rate=rate, steps=5).steps[1:]:
        theta = theta - (rate or 1) * np.linalg.solve(peer.hessian(theta), peer.score(theta))
        assert_allclose(step.theta, theta, rtol=1e-10)


def test_the_two_houses_of_the_lecture():
    problem = two_houses(scaling="none")
    first = run_on(problem, optimizer="batch", rate=0.01, steps=1).last
    assert [*first.theta, first.cost] == pytest.approx([4, 6.5, 79274.8125], rel=1e-13)
    run = run_on(problem, optimizer="batch", rate=0.01, steps=10_000)
    assert (run.status, run.last.number) == ("step_limit", 10_000)
    assert run.model.coefficients[0] == pytest.approx([100.011568, 199.992851], abs=5e-7)
    assert run_on(problem, optimizer="batch", rate=0.6).status == "diverged"
    assert run_on(two_houses()).model.values([np.array([1.2])]) == pytest.approx(340)
