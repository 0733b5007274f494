"""A file into a project. Nothing in it is trusted, and nothing in it is run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from core.data import limits, messages  # noqa: F401 (for the words of saved messages)
from core.data.assess import with_roles
from core.document.building import caught_up
from core.document.hand_in import HandIn, hand_in
from core.document.project import Project
from core.document.tab_state import Origin, TabState
from core.errors import UserError
from core.files.format import schema
from core.files.format.archive import Archive, Damaged, open_archive, require
from core.files.format.manifest import read_manifest
from core.files.format.steps import check_plans, read_steps
from core.model.scaler import Scaler, learn_scaler
from core.model.settings import Mode
from core.progress import checkpoint
from core.table import Column, Table
from core.training.problem import Problem, prepare
from core.training.run import Run
from core.words import later, tr

Item = TypeVar("Item")

_BAD_TABLE = later("One of its tables is not whole.")
_BAD_MODEL = later("One of its models does not fit its data.")


def unpack(path: Path) -> Project:
    with open_archive(path) as archive:
        return _project(archive)


def unpack_hand_in(path: Path) -> HandIn:
    with open_archive(path) as archive:
        cover = read_manifest(archive, schema.MarkingCover)
        if cover.version == 1 or any(tab.due == "refit" for tab in cover.tabs.values()):
            return hand_in(caught_up(_project(archive)))
        return HandIn(cover.coursework, cover.notes, cover.current, cover.models)


def _project(archive: Archive) -> Project:
    manifest = read_manifest(archive, schema.Manifest)
    try:
        with np.errstate(all="ignore"):  # numbers that overflow on the way are refused
            return _Unpacker(archive, manifest).project()
    except UserError as error:
        raise Damaged(error.headline) from None
    except np.linalg.LinAlgError:
        raise Damaged(tr(_BAD_MODEL)) from None


def _at(items: Sequence[Item], place: int) -> Item:
    require(place < len(items), later("It refers to a part that it does not have."))
    return items[place]


class _Unpacker:
    def __init__(self, archive: Archive, manifest: schema.Manifest) -> None:
        self._archive, self._manifest = archive, manifest
        self._tables = [_checked(table) for table in manifest.tables]
        if manifest.version == 1:
            self._tables = [replace(table, columns=with_roles(table.columns)) for table in self._tables]
        self._origin = cache(
            lambda table, is_built_in: Origin(None, table if is_built_in else None, is_built_in)
        )
        self._problems = [self._problem(problem) for problem in manifest.problems]
        self._runs = [self._run(run) for run in manifest.runs]

    def project(self) -> Project:
        saved, lesson = self._manifest, None
        if saved.lesson:
            lesson = Project(self._tabs(saved.lesson.tabs, saved.lesson.current), saved.lesson.current)
        tabs = self._tabs(saved.tabs, saved.current)
        return Project(tabs, saved.current, saved.notes, saved.coursework, lesson)

    def _tabs(self, saved: Mapping[Mode, schema.Tab], current: Mode) -> dict[Mode, TabState]:
        require(current in saved, later("Its current tab is missing."))
        return {mode: self._tab(tab) for mode, tab in saved.items()}

    def _tab(self, saved: schema.Tab) -> TabState:
        table = _at(self._tables, saved.table)
        run = None if saved.run is None else _at(self._runs, saved.run)
        require(run is None or run.problem.table is table, _BAD_MODEL)
        require(max(saved.selected, default=-1) < table.rows, _BAD_TABLE)
        return TabState(
            table,
            saved.spec,
            saved.method,
            run,
            saved.position,
            tuple(_at(self._runs, place) for place in saved.kept),
            saved.threshold,
            saved.typed,
            tuple(_at(self._runs, place) for place in saved.raced),
            saved.due,
            saved.is_customised,
            saved.looks,
            saved.selected,
            self._origin(table, saved.is_built_in),
        )

    def _problem(self, saved: schema.Problem) -> Problem:
        require(len(saved.centre) == len(saved.scale) == len(saved.terms), _BAD_MODEL)
        scaler = Scaler(np.array(saved.centre), np.array(saved.scale))
        problem = prepare(_at(self._tables, saved.table), saved.spec, scaler)
        terms = tuple(term.name for term in problem.recipe.terms)
        require((terms, problem.target.classes) == (saved.terms, saved.classes), _BAD_MODEL)
        # Another machine may differ in the last digits, but no further.
        own = learn_scaler(problem.spec.scaling, problem.train, problem.factor)
        gaps = np.abs([scaler.centre - own.centre, scaler.scale - own.scale])
        require((gaps <= 0.01 * own.scale + 1e-12 * np.abs(own.centre)).all(), _BAD_MODEL)
        return problem

    def _run(self, saved: schema.Run) -> Run:
        problem = _at(self._problems, saved.problem)
        steps = read_steps(self._archive.array(saved.steps), saved.step_count, problem)
        run = Run(problem, saved.plans, steps, saved.status)
        check_plans(run)
        return run


def _checked(table: Table) -> Table:
    limits.check_shape(table.name, table.rows, len(table.columns))
    require(0 < len(set(table.names)) == len(table.columns), _BAD_TABLE)
    _check_rows(table.excluded | table.test_rows, table.rows)
    for column in table.columns:
        _check_column(column, table.rows)
    return table


def _check_rows(named: Collection[int], rows: int) -> None:
    require(not named or (min(named) >= 0 and max(named) < rows), _BAD_TABLE)


def _check_column(column: Column, rows: int) -> None:
    checkpoint()
    values = column.values
    require(len(values) == rows and not np.isinf(values).any(), _BAD_TABLE)
    _check_rows(column.strays, rows)
    _check_rows(column.written, rows)
    if column.kind == "category":
        unlabelled = (values < 0) | (values >= len(column.levels)) | (values > np.floor(values))
        require(not unlabelled.any(), _BAD_TABLE)
    else:
        require(not column.levels, _BAD_TABLE)
