"""Times the way from a loaded table to the coefficients, against scikit-learn and statsmodels."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from benchmarks import peers
from benchmarks.row import Row, alone, versus
from benchmarks.tables import MODELS, Data, made_up
from benchmarks.timing import Work, best_time, best_times, timed
from core.analysis.inference import infer
from core.model.settings import Method, Spec
from core.table import Floats
from core.training.run import Run


def measure(quick: bool) -> Iterator[Row]:
    million = 100_000 if quick else 1_000_000
    tenth = million // 10
    for model, classes in MODELS.items():
        for rows in (100, 10_000):
            yield from _fit(f"{model} fit", made_up(rows, 10, classes), None)
        for rows, features in ((tenth, 10), (million, 10), (tenth, 50), (million, 50)):
            target = 3 if (rows, features) == (million, 10) else 2
            yield from _fit(f"{model} fit", made_up(rows, features, classes), target, shows_usual=not classes)
        yield from _fit(
            f"{model} fit, correlation 0.99", made_up(3 * tenth, 20, classes, correlation=0.99), 2
        )
        yield from _fit(f"{model} fit, skewed features", made_up(3 * tenth, 20, classes, is_skewed=True), 2)
        messy = made_up(3 * tenth, 12, classes, is_messy=True)
        yield from _fit(f"{model} fit, categories and missing cells", messy, 2)
        data = made_up(tenth, 4, classes)
        yield from _fit(f"{model} fit, degree 3", data, 2, replace(data.spec, degree=3))
        data = made_up(3 * tenth, 20, classes)
        yield from _fit(f"{model} fit, penalised", data, 2, replace(data.spec, l2=10))
        yield from _fit(f"{model} fit, wide", made_up(*((2_000, 100) if quick else (5_000, 500)), classes), 2)
        for rows in (tenth, million):
            yield _with_standard_errors(model, made_up(rows, 10, classes))
    yield from _fit("softmax fit, 5 classes", made_up(tenth, 10, classes=5), 2)
    data = made_up(tenth, 20)
    yield from _fit("lasso fit", data, 1, replace(data.spec, l1=0.05 * tenth * data.y.std()))
    for loss in ("huber", "absolute"):
        took = best_time(partial(data.fit, replace(data.spec, loss=loss)))
        yield alone(f"linear fit, {loss} loss", data.size, took)


def _fit(
    work: str, data: Data, times: float | None, spec: Spec | None = None, shows_usual: bool = False
) -> Iterator[Row]:
    spec = spec or data.spec
    run = data.fit(spec)
    assert run.status == "converged"
    name, peer = peers.fastest(run, data, spec)
    parts = _parts(run, data, spec)
    ours, theirs, *part_times = best_times(partial(data.fit, spec), peer, *parts.values(), rounds=5)
    yield (row := versus(work, data.size, ours, name, theirs, times))
    if not row.met:
        for part, seconds in zip(parts, part_times, strict=True):
            yield versus(f"… {part}", data.size, seconds, name, theirs)
    if shows_usual:
        usual = partial(peers.fitted, data, spec, LinearRegression())
        theirs, pipeline = timed(usual)
        assert peers.agrees(run, data, pipeline)
        if theirs < peers.LONG:
            ours, theirs = best_times(partial(data.fit, spec), usual, rounds=2)
        yield versus(work, data.size, ours, "LinearRegression", theirs)


def _parts(run: Run, data: Data, spec: Spec) -> dict[str, Work]:
    """Returns the work that explains a miss. The default may descend step by step, which no peer does."""
    parts: dict[str, Work] = {}
    if "batch" in run.methods:
        parts[f"without its {run.last.number:,} steps"] = partial(data.fit, spec, Method("exact"))
    if not data.classes and spec.degree == 1 and data.x.size > 500_000:
        x = peers.arrays(data)[0]
        parts["NumPy's bare xᵀx"] = lambda: x.T @ x
    return parts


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
    return versus(f"{model} fit with standard errors", data.size, our_time, "statsmodels", their_time, 2)
