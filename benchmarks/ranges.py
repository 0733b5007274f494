"""Measures how often the 95% range holds on unseen rows, in each third of the predictions."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from benchmarks.improve import ladder_of
from benchmarks.published import Published, published
from benchmarks.row import Row
from core.analysis.prediction_fields import inputs_knowing_only
from core.analysis.ranges import make_ranges
from core.model.settings import Intervals
from core.model.terms import Inputs
from core.table import Floats
from core.training.problem import Problem, prepare

THIRDS = ("lowest", "middle", "highest")


def on_test_rows(problem: Problem, intervals: Intervals, typed: Sequence[str] = ()) -> Floats | None:
    """Returns the coverage of each third, the share that start below 0, and the interval score.

    If some fields are `typed`, the others are left empty.
    """
    ranges, model, test = make_ranges(problem, problem.optimum.theta), problem.best_model, problem.test
    if not (ranges and test and ranges.source(intervals)):
        return None
    inputs: Inputs = test.inputs()
    if typed:
        ranges, inputs = ranges.knowing_only(typed), inputs_knowing_only(problem, test.table_rows(), typed)
    (low, high), y = ranges.around(model, inputs, intervals), problem.target.decode(test.y())
    order = np.lexsort([np.random.default_rng(0).random(len(y)), model.values(inputs)])
    coverage = [third.mean() for third in np.array_split(((low <= y) & (y <= high))[order], 3)]
    # This is Gneiting and Raftery's (2007): the width, plus 40 times the distance of any miss.
    score = np.mean(high - low + 40 * (np.maximum(low - y, 0) + np.maximum(y - high, 0)))
    return np.array([*coverage, np.mean(low < 0), score])


def rows_for(cases: Iterable[Published]) -> Iterator[Row]:
    cases = list(cases)
    for which in ("one_feature", "all_features"):
        problems = [prepare(case.table, getattr(case, which)) for case in cases]
        pairs = [
            (on_test_rows(p, Intervals()), on_test_rows(p, Intervals(range="formula"))) for p in problems
        ]
        ours = np.mean([own for own, _ in pairs if own is not None], axis=0)
        theirs = np.mean([formula for _, formula in pairs if formula is not None], axis=0)
        size = f"{len(pairs)} tables, {which.replace('_', ' ')}"
        for third, own, formula in zip(THIRDS, ours, theirs, strict=False):
            work, met = f"95% range holds, {third} third", bool(0.935 <= own <= 0.97)
            yield Row(work, size, f"{own:.1%}", f"{formula:.1%}, the formula", None, "93.5% to 97%", met)
        yield Row(
            "starts below 0", size, f"{ours[3]:.1%}", f"{theirs[3]:.1%}, the formula", None, "0", not ours[3]
        )
        ratio = np.exp(np.mean([np.log(a[4] / b[4]) for a, b in pairs if a is not None and b is not None]))
        yield Row(
            "interval score over the formula's", size, f"{ratio:.3f}", "", None, "0.85 or less", ratio <= 0.85
        )


def measure(quick: bool) -> Iterator[Row]:
    if cases := list(published("linear")):
        yield from rows_for(cases)
        improved = [ladder_of(prepare(case.table, case.one_feature))[-1].unseen.problem for case in cases]
        for size, is_partial in (("after Improve", False), ("after Improve, with one field typed", True)):
            found = [
                on_test_rows(problem, Intervals(), (case.one_feature.features or ()) if is_partial else ())
                for case, problem in zip(cases, improved, strict=True)
            ]
            thirds = np.mean([each[:3] for each in found if each is not None], axis=0)
            ours, met = ", ".join(f"{third:.1%}" for third in thirds), all(abs(thirds - 0.9525) <= 0.0175)
            yield Row("95% range holds in each third", size, ours, "", None, "93.5% to 97%", met)
