"""A project into its file."""

import io
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from core import __version__
from core.data.values.textual import paced
from core.document.moment import snapshot
from core.document.tab_state import TabState
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.step import Step
from core.files.format import schema
from core.files.format.archive import write_archive
from core.files.project import Project
from core.table import Column, Floats, Table

Item = TypeVar("Item")
Saved = TypeVar("Saved", bound=msgspec.Struct)


def _saved(source: object, struct: type[Saved], **others: Any) -> Saved:
    return schema.copied(source, struct, struct, **others)


class _Shelf(Generic[Item, Saved]):
    """Converts each object once, however many others refer to it."""

    def __init__(self, convert: Callable[[Item], Saved]) -> None:
        self._convert = convert
        self._places: dict[Item, int] = {}
        self.records: list[Saved] = []

    def place(self, item: Item) -> int:
        if item not in self._places:
            self._places[item] = len(self.records)
            self.records.append(self._convert(item))
        return self._places[item]


class _Packer:
    def __init__(self) -> None:
        self.arrays: dict[str, Floats] = {}
        self._names: dict[int, str] = {}
        self.tables, self.problems, self.runs = _Shelf(self._table), _Shelf(self._problem), _Shelf(self._run)

    def _array(self, array: Floats) -> str:
        name = self._names.setdefault(id(array), f"arrays/{len(self.arrays)}.f64")
        self.arrays[name] = array
        return name

    def _column(self, column: Column) -> schema.Column:
        strays = {int(row): str(text) for row, text in paced(column.strays.items())}
        return _saved(column, schema.Column, values=self._array(column.values), strays=strays)

    def _table(self, table: Table) -> schema.Table:
        used = _saved(table.reading.used, schema.ReadOptions, kinds=dict(table.reading.used.kinds))
        return _saved(
            table,
            schema.Table,
            columns=[self._column(column) for column in table.columns],
            excluded=sorted(map(int, table.excluded)),
            reading=_saved(table.reading, schema.Reading, used=used),
        )

    def _problem(self, problem: Problem) -> schema.Problem:
        return schema.Problem(
            self.tables.place(problem.table),
            _saved(problem.spec, schema.Spec),
            tuple(term.name for term in problem.recipe.terms),
            problem.target.classes,
            problem.scaler.centre.tolist(),
            problem.scaler.scale.tolist(),
            problem.warnings,
        )

    def _run(self, run: Run) -> schema.Run:
        run = snapshot(run)
        plans, steps = [_plan(plan) for plan in run.plans], self._array(_step_rows(run.steps))
        return schema.Run(self.problems.place(run.problem), plans, steps, len(run.steps), run.status)

    def tab(self, state: TabState) -> schema.Tab:
        return _saved(
            state,
            schema.Tab,
            table=self.tables.place(state.table),
            spec=_saved(state.spec, schema.Spec),
            method=_saved(state.method, schema.Method),
            run=None if state.run is None else self.runs.place(state.run),
            kept=[self.runs.place(run) for run in state.kept],
        )


def _plan(plan: Plan) -> schema.Plan:
    limit = None if plan.stable_below == math.inf else plan.stable_below
    return _saved(plan, schema.Plan, method=_saved(plan.method, schema.Method), stable_below=limit)


def _step_rows(steps: list[Step]) -> Floats:
    vectors = 2 + max(len(step.memory) for step in steps)
    rows = np.zeros((len(steps), len(schema.STEP_FIELDS) + vectors * len(steps[0].theta)))
    for row, step in zip(rows, paced(steps), strict=True):
        test_cost = math.nan if step.test_cost is None else step.test_cost
        fields = step.number, step.cost, test_cost, len(step.memory)
        values = np.concatenate([fields, step.theta, step.gradient, *step.memory])
        row[: len(values)] = values
    return rows


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else str(value)


def pack(project: Project, path: Path) -> None:
    packer = _Packer()
    manifest = schema.Manifest(
        schema.FORMAT,
        schema.VERSION,
        __version__,
        project.current,
        project.notes,
        [_saved(answer, schema.Answer) for answer in project.answers],
        {mode: packer.tab(state) for mode, state in project.tabs.items()},
        packer.runs.records,
        packer.problems.records,
        packer.tables.records,
    )
    # In pieces, since a column of a million labels must not hold up the window.
    encoder, text = json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=1), io.StringIO()
    text.writelines(paced(encoder.iterencode(msgspec.to_builtins(manifest, enc_hook=_plain))))
    write_archive(path, text.getvalue().encode(errors="replace"), packer.arrays)
