"""A tab's run as it stands at the timeline's step."""

from core.analysis.coach.run_diagnosis import diagnose
from core.analysis.coach.verdicts import Diagnosis, Review
from core.document.tab_state import TabState
from core.errors import UserError
from core.training.run import Run
from core.words import tr


def snapshot(run: Run) -> Run:
    """A copy that holds still while another thread extends the run."""
    status = run.status  # read first: a run gets its last step before it gets its status
    return Run(run.problem, run.plans, list(run.steps), status)


def is_trained(state: TabState) -> bool:
    return state.run is not None and (len(state.run.steps) > 1 or state.run.status is not None)


def run_so_far(state: TabState) -> Run:
    """The run, ended at the current step."""
    if state.run is None:
        raise UserError(tr("There is no model yet."), tr("Choose a target and features, and train."))
    run = snapshot(state.run)
    if state.position is not None and state.position < run.last.number:
        run = run.branch(run.index_at(state.position))
    run.plans = tuple(plan for plan in run.plans if plan.first_step < run.last.number) or run.plans[:1]
    if run.status is None:
        run.status = "converged" if run.problem.is_at_optimum(run.last.theta) else "step_limit"
    return run


def diagnosis_so_far(state: TabState, run: Run, review: Review | None = None) -> Diagnosis:
    """What the coach says of `run_so_far(state)`. A run that is only paused there has reached no limit."""
    if run.status != "step_limit" or state.run is None:
        return diagnose(run, review=review, threshold=state.threshold)
    return diagnose(snapshot(state.run), len(run.steps) - 1, review, state.threshold)
