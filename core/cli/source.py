"""Opens SOURCE and applies the options, to give a finished run."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from time import perf_counter

from core.analysis.coach.review import review_model
from core.analysis.coach.verdicts import Diagnosis, Fix, Review
from core.analysis.curves import after_choosing
from core.analysis.folds import make_folds
from core.analysis.held_out import HeldOut, held_out
from core.analysis.improve import Rung, improve, wait_sentence
from core.analysis.warnings import run_warnings
from core.cli import console
from core.cli.arguments import PROGRAM
from core.cli.choices import (
    changes_model,
    given,
    options_between,
    read_options,
    refuse_impossible,
    to_tune,
    with_options,
)
from core.cli.parser import Options
from core.data.read.reader import read_table
from core.document.changes import with_settings
from core.document.project import Project, TabState
from core.document.runs import diagnosis_so_far, is_trained, run_so_far
from core.errors import UserError
from core.files.project import is_project, load_project
from core.formatting import exact
from core.lessons.library import SUFFIX as LESSON_SUFFIX
from core.model.settings import Intervals, Mode, Spec, loss_is_not_for_classes, spec_for
from core.table import ReadOptions
from core.training.descend import fit
from core.training.problem import prepare
from core.training.run import Run
from core.words import tr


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
    # The settings that cross-validation chose.
    tuned: list[str]
    # These are the models that --improve went through, and are none without it.
    ladder: tuple[Rung, ...] = ()

    @cached_property
    def review(self) -> Review:
        problem = self.run.problem
        return review_model(
            problem, after_choosing(problem, self.tuned) if self.tuned and not self.ladder else None
        )

    def options_to(self, rung: Rung) -> list[str]:
        return options_between(self.ladder[0].unseen.problem.spec, rung.unseen.problem.spec)

    def options_for(self, fix: Fix) -> list[str]:
        """Returns the words that apply the coach's fix when they are added to the command."""
        start = self.ladder[0].unseen.problem.spec if self.ladder else self.run.problem.spec
        words = ["--no-improve"] if self.ladder else []
        words += options_between(start, fix.spec, self.tuned) + options_between(self.state.method, fix.method)
        if fix.exclude:
            words += ["--exclude", ",".join(str(row + 1) for row in sorted(fix.exclude))]
        return words if fix.threshold is None else [*words, "--threshold", exact(fix.threshold)]

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnosis_so_far(self.state, self.run, self.review)

    @cached_property
    def cross_validation(self) -> HeldOut | None:
        """This is in the folds that were asked for, however long they take. It is None if none were."""
        problem, usual = self.run.problem, self.review.unseen
        if problem.spec.folds is None:
            return None
        folds = make_folds(problem)
        is_done = usual and not self.tuned and usual.folds.held_out == usual.folds.count == folds.count
        return (usual if usual and is_done else held_out(problem, folds)).whole()

    @property
    def unseen(self) -> HeldOut | None:
        return self.review.unseen if self.tuned else self.cross_validation or self.review.unseen

    @property
    def warnings(self) -> list[str]:
        return [*self.notes, *map(str, run_warnings(self.run))]


def is_table(path: Path | None) -> bool:
    return path is not None and not is_project(path)


def chosen_tab(project: Project, tab: Mode | None) -> TabState:
    if tab is not None and tab not in project.tabs:
        raise UserError(
            tr("The project has no {mode} tab.", mode=tab),
            tr("Leave out --tab to use the project's other tab."),
        )
    trained = (mode for mode in (project.current, *project.tabs) if is_trained(project.tabs[mode]))
    return project.tabs[tab or next(trained, project.current)]


def fit_source(path: Path | None, options: Options) -> Fitted:
    """Opens a table, a project or (if `path` is None) a sample, and fits it unless its saved run will do."""
    refuse_impossible(options)  # before a long read
    started = perf_counter()
    state, project = _open(path, options)
    opened = perf_counter()
    intervals = replace(state.intervals, **given(Intervals, options))
    state = replace(state, threshold=options.get("threshold", state.threshold), intervals=intervals)
    notes, ladder = [], tuple[Rung, ...]()
    if changes_model(options) or not is_trained(state):
        if project and not changes_model(options):
            notes.append(tr("The project had not been trained, so it was trained now with its own settings."))
        state = with_options(state, options)
        if options.get("improve"):
            ladder = _improve(state)
            state = with_settings(state, ladder[-1].unseen.problem.spec, state.method)
        run = fit(state.table, state.spec, state.method)
        if "loss" in options and run.problem.target.classes:
            raise loss_is_not_for_classes(options["loss"])
        spec = replace(run.problem.spec, keep_redundant=False)
        state = replace(state, spec=spec, run=run, position=None, due=None)
    run = run_so_far(state)
    return Fitted(
        state, run, project, opened - started, perf_counter() - opened, tuple(notes), to_tune(options), ladder
    )


def _improve(state: TabState) -> tuple[Rung, ...]:
    problem = prepare(state.table, spec_for(state.spec, state.method))
    if wait := wait_sentence(problem):
        console.write_error(wait)
    return deque(improve(problem), maxlen=1)[0]


def _open(path: Path | None, options: Options) -> tuple[TabState, Project | None]:
    is_about_another_file = options.keys() & {"input", "test_file"} and "kinds" not in options
    if not is_table(path) and given(ReadOptions, options) and not is_about_another_file:
        raise UserError(
            tr("Options for reading a table do not apply to a sample or a project."),
            tr("Leave those options out."),
        )
    if path is not None and is_project(path):
        project = load_project(path)
        suited = options.get("mode") if options.get("mode") in project.tabs else None
        return chosen_tab(project, options.get("tab", suited)), project
    if "tab" in options:
        raise UserError(
            tr("Only a project has a linear tab and a logistic tab."),
            tr("Use --mode to choose linear or logistic."),
        )
    if path is None:
        return _sample(options["sample"]), None
    if path.suffix.lower() == LESSON_SUFFIX:
        raise UserError(
            tr("{file} is a lesson, not a table.", file=path.name),
            tr("Open it in the window, with {command}.", command=f"{PROGRAM} {path.name}"),
        )
    table = read_table(path, read_options(options))
    for name, _ in options.get("kinds", ()):
        table.column(name)  # the reader passes over a name that is not there
    return TabState(table, Spec()), None


def _sample(name: str) -> TabState:
    from core.data.samples import SAMPLES, load_sample

    table = load_sample(name)
    return TabState(table, Spec(target=SAMPLES[name].target, drop=SAMPLES[name].drop))
