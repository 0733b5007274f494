"""Doing a step's task for the student."""

from dataclasses import replace

import numpy as np

from core.analysis.races import race
from core.document.changes import with_method, with_race
from core.document.project import TabState
from core.document.runs import built
from core.lessons.playing.checks import still_to_do
from core.lessons.playing.staging import Exercise, run_of, trained
from core.table import Floats
from core.training.descend import descend

MAX_HALVINGS = 30


def solved(exercise: Exercise) -> TabState:
    task, goal = exercise.step.task, exercise.goal
    if not task.say:
        return exercise.before
    run = run_of(goal).branch(0)
    if task.until == "trained":
        return trained(goal)
    if task.until == "step":
        while run.last.number < task.step and run.status is None:
            descend(run, one_step=True)
        return replace(goal, run=run, position=run.last.number)
    if task.until == "race":
        runs = race(task.race, run)
        return replace(with_race(goal, runs), position=max(each.last.number for each in runs))
    best = run.problem.optimum.theta
    away = run.last.theta - best
    if task.until == "by hand":  # not shown
        tries = (_started_at(goal, best + away / 2**k) for k in range(1, MAX_HALVINGS))
        return next((state for state in tries if not still_to_do(exercise, state)), _started_at(goal, best))
    return trained(_started_at(goal, best - 0.8 * away + 0.5 * np.roll(away, 1)))


def _started_at(state: TabState, theta: Floats) -> TabState:
    problem = run_of(state).problem
    return built(with_method(state, start=problem.start_at(theta)), problem)
