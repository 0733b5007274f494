"""These changes can reach both tabs, since the two may show the same table."""

from dataclasses import replace

from core.analysis.first_choices import first_spec
from core.document.changes import restarted, with_run, with_table, with_target, without_kept
from core.document.project import Origin, Project, TabState, ViewState, other_mode
from core.document.unsaved import is_same_table
from core.model.defaults import default_mode
from core.model.settings import Mode
from core.table import Table
from core.training.run import Run


def edited(project: Project, mode: Mode, table: Table) -> Project:
    tabs = project.shown.tabs
    old = tabs[mode].table
    return project.showing(
        {own: with_table(state, table) for own, state in tabs.items() if state.table is old}
    )


def shared(project: Project, mode: Mode) -> Project:
    """Puts this tab's table in the other tab too."""
    here, there = project.shown.tabs[mode], project.shown.tabs[other_mode(mode)]
    if there.table is here.table:
        return project
    spec = first_spec(here.table, there.mode)
    return project.showing(
        {there.mode: TabState(here.table, spec, kept=there.kept_by_hand, origin=here.origin)}
    )


def targeted(project: Project, mode: Mode, target: str) -> Project:
    """Makes this column the target, in the tab that suits it."""
    here, there = project.shown.tabs[mode], project.shown.tabs[other_mode(mode)]
    if not _belongs_there(here, there, target):
        return project.showing({mode: with_target(here, target)})
    there = with_target(shared(project, mode).shown.tabs[there.mode], target)
    looks = replace(there.looks, stage=here.looks.stage)
    return project.showing({there.mode: replace(there, looks=looks, is_customised=True)}, there.mode)


def _belongs_there(here: TabState, there: TabState, target: str) -> bool:
    column = here.table.column(target)
    if column.kind == "date" or default_mode(column) == here.mode:
        return False
    if column.kind == "category":
        return True
    if here.mode == "logistic":
        # Any number makes two classes, above and below. Only the answer to the opening question moves.
        return here.looks.stage == "data" and not here.is_customised
    # Whoever comes back from the logistic tab to choose 0 and 1 here does want a straight line through them.
    return not (there.table is here.table and there.is_customised and there.spec.target == target)


def is_edited_since(state: TabState, run: Run) -> bool:
    """Says whether the tab holds a changed version of the table that this run was trained on."""
    table = run.problem.table
    return table.name == state.table.name and not is_same_table(table, state.table)


def with_kept_settings(state: TabState, run: Run) -> TabState:
    """Gives the tab a kept run's settings, as if the table had been edited after that run."""
    then = with_run(replace(state, table=run.problem.table), run)
    now = with_table(then, state.table)
    return replace(now, typed=state.typed, looks=state.looks, selected=state.selected, is_customised=True)


def with_kept_model(project: Project, mode: Mode, run: Run) -> Project:
    """Goes back to a kept run, with its settings and its table as they were."""
    state, table = project.shown.tabs[mode], run.problem.table
    if table.name != state.table.name:
        state = restarted(without_kept(state, state.raced))
        state = replace(
            state, table=table, origin=Origin(), typed={}, selected=(), looks=ViewState(state.looks.stage)
        )
    elif table is not state.table:
        project = edited(project, mode, table)
        state = project.shown.tabs[mode]
    return project.showing({mode: replace(with_run(state, run), is_customised=True)})
