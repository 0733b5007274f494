"""A hand-in is what a teacher reads of a project: the student's words, and the scores of each tab's model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from core.analysis.scores import score_rows, score_values
from core.document.coursework import Coursework
from core.document.project import Project, TabState
from core.model.rows import Rows
from core.model.settings import Mode


@dataclass(frozen=True)
class FinalModel:
    """Describes a tab's model at the step that was on show when the project was saved."""

    table: str
    target: str
    features: tuple[str, ...]
    rows: int
    step: int
    # The scores are keyed by the ids of core.analysis.scores. With no test rows, `test` is empty.
    train: Mapping[str, float]
    test: Mapping[str, float]


@dataclass(frozen=True)
class HandIn:
    coursework: Coursework
    notes: str
    current: Mode
    # There is a model for each of the student's own tabs that was trained.
    models: Mapping[Mode, FinalModel]


def hand_in(project: Project) -> HandIn:
    models = {mode: _final_model(state) for mode, state in project.tabs.items() if state.step_number}
    return HandIn(project.coursework, project.notes, project.current, models)


def _final_model(state: TabState) -> FinalModel:
    assert state.run is not None
    problem, step = state.run.problem, state.run.steps[state.index]
    model = problem.model(step.theta)

    def scores_on(rows: Rows) -> dict[str, float]:
        values = score_values(score_rows(model, rows, state.threshold), is_training=rows is problem.train)
        return {id: value for id, value in values.items() if value is not None and math.isfinite(value)}

    return FinalModel(
        state.table.name,
        problem.target.label,
        problem.spec.features or (),
        problem.rows_used,
        step.number,
        scores_on(problem.train),
        {} if problem.test is None else scores_on(problem.test),
    )
