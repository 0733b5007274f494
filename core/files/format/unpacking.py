"""Reads a project from its file. Nothing in the file is trusted, and nothing in it is run."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from core.data import limits, messages  # noqa: F401 (for the words of saved messages)
from core.data.assess import with_roles
from core.document.hand_in import HandIn, hand_in
from core.document.project import Origin, Project, TabState
from core.document.runs import caught_up
from core.errors import UserError
from core.files.format import schema, version_1
from core.files.format.archive import PART_MISSING, Archive, Damaged, open_archive, require
from core.files.format.sealing import unsealed
from core.lecture.optimizers import RULES
from core.model.model import Scaler, learn_scaler
from core.model.settings import OPTIMIZER_LABELS, Mode
from core.progress import checkpoint
from core.solvers.twin import Step
from core.table import Column, Floats, Table
from core.training.problem import Problem, prepare
from core.training.run import Run
from core.words import VERBATIM, Message, later, tr

Item = TypeVar("Item")
Part = TypeVar("Part", bound=schema.Cover)

_BAD_TABLE = later("One of its tables is incomplete.")
_BAD_MODEL = later("One of its models does not match its data.")
_BAD_RUN = later("One of its runs is not valid.")
# Migrating or converting a record of the wrong shape can raise these.
_MISSHAPEN = (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def unpack(path: Path) -> Project:
    with open_archive(path) as archive:
        return _project(archive)


def unpack_hand_in(path: Path) -> HandIn:
    with open_archive(path) as archive:
        cover = marking_cover(archive)
        if cover.version == 1 or any(tab.due == "refit" for tab in cover.tabs.values()):
            return hand_in(caught_up(_project(archive)))
        return HandIn(unsealed(cover.coursework, cover.sealed), cover.notes, cover.current, cover.models)


def marking_cover(archive: Archive) -> schema.MarkingCover:
    """Skips the rest of a sound manifest of this version, which is several times as quick as reading it."""
    with suppress(*_MISSHAPEN, RecursionError):
        cover = msgspec.json.decode(archive.manifest(), type=schema.MarkingCover)
        if (cover.format, cover.version) == (schema.FORMAT, schema.VERSION):
            return cover
    return _read_manifest(archive, schema.MarkingCover)


def _project(archive: Archive) -> Project:
    manifest = _read_manifest(archive, schema.Manifest)
    try:
        with np.errstate(all="ignore"):  # numbers that overflow on the way are refused
            return _Unpacker(archive, manifest).project()
    except UserError as error:
        raise Damaged(error.headline) from None
    except np.linalg.LinAlgError:
        raise Damaged(tr(_BAD_MODEL)) from None


def _at(items: Sequence[Item], place: int) -> Item:
    require(place < len(items), PART_MISSING)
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
        return Project(tabs, saved.current, saved.notes, unsealed(saved.coursework, saved.sealed), lesson)

    def _tabs(self, saved: Mapping[Mode, schema.Tab], current: Mode) -> dict[Mode, TabState]:
        require(current in saved, PART_MISSING)
        return {mode: self._tab(tab) for mode, tab in saved.items()}

    def _tab(self, saved: schema.Tab) -> TabState:
        table = _at(self._tables, saved.table)
        run = None if saved.run is None else _at(self._runs, saved.run)
        require(run is None or run.problem.table is table, _BAD_MODEL)
        require(max(saved.selected, default=-1) < table.rows, _BAD_TABLE)
        return TabState(
            table,
            run=run,
            kept=tuple(_at(self._runs, place) for place in saved.kept),
            raced=tuple(_at(self._runs, place) for place in saved.raced),
            typed=saved.typed,
            origin=self._origin(table, saved.is_built_in),
            **{name: getattr(saved, name) for name in schema.PLAIN_TAB_FIELDS},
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
        steps = _read_steps(self._archive.array(saved.steps), saved.step_count, problem)
        run = Run(problem, saved.plans, steps, saved.status)
        _check_plans(run)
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


def _read_manifest(archive: Archive, part: type[Part]) -> Part:
    """Reads project.json, of any version, into today's records."""

    def array(_: type, name: Any) -> np.ndarray:
        return archive.array(name)

    text = archive.manifest()
    try:
        saved = json.loads(text, object_hook=_revived, parse_float=_finite, parse_constant=_finite)
        stamp = msgspec.convert(saved, schema.Stamp)
        require(stamp.format == schema.FORMAT, later("The file was made by another program."))
        if stamp.version > schema.VERSION:
            raise UserError(
                tr("{name} was saved by a newer Descent Lab.", name=archive.name),
                tr("Update Descent Lab to open it."),
            )
        try:
            saved = version_1.migrated(saved) if stamp.version == 1 else saved
            return msgspec.convert(saved, part, dec_hook=array, str_keys=True)
        except UserError as error:  # from a setting that is out of its range
            raise Damaged(error.headline) from None
    except (*_MISSHAPEN, RecursionError) as error:
        raise Damaged(tr("A part of it cannot be read ({detail}).", detail=str(error)[:200])) from None


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _revived(record: dict[str, Any]) -> object:
    """Turns a record that has the shape of a Message into one. A message's values have no declared types."""
    if record.keys() != {"id", "values"} or not isinstance(record["values"], dict):
        return record
    values = {name: _with_tuples(value) for name, value in record["values"].items()}
    message = Message(record["id"], values)
    try:
        str(message)
    except _MISSHAPEN:  # a sentence that this release lacks is no reason to lose the work
        return VERBATIM(**values | {"text": " ".join(map(str, (message.id, *values.values())))})
    return message


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _read_steps(values: Floats, count: int, problem: Problem) -> list[Step]:
    size = problem.parameter_count
    vector_counts = range(2, 3 + max(len(rule.remembers) for rule in RULES.values()))
    row_lengths = [schema.STEP_FIELDS + vectors * size for vectors in vector_counts]
    require(len(values) / count in row_lengths, _BAD_RUN)
    rows = values.reshape(count, -1)
    fields = rows[:, : schema.STEP_FIELDS]
    numbers, costs, _, memories = fields.T
    vectors = rows[:, schema.STEP_FIELDS :].reshape(count, -1, size)
    require(np.isfinite(rows[:, :2]).all() and np.isfinite(vectors[:, :2]).all(), _BAD_RUN)
    require((costs >= 0).all() and np.isin(memories, range(vectors.shape[1] - 1)).all(), _BAD_RUN)
    is_counted = numbers[0] == 0 and numbers[-1] < 2**53 and (numbers == np.floor(numbers)).all()
    require(is_counted and (np.diff(numbers) > 0).all(), _BAD_RUN)
    steps = []
    for (number, cost, test_cost, kept), own in zip(fields.tolist(), vectors, strict=True):
        checkpoint()
        theta, gradient, *memory = own
        test_cost = None if problem.test is None else test_cost
        steps.append(Step(int(number), theta, cost, gradient, tuple(memory[: int(kept)]), test_cost))
    return steps


def _check_plans(run: Run) -> None:
    firsts = [plan.first_step for plan in run.plans]
    require(firsts[0] == 0 and firsts == sorted(firsts) and firsts[-1] <= run.last.number, _BAD_RUN)
    for plan in run.plans:
        require(plan.optimizer in OPTIMIZER_LABELS.keys() - {"auto"}, _BAD_RUN)
        require(plan.rate > 0 and 0 <= plan.momentum < 1 and 0 <= plan.limit <= 2**53, _BAD_RUN)
        require((plan.stable_below or 0) >= 0 and (plan.halves_after or 0) >= 0, _BAD_RUN)
        require(plan.rule.takes_batches == bool(plan.batch_size), _BAD_RUN)
        require(0 <= plan.batch_size <= len(run.problem.train), _BAD_RUN)
    for step in run.steps[1:]:
        require(len(step.memory) == len(run.plan_at(step.number - 1).rule.remembers), _BAD_RUN)
