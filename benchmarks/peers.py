"""scikit-learn at its best: the fastest solver, at the loosest tolerance that reaches our optimum."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from benchmarks.tables import Data
from benchmarks.timing import Work, best_times, timed
from core.model.settings import Spec
from core.training.run import Run

# The same answer: predictions differ by at most this share of their spread.
AGREEMENT = 1e-6
TOLERANCES = (1e-4, 1e-6, 1e-7, 1e-8, 1e-10)
ROWS_COMPARED = 2_000
# A fit of more seconds than this is too long for one timing to mislead much.
LONG = 1.0


def arrays(data: Data) -> tuple[Any, Any]:
    """What scikit-learn can take. Skipping rows and making indicators is part of a fit, on both sides."""
    if not data.categories:
        return data.x, data.y
    frame = data.frame.dropna()
    return pd.get_dummies(frame.drop(columns="y"), drop_first=True).to_numpy(float), frame["y"].to_numpy()


def fitted(data: Data, spec: Spec, model: Any, scales: bool = False) -> Any:
    steps = [PolynomialFeatures(spec.degree, include_bias=False)] if spec.degree > 1 else []
    steps += [StandardScaler()] if scales or spec.l2 or spec.l1 or spec.degree > 1 else []
    # Whether it converged is judged by its answer. A loaded table knows if it has missing cells, so the
    # peer is spared looking for them too.
    with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True):
        return make_pipeline(*steps, model).fit(*arrays(data))


def agrees(run: Run, data: Data, pipeline: Any) -> bool:
    x, inputs = arrays(data)[0][:ROWS_COMPARED], run.problem.train.inputs(slice(ROWS_COMPARED))
    if data.classes:
        ours, theirs = run.model.probabilities(inputs).T, pipeline.predict_proba(x)
    else:
        ours, theirs = run.model.values(inputs), pipeline.predict(x)
    return bool(np.sqrt(np.mean((ours - theirs) ** 2)) <= AGREEMENT * ours.std())


def _solvers(spec: Spec, rows: int) -> dict[str, Callable[..., Any]]:
    if spec.l1:
        lasso = partial(Lasso, alpha=spec.l1 / rows)
        return {"on the rows": lasso, "on their products": partial(lasso, precompute=True)}
    if spec.mode == "linear":
        return {
            name: partial(Ridge, alpha=spec.l2, solver=name) for name in ("cholesky", "lsqr", "sparse_cg")
        }
    model = partial(LogisticRegression, C=1 / spec.l2 if spec.l2 else np.inf, max_iter=2_000)
    return {name: partial(model, solver=name) for name in ("newton-cholesky", "lbfgs", "newton-cg")}


def fastest(run: Run, data: Data, spec: Spec) -> tuple[str, Work]:
    """A Cholesky solver is given the raw columns, which it can manage; the others need them scaled."""
    found: list[tuple[str, Work]] = []
    times: list[float] = []
    for name, make in _solvers(spec, len(data.y)).items():
        for tolerance in TOLERANCES:
            work = partial(fitted, data, spec, make(tol=tolerance), scales="cholesky" not in name)
            took, pipeline = timed(work)
            if took > 1.5 * min(times, default=np.inf):
                break  # a tighter tolerance would be slower still
            if agrees(run, data, pipeline):
                found.append((f"{type(pipeline[-1]).__name__} {name}", work))
                times.append(took)
                break
    assert found, "no scikit-learn solver gives our answer"
    if len(found) > 1 and min(times) < LONG:
        times = best_times(*(work for _, work in found), rounds=1)
    return found[int(np.argmin(times))]
