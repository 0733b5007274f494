"""What a tab works out once for each table and spec, on the worker, so that frames stay cheap."""

from dataclasses import dataclass, replace

from core.analysis.coach.suggestions import is_poor, remedy_for_poor_fit
from core.analysis.scores import Scores, score_rows
from core.analysis.warnings import problem_warnings
from core.engine.model import Model
from core.engine.problem import Problem
from core.engine.rows import Rows
from core.views.shown_rows import ShownRows, choose_shown_rows

# While the model moves, scores come from at most this many cells and rows. At rest they come from all.
LIVE_CELLS, LIVE_ROWS = 60_000, 5_000


@dataclass(frozen=True)
class Judgement:
    train: Scores
    test: Scores | None
    is_estimate: bool


@dataclass(frozen=True, eq=False)
class Prepared:
    problem: Problem
    shown: ShownRows
    warnings: list[str]
    live_train: Rows
    live_test: Rows | None

    def judge(self, model: Model, threshold: float, every_row: bool = False) -> Judgement:
        problem = self.problem
        train, test = (problem.train, problem.test) if every_row else (self.live_train, self.live_test)
        return Judgement(
            score_rows(model, train, threshold),
            None if test is None else score_rows(model, test, threshold),
            is_estimate=train is not problem.train or test is not problem.test,
        )


def warmed_up(problem: Problem) -> Problem:
    """Works out what is remembered with a problem, and slow enough to be felt in a frame."""
    _ = problem.extents
    if is_poor(problem):
        remedy_for_poor_fit(problem)
    return problem


def get_ready(problem: Problem) -> Prepared:
    warmed_up(problem)
    most = min(LIVE_ROWS, max(500, LIVE_CELLS // problem.objective.size))
    live_test = None if problem.test is None else _at_hand(problem.test, most)
    shown = choose_shown_rows(problem)
    return Prepared(problem, shown, problem_warnings(problem), _at_hand(problem.train, most), live_test)


def _at_hand(rows: Rows, most: int) -> Rows:
    """A sample is gathered once, not at every frame."""
    return rows if len(rows) <= most else replace(rows.sample(most), keep=True)
