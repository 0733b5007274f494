"""Times the whole `fit` command, from a CSV file to the answer, against a pandas and scikit-learn script."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.row import Row, shape, versus
from benchmarks.tables import MODELS, csv_file
from benchmarks.timing import best_times

MAIN = Path(__file__).parent.parent / "main.py"
# It gives the coefficients and one score. Ours gives standard errors and two more scores too.
SCRIPT = """
import json, sys
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
x = pd.read_csv(sys.argv[1])
y = x.pop("y")
model = {model}.fit(x, y)
print(json.dumps(dict(coefficients=model.coef_.ravel().tolist(), score=model.score(x, y))))
"""
SOLVERS = {
    "linear": 'Ridge(alpha=0, solver="cholesky")',
    "logistic": 'LogisticRegression(C=float("inf"), solver="newton-cholesky", tol=1e-7)',
}


def json_from(*arguments: str | Path, python: str = sys.executable) -> Any:
    return json.loads(subprocess.run([python, *arguments], capture_output=True, check=True).stdout)


def measure(quick: bool) -> Iterator[Row]:
    for rows in (100, 100_000 if quick else 1_000_000):
        for model, classes in MODELS.items():
            path = csv_file(rows, 10, classes)
            command = partial(json_from, MAIN, "fit", path, "--json")
            script = partial(json_from, "-c", SCRIPT.format(model=SOLVERS[model]), path)
            np.testing.assert_allclose([*command()["coefficients"].values()], script()["coefficients"], 1e-5)
            ours, theirs = best_times(command, script, rounds=1 if quick else 3)
            yield versus(f"fit command, {model}", shape(rows, 10), ours, "pandas and scikit-learn", theirs, 2)
