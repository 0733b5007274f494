"""Each diagnosis appears on a run built to cause it, is cured by its own fix, and spares healthy runs."""

import numpy as np
import pytest

from core.analysis.coach.run_diagnosis import closeness, diagnose
from core.model.settings import Method
from core.training.descend import fit
from core.training.run import start_run
from tests.core.tables import KINDS, METHODS, problem_of, random_rows, run_on, two_houses


def kinds(run):
    return {diagnose(run, index).kind for index in range(len(run.steps))}


def fixed(run, kind):
    """The run that the button starts, when it is pressed as soon as the diagnosis appears."""
    found = next((d for index in range(len(run.steps)) if (d := diagnose(run, index)).kind == kind), None)
    assert found, kinds(run)
    return fit(run.problem.table, found.fix.spec, found.fix.method)


def plain(classes=0, **spec):
    return problem_of(*random_rows(1, features=2, classes=classes, strength=2), **spec)


def raw_prices(classes=0):
    rng = np.random.default_rng(2)
    x = np.column_stack([rng.normal(2000, 700, 80), rng.integers(1, 6, 80)])
    y = x @ [140, 9000] + rng.normal(9e4, 5e4, 80)
    return problem_of(x, y > np.median(y) if classes else y, scaling="none")


def twins():
    x, y = random_rows(1, features=2, strength=2)
    return problem_of(x @ [[1, 1], [0, 1e-3 * x[:, 0].std() / x[:, 1].std()]], y, scaling="none")


def wave(rows, noise, **spec):
    rng = np.random.default_rng(3)
    x = rng.uniform(-3, 3, (rows, 1))
    return problem_of(x, x[:, 0] ** 2 + noise * rng.normal(size=rows), **spec)


def near_the_limit(problem, share, **method):
    limit = start_run(problem, Method(optimizer="batch")).plan.stable_below
    return run_on(problem, rate=share * limit, **method)


AILING = {
    "a tiny rate": ("crawling", lambda: run_on(plain(), rate=1e-6)),
    "a tiny logistic rate": ("crawling", lambda: run_on(plain(2), rate=1e-6, steps=50)),
    "a tiny rate with momentum": ("crawling", lambda: run_on(plain(), optimizer="momentum", rate=1e-9)),
    "a tiny rate with Newton": ("crawling", lambda: run_on(plain(2), optimizer="newton", rate=1e-7)),
    "raw features that say nearly the same": ("crawling", lambda: run_on(twins(), optimizer="batch")),
    "raw features": ("crawling", lambda: run_on(raw_prices(), optimizer="batch")),
    "raw logistic features": ("crawling", lambda: run_on(raw_prices(2), optimizer="batch", steps=500)),
    "many powers": ("crawling", lambda: run_on(wave(60, 1, degree=10), optimizer="batch")),
    "a narrow valley": ("zigzagging", lambda: near_the_limit(two_houses(scaling="none"), 0.98)),
    "a raw valley": ("zigzagging", lambda: near_the_limit(raw_prices(), 0.95)),
    "a large rate": ("overshooting", lambda: run_on(two_houses(), rate=1.8)),
    "a large logistic rate": ("overshooting", lambda: near_the_limit(plain(2), 1.3)),
    "long Newton steps": ("overshooting", lambda: run_on(plain(), optimizer="newton", rate=1.7)),
    "a rate past the limit": ("diverged", lambda: run_on(two_houses(scaling="none"), rate=0.6)),
    "a huge softmax rate": ("diverged", lambda: run_on(plain(3), rate=1e3)),
    "a huge rate with momentum": ("diverged", lambda: run_on(plain(), optimizer="momentum", rate=9)),
    "a huge rate with Adam": ("diverged", lambda: run_on(plain(), optimizer="adam", rate=1e9, steps=20)),
    "a rate that overflows": ("diverged", lambda: run_on(plain(), rate=1e200)),
    "too few steps": ("stopped", lambda: run_on(plain(), steps=3)),
    "split classes": ("separated", lambda: run_on(problem_of(np.arange(10.0)[:, None], np.arange(10) > 4))),
}


@pytest.fixture(scope="module", params=AILING)
def ailing(request):
    kind, make = AILING[request.param]
    return kind, make()


def test_it_appears_and_its_fix_cures_it(ailing):
    kind, run = ailing
    cured = fixed(run, kind)
    assert kind not in kinds(cured)
    assert diagnose(cured).kind == "converged" or cured.plan.method.steps == cured.last.number


