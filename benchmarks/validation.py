"""Choosing a penalty by cross-validation, as a whole command against a scikit-learn script, and live."""

import json
from collections.abc import Iterator
from functools import partial

from benchmarks.command import MAIN, json_from
from benchmarks.row import Row, alone, shape, versus
from benchmarks.tables import Data, csv_file, made_up
from benchmarks.timing import best_time, best_times
from core.analysis.curves import PenaltyAxis, error_curve, penalties
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.training.problem import prepare

# It tries our penalties, but scales once, where we learn the scaling again in each fold.
SCRIPT = """
import json, sys
import numpy as np, pandas as pd
from sklearn.linear_model import LassoCV, LogisticRegressionCV, RidgeCV
from sklearn.preprocessing import StandardScaler
x = pd.read_csv(sys.argv[1])
y, penalties = x.pop("y"), np.array(json.loads(sys.argv[2]))
model = {model}.fit(StandardScaler().fit_transform(x), y)
print(json.dumps(model.coef_.ravel().tolist()))
"""
CORNER = """
import json, sys
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
x = pd.read_csv(sys.argv[1])
y, logistic = x.pop("y"), LogisticRegression(C=float("inf"), tol=1e-7, max_iter=1000)
print(json.dumps(({model})[-1].coef_.tolist()))
"""
MANY_CLASSES = "make_pipeline(StandardScaler(), logistic).fit(x, y)"
DEGREE_SEARCH = """GridSearchCV(
    make_pipeline(PolynomialFeatures(), StandardScaler(), logistic),
    dict(polynomialfeatures__degree=range(1, 6)), cv=10, scoring="neg_log_loss",
).fit(x, y).best_estimator_"""
# Classes, the penalty, the peer, and how many times as fast as it we mean to be.
RACES: list[tuple[int, PenaltyAxis, str, float]] = [
    (0, "l2", "RidgeCV(alphas=penalties, cv=10)", 10),
    (0, "l1", "LassoCV(alphas=penalties / len(y), cv=10)", 2),
    (2, "l2", 'LogisticRegressionCV(Cs=1 / penalties[::-1], cv=10, scoring="neg_log_loss")', 3),
]


def _ridge_curve(data: Data) -> object:
    return list(error_curve(prepare(data.table(), data.spec), "l2"))


def _slow_corners() -> Iterator[Row]:
    """Times many classes, and a search for the degree, against scripts that give only the coefficients."""
    corners = [
        ("fit command, 50 classes", (2_500, 39, 50), ("--mode", "logistic"), MANY_CLASSES),
        ("fit --degree auto", (340, 5, 2), ("--degree", "auto"), DEGREE_SEARCH),
    ]
    for name, size, options, model in corners:
        path = csv_file(*size)
        command = partial(json_from, MAIN, "fit", path, *options, "--json")
        ours, theirs = best_times(
            command, partial(json_from, "-c", CORNER.format(model=model), path), rounds=2
        )
        yield versus(name, shape(*size[:2]), ours, "pandas and scikit-learn", theirs, 1)


def measure(quick: bool) -> Iterator[Row]:
    rows = 10_000 if quick else 100_000
    for classes, axis, model, times in RACES:
        data, path = made_up(rows, 20, classes), csv_file(rows, 20, classes)
        tried = json.dumps(penalties(prepare(data.table(), data.spec), axis).tolist())
        command = partial(json_from, MAIN, "fit", path, f"--{axis}", "auto", "--folds", "10", "--json")
        script = partial(json_from, "-c", SCRIPT.format(model=model), path, tried)
        ours, theirs = best_times(command, script, rounds=1 if quick else 2)
        yield versus(f"fit --{axis} auto", shape(rows, 20), ours, model.partition("(")[0], theirs, times)
    yield from _slow_corners()
    for data, within in ((made_up(500, 10), 0.1), (made_up(1_460, 290), 2.0)):
        yield alone("ridge curve, ten folds", data.size, best_time(partial(_ridge_curve, data)), within)
    data = made_up(rows, 20)
    problem = prepare(data.table(), data.spec)
    yield alone(
        "linear leave-one-out", data.size, best_time(partial(held_out, problem, make_folds(problem, "loo")))
    )
