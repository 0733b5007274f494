"""Checks whether a tab shows what a step's task asked for, and does the task for the student.

Every setting is checked, not only the one that the task changes: the marked answer and the explanation
are true of that run, and may be false of another. Only a task with a goal leaves some to the student.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.races import RACED_RATES, RACING_METHODS, race
from core.document.changes import with_method, with_race
from core.document.project import TabState
from core.document.runs import built
from core.formatting import percent
from core.lessons.facts import Condition
from core.lessons.settings import START_AGAIN, ask_for, changed_cells, differences
from core.lessons.staging import Exercise, run_of, trained
from core.table import Floats
from core.training.descend import descend
from core.training.planning import can_fit
from core.words import later, quote, tr

# These are asked for last, since they change how a trained model is read.
_OF_READING = ("threshold", "typed")

MAX_HALVINGS = 30
TRAIN = later("Press Train, and let it finish.")
IMPROVE = later("Press Improve, then click the last model in its list.")


def still_to_do(exercise: Exercise, state: TabState) -> str:
    """Returns the next thing to do, or an empty text once the task is done."""
    return next(_wants(exercise, state), "") if exercise.step.task.say else ""


def instructions(exercise: Exercise) -> list[str]:
    """Spells out the whole task, for its author to check."""
    if exercise.step.task.until == "improved":
        return [tr(IMPROVE)]
    asked = [_ask(name, exercise, exercise.before) for name in exercise.changes]
    has_last_part = exercise.needs_training or exercise.step.task.until != "trained"
    return asked + (list(_progress(exercise, exercise.goal))[:1] if has_last_part else [])


def _free(exercise: Exercise) -> set[str]:
    """Returns the settings that the student may give any value."""
    task = exercise.step.task
    free = {"typed" if control == "predict" else control for control in exercise.controls}
    free |= set(exercise.changes)
    free |= {"penalty"} if "curves" in free else set()  # a first curve brings one
    raced = {"method", "rate", "batch_size", "falling_rate", *(["scaling"] if task.race == "scaling" else [])}
    return (free if task.goal else set()) | (raced if task.until == "race" else set())


def _wants(exercise: Exercise, state: TabState) -> Iterator[str]:
    """Yields what is still to do, in the order in which it should be done."""
    task, goal = exercise.step.task, exercise.goal
    wrong = [name for name in differences(state, goal) if name not in _free(exercise)]
    if task.until == "improved" and set(wrong) & set(exercise.changes):
        yield tr(IMPROVE)
    yield from (_ask(name, exercise, state) for name in wrong if name not in _OF_READING)
    if state.run is None or _question(state) != _question(goal):
        yield tr(START_AGAIN)
    if len({plan.method for plan in run_of(state).plans}) > 1:
        yield tr("Press Reset, because the settings changed in the middle of the run.")
    yield from _progress(exercise, state)
    yield from (_ask(name, exercise, state) for name in wrong)
    # A run that diverges is soon over, and would meet a goal of few steps.
    if task.goal and run_of(state).status == "diverged" and run_of(trained(goal)).status != "diverged":
        yield tr("This run diverges. Try other settings.")
    for condition in map(Condition.read, task.goal):
        if not condition.holds(exercise, state):
            yield condition.ask(exercise, state)


def _question(state: TabState) -> tuple[object, ...]:
    problem = run_of(state).problem
    spec, classes = problem.spec, problem.target.classes
    return spec.target, spec.above, spec.test_rows, spec.group, spec.order, classes, state.intervals


def _ask(name: str, exercise: Exercise, state: TabState) -> str:
    goal = exercise.goal
    if name == "cells":
        cells, asked = changed_cells(state, goal), changed_cells(exercise.before, goal)
        if cells is None:
            return tr(START_AGAIN)
        if not cells or cells[0] not in (asked or ()):
            return tr("Undo your edits to the table.")
        row, column = cells[0]
        value = goal.table.column(column).text(row)
        return tr("In row {row}, change “{name}” to “{value}”.", row=row + 1, name=column, value=value)
    if name == "exclude":
        # An excluded row is not on the plot, so the student could not find it to include it.
        if state.table.excluded - goal.table.excluded - exercise.before.table.excluded:
            return tr("You excluded the wrong row. Choose “Set this step up again”.")
        if rows := state.table.excluded - goal.table.excluded:
            return tr("Include row {row}.", row=min(rows) + 1)
        return tr("Exclude row {row}.", row=min(goal.table.excluded - state.table.excluded) + 1)
    if name == "curves" and (straight := [f for f in goal.spec.curves if f not in state.spec.curves]):
        return tr("Fit curves to {names}.", names=tuple(map(quote, straight)))
    if name == "typed":
        field = next(
            f for f in {**goal.typed, **state.typed} if state.typed.get(f, "") != goal.typed.get(f, "")
        )
        if field not in goal.typed:
            return tr("Delete the value in the box for “{name}”.", name=field)
        return tr("Type {value} for “{name}”.", value=goal.typed[field], name=field)
    return ask_for(name, goal)


def _progress(exercise: Exercise, state: TabState) -> Iterator[str]:
    task, run, goal = exercise.step.task, run_of(state), exercise.goal
    shown = run.steps[state.index]
    has_own_start = state.method.start not in (None, goal.method.start)
    if task.until == "by hand":  # not shown
        if shown.number or not has_own_start:
            yield tr("Move the line yourself.")
        if task.within and shown.cost > (1 + task.within) * run.problem.optimum.cost:
            yield tr(
                "Get closer to the lowest possible cost. Your cost can be at most {share} higher than "
                "the lowest cost.",
                share=percent(task.within),
            )
        return
    if task.until == "new start":  # not shown
        if not has_own_start:
            yield tr("Click anywhere on the “Landscape” plot.")
    elif task.until == "race":
        if not _is_race(exercise, state):
            yield tr("Start the race.")
    elif (has_own_start and "parameters" not in exercise.controls) or state.method.init != goal.method.init:
        yield tr(START_AGAIN)
    if task.until == "step":
        if shown.number < task.step:
            yield tr("Press Step.")
        if shown.number > task.step:
            yield tr("Drag the timeline back to step {number}.", number=task.step)
    elif not state.is_finished:
        yield tr(TRAIN)


def _is_race(exercise: Exercise, state: TabState) -> bool:
    """Says whether the tab holds new, finished runs that differ in the thing to be raced."""
    entrants = [run for run in state.kept if run.status and run not in exercise.before.kept]
    if state.run not in entrants:
        return False
    if exercise.step.task.race == "rates":
        return len({run.plan.rate for run in entrants if run.plan.optimizer == "batch"}) >= len(RACED_RATES)
    if exercise.step.task.race == "methods":
        able = {name for name in RACING_METHODS if can_fit(run_of(state).problem, name)}
        return able <= {run.plan.optimizer for run in entrants}
    return len({run.problem.spec.scaling for run in entrants}) > 1


def solved(exercise: Exercise) -> TabState:
    task, goal = exercise.step.task, exercise.goal
    if not task.say:
        return exercise.before
    run = run_of(goal).branch(0)
    if task.until in ("trained", "improved"):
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
