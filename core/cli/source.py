"""From SOURCE and the options to a finished run."""

import csv
from dataclasses import dataclass, fields, replace
from pathlib import Path
from time import perf_counter

from core.analysis.coach.diagnosis import Diagnosis
from core.analysis.warnings import run_warnings
from core.cli.parser import Options
from core.data.read.reader import read_table
from core.document.moment import diagnosis_so_far, is_trained, run_so_far
from core.document.tab_state import TabState
from core.engine.descent import fit
from core.engine.run import Run
from core.engine.settings import Method, Mode, Spec
from core.errors import UserError
from core.files.project import Project, is_project, load_project
from core.table import ReadOptions, Table


@dataclass(frozen=True)
class Fitted:
    state: TabState
    # The state's run, ended at its current step.
    run: Run
    # The project that it came from, if it did.
    project: Project | None
    read_seconds: float
    fit_seconds: float
    notes: tuple[str, ...]

    @property
    def diagnosis(self) -> Diagnosis:
        return diagnosis_so_far(self.state, self.run)

    @property
    def warnings(self) -> list[str]:
        return [*self.notes, *run_warnings(self.run)]


def _given(settings: type, options: Options) -> Options:
    return {field.name: options[field.name] for field in fields(settings) if field.name in options}


def read_options(options: Options) -> ReadOptions:
    return replace(ReadOptions(**_given(ReadOptions, options)), kinds=dict(options.get("kinds", ())))


def is_table(path: Path | None) -> bool:
    return path is not None and not is_project(path)


def chosen_tab(project: Project, tab: Mode | None) -> TabState:
    if tab is not None and tab not in project.tabs:
        raise UserError(
            f"The project has no {tab} tab.", f"Leave out --tab to use its {project.current} one."
        )
    trained = (mode for mode in (project.current, *project.tabs) if is_trained(project.tabs[mode]))
    return project.tabs[tab or next(trained, project.current)]


def fit_source(path: Path | None, options: Options) -> Fitted:
    """`path` is None for a sample."""
    # Settings that no table could make right are refused before a long read.
    Method(**_given(Method, options))
    Spec(**_given(Spec, options))
    if not 0 < options.get("threshold", 0.5) < 1:
        raise UserError(f"The threshold cannot be {options['threshold']:g}.", "Use a chance between 0 and 1.")

    started = perf_counter()
    state, project = _open(path, options)
    opened = perf_counter()
    state = replace(state, threshold=options.get("threshold", state.threshold))
    notes = []
    is_changed = _given(Spec, options) or _given(Method, options)
    if is_changed or not is_trained(state):
        if project and not is_changed:
            notes.append("The project had not been trained, so it was trained now with its own settings.")
        spec = _changed_spec(state, options)
        # A start chosen by hand means nothing on another cost.
        start = state.method.start if spec == state.spec and "init" not in options else None
        method = replace(state.method, start=start, **_given(Method, options))
        run = fit(state.table, spec, method)
        state = TabState(state.table, run.problem.spec, method, run, threshold=state.threshold)
    run = run_so_far(state)
    return Fitted(state, run, project, opened - started, perf_counter() - opened, tuple(notes))


def _open(path: Path | None, options: Options) -> tuple[TabState, Project | None]:
    is_about_input = "input" in options and "kinds" not in options
    if not is_table(path) and _given(ReadOptions, options) and not is_about_input:
        raise UserError(
            "A sample or a project has been read already.", "Leave out the options for reading a table."
        )
    if path is not None and is_project(path):
        project = load_project(path)
        suited = options.get("mode") if options.get("mode") in project.tabs else None
        return chosen_tab(project, options.get("tab", suited)), project
    if "tab" in options:
        raise UserError("Only a project has tabs.", "Use --mode to choose linear or logistic.")
    if path is None:
        return _sample(options["sample"]), None
    table = read_table(path, read_options(options))
    for name, _ in options.get("kinds", ()):
        table.column(name)  # the reader passes over a name that is not there
    return TabState(table, Spec()), None


def _sample(name: str) -> TabState:
    from core.data.samples import SAMPLES, load_sample

    table = load_sample(name)
    return TabState(table, Spec(target=SAMPLES[name].target, drop=SAMPLES[name].drop))


def _changed_spec(state: TabState, options: Options) -> Spec:
    """The options laid over the spec, less whatever they make meaningless."""
    table, spec, changes = state.table, state.spec, _given(Spec, options)
    for name in changes.keys() & {"features", "drop", "log_features"}:
        changes[name] = tuple(column for text in changes[name] for column in _columns(table, text))
    is_new_target = "target" in changes and table.column(changes["target"]).name != spec.target
    if is_new_target or changes.keys() & {"above", "positive"} or changes.get("mode", spec.mode) != spec.mode:
        spec = replace(spec, mode=None, positive=None, above=None, log_target=False)
    if is_new_target:
        spec = replace(spec, features=None, log_features=())
    if "features" in changes:
        spec = replace(spec, drop=())
    changes["drop"] = (*spec.drop, *changes.get("drop", ()))
    kept = set(changes.get("features", table.names)) - set(changes["drop"])
    changes.setdefault("log_features", tuple(name for name in spec.log_features if name in kept))
    return replace(spec, **changes)


def _columns(table: Table, text: str) -> list[str]:
    """A name may hold a comma: give it alone, or in double quotes."""
    names = [text] if table.find(text) else next(csv.reader([" ".join(text.split())], skipinitialspace=True))
    return [table.column(name).name for name in names if name.strip()]