@pytest.mark.parametrize("optimizer", ["sgd", "minibatch"])
@pytest.mark.parametrize("classes", [0, 2])
def test_a_falling_rate_cures_noise(optimizer, classes):
    noisy = run_on(plain(classes), optimizer=optimizer, rate=0.1 if optimizer == "sgd" else 0.6)
    cured = fixed(noisy, "noisy")
    assert "noisy" not in kinds(cured)
    noisy_end, cured_end = (np.mean([step.cost for step in run.steps[-20:]]) for run in (noisy, cured))
    best = noisy.problem.optimum.cost
    assert cured_end - best < (noisy_end - best) / 3


@pytest.mark.parametrize("optimizer", ["sgd", "minibatch"])
def test_stochastic_descent_on_raw_features_is_told_to_scale_them(optimizer):
    run = run_on(raw_prices(), optimizer=optimizer)
    assert diagnose(run).kind == "crawling"
    cured = fixed(run, "crawling")
    assert cured.last.cost < 1.005 * cured.problem.optimum.cost


def test_zigzagging_is_still_seen_once_steps_are_thinned():
    assert diagnose(near_the_limit(raw_prices(), 0.9999, steps=2_000)).kind == "zigzagging"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("optimizer", [name for name in METHODS if name != "rmsprop"])  # which never settles
def test_healthy_runs_are_left_alone(kind, optimizer):
    problem = problem_of(*random_rows(1, 300, classes=KINDS[kind], strength=2), test_size=0.25)
    stochastic = optimizer in ("sgd", "minibatch")
    run = run_on(problem, optimizer=optimizer, steps=1_000 if stochastic else None)
    ends = {"noisy", "stopped"} if stochastic else {"converged"}
    assert kinds(run) <= {"ready", "descending", *ends}
    assert diagnose(run).kind in ends


def test_only_a_converged_run_says_so(ailing):
    _, run = ailing
    for index in [*range(0, len(run.steps), 20), len(run.steps) - 1]:
        found = diagnose(run, index)
        has_converged = run.status == "converged" and index == len(run.steps) - 1
        assert ("converged" in f"{found.headline} {found.why}".lower()) == has_converged
        assert "–" not in found.why + closeness(run, index)


def test_an_untrained_run_on_separable_classes_is_not_called_separated():
    problem = problem_of(np.arange(30.0)[:, None] / 10, np.arange(30) // 10, scaling="none")
    assert diagnose(run_on(problem, rate=1e-4, steps=100)).kind == "crawling"
    assert diagnose(run_on(problem, steps=0)).kind == "stopped"


def test_a_hand_over_is_named():
    run = run_on(raw_prices())
    second = run.plans[1]
    assert kinds(run) == {"ready", "descending", "converged"}
    assert f"At step {second.first_step}, the method changed" in diagnose(run).why
    assert "method changed" not in diagnose(run, run.index_at(second.first_step)).why


@pytest.mark.parametrize(
    ("spec", "method"),
    [({"loss": "absolute"}, {"optimizer": "batch"}), ({}, {"optimizer": "rmsprop", "rate": 0.5})],
)
def test_steps_that_cannot_shrink_are_told_to(spec, method):
    run = run_on(plain(**spec), **method, steps=3_000)
    best = run.problem.optimum.cost
    assert fixed(run, "zigzagging").last.cost - best < (run.last.cost - best) / 3


def test_steps_that_are_shrinking_only_need_more_time():
    run = run_on(plain(loss="huber"), optimizer="adam", rate=5.0, steps=60)
    assert sum(np.diff([step.cost for step in run.steps[-21:]]) > 0) >= 2
    assert diagnose(run).kind == "stopped"


@pytest.mark.parametrize("spec", [{"l1": 300}, {"loss": "huber"}])
def test_other_costs_are_left_alone_at_a_good_rate(spec):
    assert kinds(near_the_limit(plain(**spec), 0.2)) == {"ready", "descending", "converged"}


def test_a_rate_near_the_automatic_one_is_not_blamed():
    x = np.random.default_rng(0).gamma(2, 2, (97, 1)) + 5
    problem = problem_of(x, 1.2 * x[:, 0] - 4 + np.sin(np.arange(97)), scaling="none")
    automatic = start_run(problem, Method(optimizer="batch")).plan.rate
    found = diagnose(run_on(problem, rate=0.8 * automatic, steps=1_500))
    assert (found.kind, found.fix.spec.scaling) == ("crawling", "standard")


def test_a_diverged_run_names_the_rate_and_its_limit():
    assert (
        "rate 0.6 is too large. A rate below 0.58359"
        in diagnose(run_on(two_houses(scaling="none"), rate=0.6)).why
    )


def test_closeness():
    x = np.array([[-1.0], [-1], [1], [1]])
    run = run_on(problem_of(x, np.array([0.0, 2, 0, 2])), optimizer="batch", rate=0.5)
    # The optimum's cost is 1/2, and each step quarters the other 1/2.
    assert closeness(run, 1) == "The cost is 25% above the lowest possible cost."
    assert "7 digits" in closeness(run)
