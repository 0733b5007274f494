"""Prepares what a tab needs once for each table and spec, on the worker, so that frames stay cheap."""

from dataclasses import dataclass, replace

from core.analysis.outside_data import is_outside
from core.analysis.prediction_fields import fields
from core.analysis.rate_guide import RateGuide, rate_guide
from core.analysis.scores import Scores, score_rows
from core.analysis.warnings import problem_warnings
from core.document.project import TabState
from core.document.runs import built
from core.model.model import Model
from core.model.rows import Rows
from core.training.problem import Problem
from core.training.run import Run
from core.views.points import ShownRows, choose_shown_rows
from core.words import Message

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
    warnings: list[Message]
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


@dataclass(frozen=True)
class Ready:
    """This holds all that a tab needs to show a run."""

    prepared: Prepared
    run: Run
    guide: RateGuide
    # The run was built for this state.
    state: TabState

    def put_in(self, state: TabState) -> TabState:
        """Puts the run into the state that it was built for, whose looks may have changed meanwhile."""
        return replace(state, method=self.state.method, run=self.run, position=self.state.position, due=None)


def get_ready(state: TabState, had: Prepared | None = None) -> Ready:
    """Builds the state's run. `had` is reused if given, and must be for the same table and spec."""
    state = built(state, had.problem if had else None)
    run = state.run
    assert run is not None
    taking_over_at = run.steps[run.index_at(run.plan.first_step)]
    return Ready(
        had or _prepared(run.problem), run, rate_guide(run.problem, run.plan, taking_over_at.theta), state
    )


def _prepared(problem: Problem) -> Prepared:
    # These two are remembered with the problem, and are slow enough the first time to be felt in a frame.
    fields(problem)
    is_outside(problem, problem.train.inputs(slice(1)))
    limit = min(LIVE_ROWS, max(500, LIVE_CELLS // problem.parameter_count))
    live_test = None if problem.test is None else _sampled(problem.test, limit)
    shown = choose_shown_rows(problem)
    return Prepared(
        problem, shown, list(problem_warnings(problem)), _sampled(problem.train, limit), live_test
    )


def _sampled(rows: Rows, limit: int) -> Rows:
    """Returns the rows, or a sample of them that is gathered once and not at every frame."""
    return rows if len(rows) <= limit else replace(rows.sample(limit), keep=True)
