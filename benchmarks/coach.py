"""The coach as a classifier: how often it finds a fault, invents one, or makes the true error worse."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from benchmarks.coach_tables import FAULTS, NEW_ROWS, SOUND, Case, Maker
from benchmarks.improve import on_test_rows
from benchmarks.published import published, published_series
from benchmarks.row import Row, alone
from benchmarks.tables import MODELS, SEED_VARIABLE, Data, made_up
from benchmarks.timing import best_time
from core.analysis.coach.review import review_model
from core.analysis.coach.verdicts import Fix
from core.analysis.dependence import dependence
from core.analysis.held_out import row_errors
from core.data.editing import exclude_rows
from core.data.samples import load_sample
from core.errors import UserError
from core.model.model import decide, row_scores
from core.model.settings import MODES, Spec
from core.model.split import Split
from core.table import Indices
from core.training.problem import Problem, prepare

SIZES = (15, 40, 400)
TABLES = 200
FOUND, FALSE_ALARMS, MADE_WORSE = 0.8, 0.05, 0.05

# These fixes change which rows are judged, or how, so the errors before and after cannot be compared.
CHANGE_THE_QUESTION = ("time_series", "grouped_rows", "lost_rows")
MAX_PRESSES = 8


@dataclass
class Tally:
    tables: int = 0
    green: int = 0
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
            review = review_model(problem)
            tally.green += review.is_sound
            for finding in (*review.findings, *review.remarks):
                tally.said[finding.kind] += 1
                if finding.fix and finding.kind not in CHANGE_THE_QUESTION:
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


def after_the_buttons(start: Problem) -> float:
    """Presses the coach's first button until there is none. Returns the last test RMSE over the first."""
    problem, test = start, start.test.table_rows() if start.test else None
    for _ in range(MAX_PRESSES):
        findings = review_model(problem).findings
        if not (findings and (fix := findings[0].fix)):
            break
        # The same rows stay held out, whichever rows the fix sets aside or keeps together.
        table = exclude_rows(problem.table, fix.exclude, True)
        table = replace(table, test_rows=frozenset(test.tolist() if test is not None else ()))
        problem = prepare(table, replace(fix.spec, test_size=0))
    return on_test_rows(problem)["RMSE"] / on_test_rows(start)["RMSE"]


def on_published_tables() -> Iterator[Row]:
    if not (cases := {mode: list(published(mode)) for mode in MODES})["linear"]:
        return
    for which in ("one_feature", "all_features"):
        ratios = [after_the_buttons(prepare(case.table, getattr(case, which))) for case in cases["linear"]]
        work, size = "test RMSE after the coach's buttons, over that before", which.replace("_", " ")
        ours = f"{np.exp(np.mean(np.log(ratios))):.3f}, at worst {max(ratios):.3f}"
        yield Row(work, f"{len(ratios)} tables, {size}", ours, "", None, "1.05 at worst", max(ratios) <= 1.05)
    every = [case for own in cases.values() for case in own]
    alarms = [
        dependence(prepare(case.table, spec))
        for case in every
        for spec in (case.one_feature, case.all_features)
    ]
    yield _rate("rows called dependent", "published tables", sum(map(bool, alarms)), len(alarms), most=0.05)
    reviews = [review_model(prepare(*series)) for series in published_series()]
    named = sum(any(finding.kind == "time_series" for finding in review.findings) for review in reviews)
    for work, count in (("named", named), ("green", sum(review.is_sound for review in reviews))):
        yield Row(f"published time series that are {work}", f"{len(reviews)} tables", str(count))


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
    for rows, tally in faulty["time_series"].items():
        yield _rate("random walks that are green", f"{rows} rows", tally.green, tally.tables, most=0.05)
    yield from on_published_tables()
    took = best_time(partial(review_model, prepare(load_sample("king-county"), Spec(target="price"))))
    yield alone("verdict on the model", "King County", took, 1)
    for model, classes in MODELS.items():
        for data in (
            made_up(500, 10, classes, is_skewed=True),
            made_up(100_000 if quick else 1_000_000, 10, classes),
        ):
            took = best_time(partial(_prepare, data, review=True)) - best_time(
                partial(_prepare, data, review=False)
            )
            yield alone(f"verdict on the model, {model}", data.size, took, 1)


def _prepare(data: Data, review: bool) -> None:
    problem = prepare(data.table(), data.spec)
    if review:
        review_model(problem)


def _rate(work: str, size: str, count: int, out_of: int, least: float = 0, most: float = 1) -> Row:
    share = count / out_of
    target = f"{least:.0%} or more" if least else f"{most:.0%} or less"
    return Row(work, size, f"{share:.1%} of {out_of}", target=target, met=least <= share <= most)
