"""From a loaded table to the coefficients, against scikit-learn and statsmodels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from benchmarks import peers
from benchmarks.row import Row, versus
from benchmarks.tables import MODELS, Data, made_up
from benchmarks.timing import best_times, timed
from core.analysis.inference import infer
from core.engine.settings import Method, Spec
from core.table import Floats


def measure(quick: bool) -> Iterator[Row]:
    million = 100_000 if quick else 1_000_000
    tenth = million // 10
    for model, classes in MODELS.items():
        for rows in (100, 10_000):
            yield from _fit(f"{model} fit", made_up(rows, 10, classes), None)
        for rows, features in ((tenth, 10), (million, 10), (tenth, 50), (million, 50)):
            yield from _fit(f"{model} fit", made_up(rows, features, classes), 4, shows_usual=not classes)
        yield from _fit(
            f"{model} fit, correlation 0.99", made_up(3 * tenth, 20, classes, correlation=0.99), 4
        )
        yield from _fit(f"{model} fit, skewed features", made_up(3 * tenth, 20, classes, is_skewed=True), 4)
        messy = made_up(3 * tenth, 12, classes, is_messy=True)
        yield from _fit(f"{model} fit, categories and missing cells", messy, 4)
        data = made_up(tenth, 4, classes)
        yield from _fit(f"{model} fit, degree 3", data, 2, replace(data.spec, degree=3))
        data = made_up(3 * tenth, 20, classes)
        yield from _fit(f"{model} fit, penalised", data, 2, replace(data.spec, l2=10))
        yield from _fit(f"{model} fit, wide", made_up(*((2_000, 100) if quick else (5_000, 500)), classes), 2)
        for rows in (tenth, million):
            yield _with_standard_errors(model, made_up(rows, 10, classes))
    yield from _fit("softmax fit, 5 classes", made_up(tenth, 10, classes=5), 2)


def _fit(
    work: str, data: Data, times: float | None, spec: Spec | None = None, shows_usual: bool = False
) -> Iterator[Row]:
    spec = spec or data.spec
    run = data.fit(spec)
    assert run.status == "converged"
    name, peer = peers.fastest(run, data, spec)
    # Where the default walks down step by step, to be watched, the peer's own work is only the answer.
    direct = [] if run.plan.optimizer == "newton" else [partial(data.fit, spec, Method("exact"))]
    ours, theirs, *at_once = best_times(partial(data.fit, spec), peer, *direct, rounds=2)
    yield versus(work, data.size, ours, name, theirs, times)
    for seconds in at_once:
        yield versus(f"the same, without its {run.last.number:,} steps", data.size, seconds, name, theirs)
    if shows_usual:
        usual = partial(peers.fitted, data, spec, LinearRegression())
        theirs, pipeline = timed(usual)
        assert peers.agrees(run, data, pipeline)
        if theirs < peers.LONG:
            ours, theirs = best_times(partial(data.fit, spec), usual, rounds=2)
        yield versus(work, data.size, ours, "LinearRegression", theirs)


def _with_standard_errors(model: str, data: Data) -> Row:
    def ours() -> Floats:
        run = data.fit()
        inference = infer(run.problem, run.last.theta)
        assert inference
        return inference.std_errors[0]

    def theirs() -> Floats:
        return (sm.Logit if data.classes else sm.OLS)(data.y, sm.add_constant(data.x)).fit(disp=0).bse

    np.testing.assert_allclose(ours(), theirs(), rtol=peers.AGREEMENT)
    our_time, their_time = best_times(ours, theirs, rounds=2)
    return versus(f"{model} fit with standard errors", data.size, our_time, "statsmodels", their_time, 4)
