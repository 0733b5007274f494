import numpy as np
import pandas as pd

from core.analysis.warnings import problem_warnings, run_warnings
from core.data.read.reader import read_text
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import run_on


def messy():
    """Six columns that each repeat another, six with a stray cell, and an ID."""
    values = np.random.default_rng(0).integers(10, 99, size=(60, 7))
    frame = pd.DataFrame({"id": range(1, 61)} | {f"a{i}": values[:, i] for i in range(6)}).astype(object)
    for i in range(6):
        frame[f"twice{i}"] = 2 * values[:, i]
        frame.loc[i, f"a{i}"] = "oops"
    return read_text(frame.assign(price=values[:, 6]).to_csv(index=False), "t")


def test_there_is_one_warning_for_each_kind_and_every_column_is_named():
    skipped, strays, left_out, redundant = map(str, problem_warnings(prepare(messy(), Spec())))
    assert "Skipped 6 rows" in skipped and "“id”" in left_out
    assert all(f"“a{i}”" in strays and f"“twice{i}”" in redundant for i in range(6))
    assert strays.count("oops") == redundant.count("was left out") == 3


def test_what_is_wrong_with_the_run_comes_first():
    assert "diverged" in str(run_warnings(run_on(prepare(messy(), Spec()), rate=50))[0])


def test_a_completed_spec_gives_the_same_warnings():
    problem = prepare(messy(), Spec())
    assert problem_warnings(prepare(problem.table, problem.spec)) == problem_warnings(problem)
