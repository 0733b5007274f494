"""Writes a project to its file."""

import math
from collections import defaultdict
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from core import __version__
from core.document.hand_in import hand_in
from core.document.project import Project, TabState
from core.document.runs import snapshot
from core.files.format import schema
from core.files.format.archive import write_archive
from core.files.format.sealing import sealed
from core.model.settings import Mode
from core.progress import checkpoint
from core.solvers.twin import Step
from core.table import Floats, Table
from core.training.problem import Problem
from core.training.run import Run


class _Packer:
    """This numbers the runs, problems and tables, so that each is saved once however many refer to it."""

    def __init__(self) -> None:
        self.arrays: dict[str, Floats] = {}
        self._names: dict[int, str] = {}
        self.tables: dict[Table, int] = defaultdict(count().__next__)
        self.problems: dict[Problem, int] = defaultdict(count().__next__)
        self.runs: dict[Run, int] = defaultdict(count().__next__)

    def plain(self, value: object) -> object:
        """Converts a value that JSON has no form for. An array becomes the name of a member of the zip."""
        if isinstance(value, np.ndarray):
            return self._array(value)
        return value.item() if isinstance(value, np.generic) else str(value)

    def _array(self, array: Floats) -> str:
        name = self._names.setdefault(id(array), f"arrays/{len(self.arrays)}.f64")
        self.arrays[name] = array
        return name

    def problem(self, problem: Problem) -> schema.Problem:
        return schema.Problem(
            self.tables[problem.table],
            problem.spec,
            tuple(term.name for term in problem.recipe.terms),
            problem.target.classes,
            problem.scaler.centre.tolist(),
            problem.scaler.scale.tolist(),
        )

    def run(self, run: Run) -> schema.Run:
        run = snapshot(run)
        steps = self._array(_step_rows(run.steps))
        return schema.Run(self.problems[run.problem], run.plans, steps, len(run.steps), run.status)

    def _tab(self, state: TabState) -> schema.Tab:
        return schema.Tab(
            table=self.tables[state.table],
            run=None if state.run is None else self.runs[state.run],
            kept=tuple(self.runs[run] for run in state.kept),
            raced=tuple(self.runs[run] for run in state.raced),
            typed=dict(state.typed),
            is_built_in=state.origin.is_built_in and state.origin.table is state.table,
            **{name: getattr(state, name) for name in schema.PLAIN_TAB_FIELDS},
        )

    def tabs(self, project: Project) -> dict[Mode, schema.Tab]:
        return {mode: self._tab(state) for mode, state in project.tabs.items()}


def pack(project: Project, path: Path) -> None:
    packer, lesson = _Packer(), project.lesson
    coursework, sources = sealed(project.coursework)
    # Tabs number the runs, runs the problems and problems the tables, so they are packed in that order.
    manifest = schema.Manifest(
        schema.FORMAT,
        schema.VERSION,
        __version__,
        project.current,
        project.notes,
        coursework,
        dict(hand_in(project).models),
        packer.tabs(project),
        None if lesson is None else schema.Tabs(lesson.current, packer.tabs(lesson)),
        [packer.run(run) for run in packer.runs],
        [packer.problem(problem) for problem in packer.problems],
        list(packer.tables),
        sources,
    )
    plain = msgspec.to_builtins(manifest, enc_hook=packer.plain, str_keys=True)
    try:
        text = msgspec.json.encode(plain)
    except UnicodeEncodeError:
        text = msgspec.json.encode(_mended(plain))
    write_archive(path, text, packer.arrays)


def _mended(value: object) -> object:
    """Replaces the lone surrogates that a paste or a file's name can bring, which would stop a save."""
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_mended(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _step_rows(steps: list[Step]) -> Floats:
    vectors = 2 + max(len(step.memory) for step in steps)
    rows = np.zeros((len(steps), schema.STEP_FIELDS + vectors * len(steps[0].theta)))
    for row, step in zip(rows, steps, strict=True):
        checkpoint()
        test_cost = math.nan if step.test_cost is None else step.test_cost
        fields = step.number, step.cost, test_cost, len(step.memory)
        values = np.concatenate([fields, step.theta, step.gradient, *step.memory])
        row[: len(values)] = values
    return rows
