"""Times the app against polars and scikit-learn-intelex, which the Python in INTELEX_PYTHON must have."""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.command import MAIN, json_from
from benchmarks.row import Row, shape, versus
from benchmarks.tables import MODELS, csv_file
from benchmarks.timing import best_times
from core.data.read.reader import read_table
from core.model.settings import Method, Spec
from core.training.descend import fit

# Its second argument says how many more fits to time.
SCRIPT = """
import json, sys, time
import polars as pl
from sklearnex.linear_model import LinearRegression, LogisticRegression
frame = pl.read_csv(sys.argv[1])
x, y = frame.drop("y").to_numpy(), frame["y"].to_numpy()
mean, spread = {scaling}
x = (x - mean) / spread if {is_scaled} else x
model, seconds = {model}.fit(x, y), []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    {model}.fit(x, y)
    seconds.append(time.perf_counter() - start)
coefficients = (model.coef_.ravel() / spread).tolist()
print(json.dumps(dict(coefficients=coefficients, score=model.score(x, y), seconds=min(seconds, default=0))))
"""
# Its logistic solver needs scaled columns to reach our answer. The scaling is not counted in its fit.
SCRIPTS = {
    "linear": SCRIPT.format(model="LinearRegression()", scaling="0, 1", is_scaled=False),
    "logistic": SCRIPT.format(
        model="LogisticRegression(C=1e12, tol=1e-7, max_iter=1000)",
        scaling="x.mean(axis=0), x.std(axis=0)",
        is_scaled=True,
    ),
}


def measure(quick: bool) -> Iterator[Row]:
    if not (python := os.environ.get("INTELEX_PYTHON")):
        return
    rows = 100_000 if quick else 1_000_000
    for model, classes in MODELS.items():
        path, size = csv_file(rows, 10, classes), shape(rows, 10)
        command = partial(json_from, MAIN, "fit", path, "--json")
        script = partial(json_from, "-c", SCRIPTS[model], path, python=python)
        theirs = script("5")
        np.testing.assert_allclose([*command()["coefficients"].values()], theirs["coefficients"], 1e-3)
        times = best_times(command, partial(script, "0"), rounds=1 if quick else 3)
        yield versus(f"fit command, {model}", size, times[0], "polars and intelex", times[1], 2.5)
        (ours,) = best_times(partial(fit, read_table(path), Spec(), Method()), rounds=5)
        yield versus(f"{model} fit", size, ours, "intelex", theirs["seconds"])
