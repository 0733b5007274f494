"""Made-up tables for the engine's tests, and the textbook's formulas to check it against."""

import numpy as np
from scipy.special import log_softmax

from core.model.settings import OPTIMIZER_LABELS, Method, Spec
from core.table import Column, Table
from core.training.descend import Descent, descend
from core.training.problem import prepare
from core.training.run import start_run

METHODS = tuple(OPTIMIZER_LABELS)
DESCENTS = tuple(name for name in METHODS if name not in ("auto", "exact"))
KINDS = {"linear": 0, "logistic": 2, "softmax": 3}


def column(name, values):
    values = np.asarray(values)
    if values.dtype.kind != "U":
        return Column(name, "number", values.astype(float))
    levels, codes = np.unique(values, return_inverse=True)
    return Column(name, "category", codes.astype(float), tuple(levels.tolist()))


def table(**columns):
    return Table("made up", tuple(column(name, values) for name, values in columns.items()))


def table_of(x, y):
    return table(**{f"x{j + 1}": values for j, values in enumerate(x.T)}, y=y)


def random_rows(seed, rows=200, features=3, classes=0, strength=1.0):
    """Correlated features in assorted units, and a number or a class that depends on them."""
    rng = np.random.default_rng(seed)
    plain = rng.normal(size=(rows, features)) + 0.7 * rng.normal(size=(rows, 1))
    x = (plain + rng.normal(size=features)) * 10 ** rng.uniform(-1, 2, features)
    scores = strength * plain @ rng.normal(size=(features, classes or 1)) / np.sqrt(features)
    if classes:
        return x, (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return x, 50 + 20 * scores[:, 0] + 8 * rng.normal(size=rows)


def problem_of(x, y, **spec):
    mode = "logistic" if np.asarray(y).dtype.kind in "ib" else "linear"
    return prepare(table_of(x, y), Spec(**{"mode": mode, **spec}))


def run_on(problem, **method):
    run = start_run(problem, Method(**method))
    descend(run)
    return run


def advance(run, steps=1):
    return Descent(run.problem, run.plan, run.steps).advance(steps)


def two_houses(**spec):
    return prepare(table(size=[1, 2], price=[300, 500]), Spec(**spec))


def scaled_with_ones(x, scaling="standard"):
    if scaling == "standard":
        x = (x - x.mean(axis=0)) / x.std(axis=0)
    elif scaling == "minmax":
        x = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    return np.column_stack([np.ones(len(x)), x])


def textbook_cost(theta, z, y, classes, l2=0.0):
    weights = theta.reshape(-1, z.shape[1])
    scores, penalty = z @ weights.T, l2 * np.sum(weights[:, 1:] ** 2) / (2 * len(y))
    if not classes:
        return np.mean((scores[:, 0] - y) ** 2) / 2 + penalty
    if classes == 2:
        scores = np.column_stack([np.zeros(len(y)), scores])
    return -log_softmax(scores, axis=1)[np.arange(len(y)), y].mean() + penalty


def textbook_gradient(theta, z, y, classes, penalty=0.0):
    """`penalty` is λ / m."""
    weights = theta.reshape(-1, z.shape[1])
    scores = z @ weights.T
    if classes > 2:
        errors = np.exp(log_softmax(scores, axis=1)) - np.eye(classes)[y]
    else:
        errors = (1 / (1 + np.exp(-scores)) if classes else scores) - y[:, None]
    return (errors.T @ z / len(y) + penalty * weights * (np.arange(z.shape[1]) > 0)).ravel()
