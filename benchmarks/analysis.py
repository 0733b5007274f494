"""What the window asks of `core`: on every frame, and once for each table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.row import Row, alone
from benchmarks.tables import MODELS, Data, made_up
from benchmarks.timing import best_time
from core.analysis.coach.run_diagnosis import closeness, diagnose
from core.analysis.equation import equations
from core.analysis.landscape import default_axes, make_landscape
from core.analysis.prediction import predict
from core.analysis.races import RACES, race
from core.analysis.scores import score_rows
from core.analysis.worked_step import work_step
from core.model.settings import Method
from core.training.problem import prepare
from core.training.run import Run

FRAME = 0.033


def measure(quick: bool) -> Iterator[Row]:
    million = 100_000 if quick else 1_000_000
    for model, classes in MODELS.items():
        for data in (made_up(100, 2, classes), made_up(million, 10, classes)):
            run = data.fit()
            problem = run.problem
            yield _frame(model, data)
            landscape = partial(make_landscape, problem, default_axes(problem), run.steps[0].theta)
            yield alone(f"{model} landscape", data.size, best_time(landscape))
            yield alone(
                f"{model} scores", data.size, best_time(partial(score_rows, run.model, problem.train))
            )
            for kind, title in RACES.items():
                yield alone(f"{title.lower()}, {model}", data.size, best_time(partial(race, kind, run), 1))
        yield _frame(model, made_up(5_000, 100 if quick else 500, classes))
    yield from _separation(made_up(million, 10, classes=2))


def _frame(model: str, data: Data) -> Row:
    """The slowest, over the methods and over the first and last steps."""

    def frame(run: Run, index: int) -> object:
        problem = run.problem
        current = problem.model(run.steps[index].theta)
        typed = predict(problem, current, [typical for _, typical, _ in problem.design.extents])
        return (
            diagnose(run, index),
            closeness(run, index),
            equations(problem, current),
            work_step(run, index),
            typed,
        )

    runs = (data.fit(method=Method(name, steps=3)) for name in ("auto", "batch", "sgd", "adam", "newton"))
    took = max(best_time(partial(frame, run, index)) for run in runs for index in (0, 3))
    return alone(f"coach, equation, worked step and prediction, {model}", data.size, took, FRAME)


def _separation(data: Data) -> Iterator[Row]:
    rare = data.x.copy()
    rare[:, -1] = 0
    rare[np.flatnonzero(data.y)[:5], -1] = 1
    split = (data.x[:, 0] > np.median(data.x[:, 0])).astype(float)
    for what, separated in (("full", replace(data, y=split)), ("partial", replace(data, x=rare))):
        check = partial(prepare, separated.table(), separated.spec)
        assert check().optimum.separated
        yield alone(f"find {what} separation", data.size, best_time(check, 1))
