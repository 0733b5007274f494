"""Makes the project that a table starts, and decides how much of the earlier work stays."""

from dataclasses import replace

from core.analysis.first_choices import first_spec
from core.data.editing import empty_table
from core.data.samples import SAMPLES, Sample
from core.document.changes import with_table
from core.document.coursework import left
from core.document.project import Origin, Project, Source, TabState, ViewState, other_mode
from core.document.unsaved import Disk, has_own_choices, is_on_disk, is_same_table
from core.model.defaults import default_mode, default_target, target_is_settled
from core.model.settings import MODES, Mode, Spec
from core.table import Table

FIRST_SAMPLES: dict[Mode, str] = {"linear": "houses", "logistic": "study-hours"}


def sample_spec(sample: Sample) -> Spec:
    return Spec(target=sample.target, features=sample.features, drop=sample.drop, mode=sample.mode)


def built_in(state: TabState) -> TabState:
    """Marks a state as one that the app can make again, so that none of it counts as the user's work."""
    return replace(state, raced=state.kept, origin=Origin(None, state.table, is_built_in=True))


def sample_state(name: str) -> TabState:
    sample = SAMPLES[name].localised()
    return built_in(TabState(sample.table(), sample_spec(sample)))


def beside_a_sample(state: TabState) -> Project:
    """Returns a project with this state in its own tab, and the first sample in the other."""
    tabs = {mode: state if mode == state.mode else sample_state(FIRST_SAMPLES[mode]) for mode in MODES}
    return Project(tabs, state.mode)


def sample_project(name: str = FIRST_SAMPLES["linear"]) -> Project:
    return beside_a_sample(sample_state(name))


def is_first_screen(project: Project) -> bool:
    """Says whether the project holds only the samples that a new window opens with, as they come."""
    return not (project.lesson or project.is_personal) and all(
        not (state.is_customised or state.kept)
        and is_same_table(state.table, sample_state(FIRST_SAMPLES[mode]).table)
        for mode, state in project.tabs.items()
    )


def empty_project(current: Mode) -> Project:
    table = empty_table()
    origin, (feature, target) = Origin(None, table, is_built_in=True), table.names
    specs = {mode: Spec(target=target, features=(feature,), mode=mode) for mode in MODES}
    return Project({mode: TabState(table, spec, origin=origin) for mode, spec in specs.items()}, current)


def table_project(table: Table, source: Source) -> Project:
    """Opens a table in both tabs, with the one that suits its target in front.

    If the target is only a guess, it opens at the Data stage.
    """
    target = default_target(table)
    current = default_mode(target)
    origin = Origin(source, None if isinstance(source, str) else table)
    looks = ViewState("train" if target_is_settled(table) else "data")
    front = TabState(table, first_spec(table, current, target.name), looks=looks, origin=origin)
    return with_both_tabs(Project({current: front}, current))


def with_both_tabs(project: Project) -> Project:
    """Adds the other tab if it is missing, since the command line saves only the tab that it fitted."""
    front, other = project.tabs[project.current], other_mode(project.current)
    behind = project.tabs.get(other) or TabState(
        front.table, first_spec(front.table, other), origin=front.origin
    )
    tabs = {mode: behind if mode == other else front for mode in MODES}
    return replace(
        project,
        tabs={mode: replace(state, spec=replace(state.spec, mode=mode)) for mode, state in tabs.items()},
        lesson=project.lesson and with_both_tabs(project.lesson),
    )


def joined(old: Project, new: Project, disk: Disk) -> Project:
    """Gives the old project the new one's table. The other tab stays if it holds the user's own work."""
    mode, other = new.current, other_mode(new.current)
    behind = old.tabs[other]
    has_own_table = behind.table is not old.tabs[mode].table and not is_on_disk(behind, disk)
    stays = has_own_choices(behind) or has_own_table or new.tabs[other].table is not new.tabs[mode].table
    tabs = {**new.tabs, other: behind} if stays else new.tabs
    return replace(out_of_lesson(old), tabs=tabs, current=mode)


def read_again(project: Project, new: Project) -> Project:
    """Swaps in the front tab's file as it was read in another way, and keeps the user's own settings."""
    shown = project.shown
    tabs = {}
    for mode, state in shown.tabs.items():
        if state.table is shown.tabs[shown.current].table:
            fresh = new.tabs[mode]
            carried = replace(with_table(state, fresh.table), origin=fresh.origin)
            tabs[mode] = carried if has_own_choices(state) else fresh
    may_move = new.current in tabs and not shown.tabs[shown.current].is_customised
    return project.showing(tabs, new.current if may_move else None)


def in_lesson(project: Project, state: TabState) -> Project:
    """Shows a lesson's state. The other tab shows a sample, as the student's own table would invite edits."""
    state = built_in(state)
    if project.lesson:
        return project.showing({state.mode: state}, state.mode)
    return replace(project, lesson=beside_a_sample(state))


def out_of_lesson(project: Project) -> Project:
    return replace(project, lesson=None, coursework=left(project.coursework))
