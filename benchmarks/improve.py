"""Measures Improve against scikit-learn's boosted trees, on rows that neither has seen."""

import os
import subprocess
import time
from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss

from benchmarks.coach_tables import line, pure_noise
from benchmarks.published import published
from benchmarks.row import Row, alone, versus
from benchmarks.tables import SEED_VARIABLE, scratch
from benchmarks.timing import best_time
from core.analysis.held_out import row_errors
from core.analysis.improve import Rung, improve
from core.data.samples import load_sample
from core.model.defaults import default_features
from core.model.model import row_scores
from core.model.settings import MODES, Spec
from core.table import Floats
from core.training.problem import Problem, prepare

TARGETS = {"MAE": 1.03, "RMSE": 1.05, "log loss": 1.05}
# This times InterpretML's Explainable Boosting Machine, in the Python that EBM_PYTHON names.
EBM = """
import sys, time, numpy as np
from interpret.glassbox import ExplainableBoostingRegressor
data, start = np.load(sys.argv[1]), time.perf_counter()
ExplainableBoostingRegressor().fit(data[:, :-1], data[:, -1])
print(time.perf_counter() - start)
"""


def ladder_of(problem: Problem) -> tuple[Rung, ...]:
    return deque(improve(problem), maxlen=1)[0]


def figures(problem: Problem, errors: Floats) -> dict[str, float]:
    """Pools rows' squared errors or log losses."""
    if problem.target.classes:
        return {"log loss": float(errors.mean())}
    return {"MAE": float(np.sqrt(errors).mean()), "RMSE": float(np.sqrt(errors.mean()))}


def on_test_rows(problem: Problem) -> dict[str, float]:
    assert problem.test is not None
    return figures(
        problem, row_errors(problem, row_scores(problem.best_model, problem.test), problem.test.y())
    )


def _arrays(problem: Problem) -> tuple[Floats, Floats, list[bool]]:
    table, name = problem.table, problem.target.name
    columns = [
        c
        for c in table.columns
        if c.name in default_features(table, name) or c.role in ("code", "many_labels")
    ]
    are_labels = [0 < len(column.levels) <= 255 for column in columns]
    return (
        np.column_stack([c.values for c in columns]),
        problem.target.decode(problem.train.all_y),
        are_labels,
    )


def trees(problem: Problem) -> dict[str, float]:
    """Returns the figures of boosted trees, given every usable column and the same rows."""
    assert problem.test is not None
    (x, y, are_labels), train, test = _arrays(problem), problem.train.table_rows(), problem.test.table_rows()
    if problem.target.classes:
        model = HistGradientBoostingClassifier(
            categorical_features=are_labels, early_stopping=True, random_state=0
        )
        return {"log loss": float(log_loss(y[test], model.fit(x[train], y[train]).predict_proba(x[test])))}
    model = HistGradientBoostingRegressor(categorical_features=are_labels, random_state=0)
    return figures(problem, (model.fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2)


def measure(quick: bool) -> Iterator[Row]:
    for mode in MODES:
        ratios: dict[str, list[float]] = {}
        for case in published(mode):
            best = ladder_of(prepare(case.table, case.one_feature))[-1].unseen
            ours, theirs = on_test_rows(best.problem), trees(best.problem)
            for name in ours:
                ratios.setdefault(name, []).append(ours[name] / theirs[name])
            ratios.setdefault("error on test rows over the one stated", []).append(
                [*ours.values()][-1] / best.error
            )
        for name, values in ratios.items():
            mean, target = float(np.exp(np.mean(np.log(values)))), TARGETS.get(name)
            work = f"Improve, {name} over boosted trees'" if target else f"Improve, {mode}: {name}"
            goal, met = (f"{target} or less", mean <= target) if target else ("", None)
            figure = f"{mean:.3f}, median {np.median(values):.2f}, at worst {max(values):.2f}"
            yield Row(work, f"{len(values)} tables", figure, "", None, goal, met)
    for maker in (pure_noise, line):
        seed, count = int(os.environ.get(SEED_VARIABLE, 0)), 30 if quick else 300
        cases = (
            (rows := (30, 100, 500)[n % 3], maker(np.random.default_rng([seed, n]), rows))
            for n in range(count)
        )
        plain = np.mean([len(ladder_of(prepare(case.table(rows), case.spec))) == 1 for rows, case in cases])
        work = f"Improve keeps the plain model: {maker.__name__}"
        yield Row(work, f"{count} tables", f"{plain:.1%}", target="95% or more", met=bool(plain >= 0.95))
    problem = prepare(load_sample("king-county"), Spec(target="price", features=("sqft_living",)))
    yield alone("Improve", "King County", best_time(partial(ladder_of, problem)), 5)
    if python := os.environ.get("EBM_PYTHON"):
        for case in (case for case in published("linear") if case.name.endswith(("Houses", "Credit"))):
            problem, start = prepare(case.table, case.one_feature), time.perf_counter()
            ladder_of(problem)
            ours_seconds = time.perf_counter() - start
            np.save(
                path := scratch("ebm.npy"), np.column_stack(_arrays(problem)[:2])[problem.train.table_rows()]
            )
            seconds = float(subprocess.run([python, "-c", EBM, path], capture_output=True, check=True).stdout)
            yield versus("Improve", case.name, ours_seconds, "Explainable Boosting Machine", seconds, 10)
