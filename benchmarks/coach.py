"""The coach as a classifier: how often it finds a fault, invents one, or makes the true error worse."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from benchmarks.coach_tables import FAULTS, NEW_ROWS, SOUND, Case, Maker
from benchmarks.row import Row, alone
from benchmarks.tables import MODELS, SEED_VARIABLE, Data, made_up
from benchmarks.timing import best_time
from core.analysis.coach.review import review_model
from core.analysis.coach.verdicts import Fix
from core.analysis.held_out import row_errors
from core.errors import UserError
from core.model.model import decide, row_scores
from core.model.settings import Spec
from core.model.split import Split
from core.table import Indices
from core.training.problem import Problem, prepare

SIZES = (15, 40, 400)
TABLES = 200
FOUND, FALSE_ALARMS, MADE_WORSE = 0.8, 0.05, 0.05


@dataclass
class Tally:
    tables: int = 0
    said: Counter[str] = field(default_factory=Counter)
    fixes: Counter[str] = field(default_factory=Counter)
    worse: Counter[str] = field(default_factory=Counter)


def simulate(makers: tuple[Maker, ...], rows: int, tables: int) -> Tally:
    """A diagnosis counts whether it is said first or listed behind another."""
    tally = Tally()
    for number in range(tables):
        maker = makers[number % len(makers)]
        case = maker(np.random.default_rng([int(os.environ.get(SEED_VARIABLE, 0)), rows, number]), rows)
        with suppress(UserError):  # a few rows may all be of one class
            problem = prepare(case.table(rows), case.spec)
            tally.tables += 1
            for finding in review_model(problem).findings:
                tally.said[finding.kind] += 1
                if finding.fix:
                    tally.fixes[finding.kind] += 1
                    tally.worse[finding.kind] += _makes_worse(case, problem, finding.fix)
    return tally


def _makes_worse(case: Case, problem: Problem, fix: Fix) -> bool:
    train = problem.train.table_rows()
    thresholds = (None, None) if fix.threshold is None else (0.5, fix.threshold)
    before = _true_error(case, problem.spec, train, thresholds[0])
    return _true_error(case, fix.spec, np.setdiff1d(train, fix.exclude), thresholds[1]) > before


def _true_error(case: Case, spec: Spec, train: Indices, threshold: float | None) -> float:
    """On the new rows: the squared error, the log loss or, for a threshold, 1 − the mean recall."""
    table = case.table()
    problem = prepare(table, spec, rows=Split(train, np.arange(table.rows - NEW_ROWS, table.rows)))
    assert problem.test is not None
    model, scores, y = (
        problem.best_model,
        row_scores(problem.best_model, problem.test),
        problem.test.y(),
    )
    if threshold is None:
        return float(row_errors(problem, scores, y).mean())
    missed = decide(model.chances_from(scores), threshold) != y
    return float(missed[y == 0].mean() + missed[y == 1].mean()) / 2


def measure(quick: bool) -> Iterator[Row]:
    tables = TABLES // 10 if quick else TABLES
    sound = {rows: simulate(SOUND, rows, 3 * tables) for rows in SIZES}
    faulty = {
        kind: {rows: simulate((maker,), rows, tables) for rows in SIZES if rows >= fewest}
        for kind, (maker, fewest) in FAULTS.items()
    }
    # A fix is judged wherever it was offered, also on tables that were built with another fault.
    every = [tally for by_size in (sound, *faulty.values()) for tally in by_size.values()]
    for kind in FAULTS:
        for rows, tally in faulty[kind].items():
            yield _rate(f"{kind}: found", f"{rows} rows", tally.said[kind], tally.tables, least=FOUND)
        for rows, tally in sound.items():
            yield _rate(
                f"{kind}: false alarm", f"{rows} rows", tally.said[kind], tally.tables, most=FALSE_ALARMS
            )
        if fixes := sum(tally.fixes[kind] for tally in every):
            worse = sum(tally.worse[kind] for tally in every)
            yield _rate(f"{kind}: fix is worse", "all", worse, fixes, most=MADE_WORSE)
    for model, classes in MODELS.items():
        for data in (
            made_up(500, 10, classes, is_skewed=True),
            made_up(100_000 if quick else 1_000_000, 10, classes),
        ):
            took = best_time(partial(_prepare, data, review=True)) - best_time(
                partial(_prepare, data, review=False)
            )
            yield alone(f"verdict on the model, {model}", data.size, took, 0.3)


def _prepare(data: Data, review: bool) -> None:
    problem = prepare(data.table(), data.spec)
    if review:
        review_model(problem)


def _rate(work: str, size: str, count: int, out_of: int, least: float = 0, most: float = 1) -> Row:
    share = count / out_of
    target = f"{least:.0%} or more" if least else f"{most:.0%} or less"
    return Row(work, size, f"{share:.1%} of {out_of}", target=target, met=least <= share <= most)
