"""One step and one epoch against the textbook's NumPy, and a default run of each method."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import SGDClassifier, SGDRegressor

from benchmarks.row import Row, alone, versus
from benchmarks.tables import MODELS, Data, made_up
from benchmarks.timing import best_time, best_times, timed
from core.analysis.coach.run_diagnosis import closeness
from core.model.settings import OPTIMIZER_LABELS, Method
from core.solvers.twin import Step
from core.table import Floats
from core.training.descend import Descent
from core.training.problem import prepare
from core.training.run import Run, start_run

RATE = 0.001


def measure(quick: bool) -> Iterator[Row]:
    million = 100_000 if quick else 1_000_000
    for model, classes in MODELS.items():
        large = made_up(million, 10, classes)
        yield _batch_step(model, large)
        for data in (made_up(100, 10, classes), made_up(million // 10, 10, classes)):
            yield from _epochs(model, data, "sgd")
            yield from _epochs(model, data, "minibatch")
        for data in (made_up(100, 2, classes), large):
            yield from (_default_run(model, data, name) for name in OPTIMIZER_LABELS if name != "auto")


def _advance(run: Run, steps: int) -> Step:
    return Descent(run.problem, run.plan, run.steps).advance(steps)


def _scaled(data: Data) -> Floats:
    return np.column_stack([np.ones(len(data.y)), (data.x - data.x.mean(axis=0)) / data.x.std(axis=0)])


def _batch_step(model: str, data: Data) -> Row:
    """Both sides give the new parameters, the cost and the gradient."""
    run = start_run(prepare(data.table(), data.spec), Method(optimizer="batch", rate=RATE, init="random"))
    z, y, step = _scaled(data), data.y, run.last

    def textbook() -> Floats:
        theta = step.theta - RATE * step.gradient
        if data.classes:
            chances = 1 / (1 + np.exp(-(z @ theta)))
            cost, errors = -np.mean(y * np.log(chances) + (1 - y) * np.log(1 - chances)), chances - y
        else:
            errors = z @ theta - y
            cost = errors @ errors / (2 * len(y))
        return np.append(cost, errors @ z / len(y))

    after = _advance(run, 1)
    np.testing.assert_allclose([after.cost, *after.gradient], textbook(), rtol=1e-8)
    steps = 1 if data.classes else 1_000
    ours, theirs = best_times(partial(_advance, run, steps), textbook)
    target = 2 if data.classes else 1_000
    return versus(f"one {model} batch step", data.size, ours / steps, "textbook NumPy", theirs, target)


def _epochs(model: str, data: Data, optimizer: str) -> Iterator[Row]:
    """The loop is handed scaled rows, and shuffles them as we do."""
    run = start_run(prepare(data.table(), data.spec), Method(optimizer=optimizer, rate=RATE))
    z, y, size = _scaled(data), data.y, run.plan.batch_size
    epochs, is_logistic = max(4, 20_000 // len(y)), bool(data.classes)

    def loop() -> Floats:
        theta = np.zeros(z.shape[1])
        for epoch in range(epochs):
            order = np.random.default_rng([data.spec.seed, epoch]).permutation(len(y))
            if size == 1:
                for i in order:
                    score = z[i] @ theta
                    theta -= RATE * ((1 / (1 + np.exp(-score)) if is_logistic else score) - y[i]) * z[i]
                continue
            for start in range(0, len(y), size):
                batch = order[start : start + size]
                rows = z[batch]
                scores = rows @ theta
                errors = (1 / (1 + np.exp(-scores)) if is_logistic else scores) - y[batch]
                theta -= RATE / len(batch) * (errors @ rows)
        return theta

    engine = partial(_advance, run, epochs * run.plan.updates_per_epoch(len(y)))
    np.testing.assert_allclose(engine().theta, loop(), rtol=1e-7)
    ours, theirs = best_times(engine, loop, rounds=5)
    work = f"one {model} epoch, {OPTIMIZER_LABELS[optimizer].lower()}"
    yield versus(work, data.size, ours / epochs, "plain NumPy loop", theirs / epochs, 1)
    if size == 1:
        make = partial(SGDClassifier, "log_loss") if is_logistic else SGDRegressor
        peer = make(penalty=None, learning_rate="constant", eta0=RATE, max_iter=epochs, tol=None)
        compiled = best_time(partial(peer.fit, z[:, 1:].copy(), y))
        yield versus(work, data.size, ours / epochs, f"{type(peer).__name__}, compiled", compiled / epochs)


def _default_run(model: str, data: Data, optimizer: str) -> Row:
    work = partial(data.fit, method=Method(optimizer=optimizer))
    took, run = timed(work)
    took = took if took > 1 else best_time(work)
    outcome = "converged" if run.status == "converged" else closeness(run)
    steps = f"{run.last.number:,} steps, {outcome}"
    return alone(f"{model} fit, {OPTIMIZER_LABELS[optimizer]}: {steps}", data.size, took)
