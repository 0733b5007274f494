"""The slow half of a change: the run that a tab's table and settings give."""

from contextlib import suppress
from dataclasses import replace

from core.document.changes import restarted
from core.document.project import Project
from core.document.tab_state import TabState
from core.errors import UserError
from core.model.settings import spec_for
from core.training.descend import descend
from core.training.problem import Problem, prepare
from core.training.run import start_run


def built(state: TabState, problem: Problem | None = None) -> TabState:
    """With its run, or a UserError that says why there is none. `problem` saves preparing it again."""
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
    """Trained from the start to the end."""
    problem = problem or (state.run.problem if state.run else None)
    return built(replace(restarted(state), due="refit"), problem)


def caught_up(project: Project) -> Project:
    """With the fits that an edit has left due, as in the tab behind."""
    tabs = dict(project.tabs)
    for mode, state in tabs.items():
        with suppress(UserError):
            tabs[mode] = built(state) if state.due else state
    return replace(project, tabs=tabs)
