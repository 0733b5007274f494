"""Works out a tab's run, which is the slow half of a change, and reads it at the timeline's step."""

from contextlib import suppress
from dataclasses import replace

from core.analysis.coach.run_diagnosis import diagnose
from core.analysis.coach.verdicts import Diagnosis, Review
from core.document.changes import restarted
from core.document.project import Project, TabState
from core.errors import UserError
from core.model.settings import spec_for
from core.training.descend import descend
from core.training.problem import Problem, prepare
from core.training.run import Run, start_run
from core.words import tr


def built(state: TabState, problem: Problem | None = None) -> TabState:
    """Gives the tab its run, or raises a UserError that says why not. `problem` saves preparing it again."""
    if state.run is not None:
        run = state.run.branch(state.index, state.method) if state.due == "takeover" else state.run
        return replace(state, run=run, due=None)
    method = state.method
    problem = problem or prepare(state.table, spec_for(state.spec, method))
    if method.start is not None and len(method.start) != problem.parameter_count:
        method = replace(method, start=None)  # an edit or a split has changed the labels
    run = start_run(problem, method)
    if state.due == "refit":
        descend(run)
    return replace(state, method=method, run=run, position=run.last.number, due=None)


def finished(state: TabState, problem: Problem | None = None) -> TabState:
    """Trains the tab's model from the start to the end."""
    problem = problem or (state.run.problem if state.run else None)
    return built(replace(restarted(state), due="refit"), problem)


def caught_up(project: Project) -> Project:
    """Carries out the fits that an edit has left due, as in the tab behind."""
    tabs = dict(project.tabs)
    for mode, state in tabs.items():
        with suppress(UserError):
            tabs[mode] = built(state) if state.due else state
    return replace(project, tabs=tabs)


def snapshot(run: Run) -> Run:
    """Returns a copy that does not change while another thread extends the run."""
    status = run.status  # read first: a run gets its last step before it gets its status
    return Run(run.problem, run.plans, list(run.steps), status)


def is_trained(state: TabState) -> bool:
    return state.run is not None and (len(state.run.steps) > 1 or state.run.status is not None)


def run_so_far(state: TabState) -> Run:
    """Returns a copy of the run that ends at the current step."""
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
    """Returns the coach's verdict on `run_so_far(state)`. A run that is only paused has reached no limit."""
    if run.status != "step_limit" or state.run is None:
        return diagnose(run, review=review, threshold=state.threshold)
    return diagnose(snapshot(state.run), len(run.steps) - 1, review, state.threshold)
