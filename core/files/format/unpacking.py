"""A file into a project. Nothing in it is trusted, and nothing in it is run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from core.data import limits
from core.data.values.textual import paced
from core.document.tab_state import LessonAnswer, TabState
from core.engine.design.scaling import Scaler, learn_scaler
from core.engine.plan import Plan
from core.engine.problem import Problem, prepare
from core.engine.run import Run
from core.engine.settings import Method, Spec
from core.engine.step import Step
from core.errors import UserError
from core.files.format import schema
from core.files.format.archive import Archive, Damaged, open_archive, require
from core.files.format.schema import copied
from core.files.project import Project
from core.progress import checkpoint
from core.table import Column, Floats, Reading, ReadOptions, Table

Item = TypeVar("Item")


def unpack(path: Path) -> Project:
    try:
        with open_archive(path) as archive:
            manifest = _manifest(archive, path)
            try:
                # Numbers that overflow on the way are refused below.
                with np.errstate(all="ignore"):
                    return _Unpacker(archive, manifest).project()
            except UserError as error:
                raise Damaged(error.headline.removesuffix(".")) from None
    except (Damaged, msgspec.DecodeError, UnicodeError, RecursionError, np.linalg.LinAlgError) as reason:
        raise UserError(f"{path.name} is damaged: {reason}.", "Open another copy of it.") from None
    except MemoryError:
        raise UserError(f"There is not enough memory to open {path.name}.") from None


def _manifest(archive: Archive, path: Path) -> schema.Manifest:
    text = archive.manifest()
    stamp = msgspec.json.decode(text, type=schema.Stamp)
    require(stamp.format == schema.FORMAT, "another program wrote it")
    if stamp.version > schema.VERSION:
        raise UserError(
            f"{path.name} was saved by a newer Descent Lab, in version {stamp.version} of the format.",
            "Update Descent Lab to open it.",
        )
    return msgspec.json.decode(text, type=schema.Manifest)


def _at(items: Sequence[Item], place: int) -> Item:
    require(place < len(items), "it refers to a part that it does not have")
    return items[place]


def _spec(saved: schema.Spec) -> Spec:
    return copied(saved, Spec, schema.Spec)


def _method(saved: schema.Method) -> Method:
    return copied(saved, Method, schema.Method)


class _Unpacker:
    def __init__(self, archive: Archive, manifest: schema.Manifest) -> None:
        self._manifest = manifest
        self._array = cache(archive.array)
        self._tables = [self._table(table) for table in manifest.tables]
        self._problems = [self._problem(problem) for problem in manifest.problems]
        self._runs = [self._run(run) for run in manifest.runs]

    def project(self) -> Project:
        saved = self._manifest
        require(saved.current in saved.tabs, "its current tab is missing")
        answers = tuple(copied(answer, LessonAnswer, schema.Answer) for answer in saved.answers)
        tabs = {mode: self._tab(tab) for mode, tab in saved.tabs.items()}
        return Project(tabs, saved.current, saved.notes, answers)

    def _tab(self, saved: schema.Tab) -> TabState:
        return copied(
            saved,
            TabState,
            schema.Tab,
            table=_at(self._tables, saved.table),
            spec=_spec(saved.spec),
            method=_method(saved.method),
            run=None if saved.run is None else _at(self._runs, saved.run),
            kept=tuple(_at(self._runs, place) for place in saved.kept),
        )

    def _table(self, saved: schema.Table) -> Table:
        rows = len(self._array(saved.columns[0].values)) if saved.columns else 0
        limits.check_shape(saved.name, rows, len(saved.columns))
        require(
            len({column.name for column in saved.columns}) == len(saved.columns), "two columns share a name"
        )
        require(max(saved.excluded, default=-1) < rows, "an excluded row is not in its table")
        used = copied(saved.reading.used, ReadOptions, schema.ReadOptions)
        return copied(
            saved,
            Table,
            schema.Table,
            columns=tuple(self._column(column, rows) for column in saved.columns),
            excluded=frozenset(saved.excluded),
            reading=copied(saved.reading, Reading, schema.Reading, used=used),
        )

    def _column(self, saved: schema.Column, rows: int) -> Column:
        values = self._array(saved.values)
        require(len(values) == rows, "its columns differ in length")
        require(max(saved.strays, default=-1) < rows, "a cell is outside its table")
        require(not np.isinf(values).any(), "a cell is infinite")
        if saved.kind == "category":
            checkpoint()
            wrong = (values < 0) | (values >= len(saved.levels)) | (values > np.floor(values))
            require(not wrong.any(), "a cell has no label")
        else:
            require(not saved.levels, "a column of numbers has labels")
        return copied(saved, Column, schema.Column, values=values)

    def _problem(self, saved: schema.Problem) -> Problem:
        require(
            len(saved.centre) == len(saved.scale) == len(saved.terms), "its scaling does not fit its model"
        )
        scaler = Scaler(np.array(saved.centre), np.array(saved.scale))
        problem = prepare(_at(self._tables, saved.table), _spec(saved.spec), scaler, self._search(saved))
        terms = tuple(term.name for term in problem.recipe.terms)
        require(
            (terms, problem.target.classes) == (saved.terms, saved.classes), "its model does not fit its data"
        )
        # Another machine may differ in the last digits, but no further.
        own = learn_scaler(problem.spec.scaling, problem.train, problem.factor)
        gaps = np.abs([scaler.centre - own.centre, scaler.scale - own.scale])
        require(
            (gaps <= 0.01 * own.scale + 1e-12 * np.abs(own.centre)).all(), "its scaling does not fit its data"
        )
        return replace(problem, warnings=saved.warnings)

    def _search(self, saved: schema.Problem) -> list[Step]:
        """The steps of a run that was itself the search for the optimum, as on a large logistic table."""
        size = (len(saved.terms) + 1) * (len(saved.classes) if len(saved.classes) > 2 else 1)
        for run in self._manifest.runs:
            is_search = run.status == "converged" and all(plan.retraces_search for plan in run.plans)
            if is_search and _at(self._manifest.problems, run.problem) is saved:
                return _steps(self._array(run.steps), run.step_count, size, has_test=False)
        return []

    def _run(self, saved: schema.Run) -> Run:
        problem = _at(self._problems, saved.problem)
        plans = tuple(copied(plan, Plan, schema.Plan, method=_method(plan.method)) for plan in saved.plans)
        steps = _steps(
            self._array(saved.steps), saved.step_count, problem.objective.size, problem.test is not None
        )
        run = Run(problem, plans, steps, saved.status)
        _check_plans(run)
        return run


def _steps(values: Floats, count: int, size: int, has_test: bool) -> list[Step]:
    fields = len(schema.STEP_FIELDS)
    shapes = [count * (fields + vectors * size) for vectors in (2, 3, 4)]
    require(len(values) in shapes, "its steps do not fit its model")
    rows = values.reshape(count, -1)
    numbers, costs, _, memories = rows[:, :fields].T
    vectors = rows[:, fields:].reshape(count, -1, size)
    require(np.isfinite(rows[:, :2]).all() and np.isfinite(vectors[:, :2]).all(), "a step is not a number")
    require(
        (costs >= 0).all() and np.isin(memories, range(vectors.shape[1] - 1)).all(), "a step is impossible"
    )
    is_counted = numbers[0] == 0 and numbers[-1] < 2**53 and (numbers == np.floor(numbers)).all()
    require(is_counted and (np.diff(numbers) > 0).all(), "its steps are out of order")
    return [
        Step(
            int(number),
            own[0],
            cost,
            own[1],
            tuple(own[2 : 2 + int(kept)]),
            test_cost if has_test else None,
        )
        for (number, cost, test_cost, kept), own in zip(
            paced(rows[:, :fields].tolist()), vectors, strict=True
        )
    ]


def _check_plans(run: Run) -> None:
    firsts = [plan.first_step for plan in run.plans]
    require(
        firsts[0] == 0 and firsts == sorted(firsts) and firsts[-1] <= run.last.number,
        "its plans are out of order",
    )
    for plan in run.plans:
        is_stochastic = plan.optimizer in ("sgd", "minibatch")
        require(
            is_stochastic == bool(plan.batch_size) and plan.batch_size <= len(run.problem.train),
            "a batch size is impossible",
        )
    for step in paced(run.steps[1:]):
        needed = schema.MEMORIES.get(run.plan_at(step.number - 1).optimizer, 0)
        require(len(step.memory) == needed, "a step does not fit its method")
