"""Whether a tab shows what a step asked for.

Every setting is checked, not only the one that the task changes: the marked answer and the explanation
are true of that run, and may be false of another.
"""

from collections.abc import Iterator
from contextlib import suppress

from core.analysis.prediction import read_input
from core.document.tab_state import TabState
from core.engine.design.terms import Feature
from core.engine.run import Run
from core.engine.settings import OPTIMIZER_LABELS
from core.errors import UserError
from core.formatting import listed, number, percent
from core.lessons.staging import Stage, run_of

START_AGAIN = "choose “Set this step up again”"
_SCALING = {
    "standard": "tick “Scale the features”",
    "none": "untick “Scale the features”",
    "minmax": "set Scaling to Min-max",
}


def still_to_do(stage: Stage, state: TabState, view: str) -> str:
    """The next thing, to follow "Still to do:", or "" once the task is done."""
    return next(_wants(stage, state, view), "")


def is_close_enough(run: Run, cost: float, within: float | None) -> bool:
    return within is None or cost <= (1 + within) * run.problem.optimum.cost


def _wants(stage: Stage, state: TabState, view: str) -> Iterator[str]:
    task = stage.step.task
    yield from _data(stage.goal, state)
    if state.run is None:
        yield START_AGAIN
        return
    yield from _model(stage.goal, state, any_scaling=task.until == "race" and task.race == "scaling")
    if task.until != "race":
        yield from _method(stage.goal, state)
    if state.method.steps != (steps := stage.goal.method.steps):
        yield "empty the Steps field" if steps is None else f"set Steps to {steps:,}"
    if len(state.run.plans) > 1:
        yield "press Reset, because the settings changed part-way"
    yield from _progress(stage, state)
    yield from _reading(stage.goal, state)
    if task.change.view not in (None, view):
        yield f"open the {task.change.view} view"


def _data(goal: TabState, state: TabState) -> Iterator[str]:
    if state.table.columns != goal.table.columns:
        yield "undo your edits to the table (Ctrl+Z)"
    for verb, rows in (
        ("include", state.table.excluded - goal.table.excluded),
        ("exclude", goal.table.excluded - state.table.excluded),
    ):
        if rows:
            yield f"{verb} row {min(rows) + 1:,}"
    if state.spec.target != goal.spec.target:
        yield f"predict {goal.spec.target}"
    ticked, wanted = state.spec.features or (), goal.spec.features or ()
    for verb, these, those in (("tick", wanted, ticked), ("untick", ticked, wanted)):
        if names := [name for name in these if name not in those]:
            yield f"{verb} {listed(names)}"


def _model(goal: TabState, state: TabState, any_scaling: bool) -> Iterator[str]:
    now, wanted = run_of(state).problem.spec, goal.spec
    if now.scaling != wanted.scaling and not any_scaling:
        yield _SCALING[wanted.scaling]
    for label, value, target in (
        ("Curve degree", now.degree, wanted.degree),
        ("Penalty", now.l2, wanted.l2),
        ("Test rows", 100 * now.test_size, 100 * wanted.test_size),
        ("Seed", now.seed, wanted.seed),
    ):
        if value != target:
            yield f"set {label} to {number(target, 10)}"
    if (set(now.log_features), now.log_target) != (set(wanted.log_features), wanted.log_target):
        logs = [*wanted.log_features, *([wanted.target or ""] if wanted.log_target else [])]
        yield f"use the log of {listed(logs) or 'no column'}"
    if (run_of(state).problem.target.classes, now.above) != (
        run_of(goal).problem.target.classes,
        wanted.above,
    ):
        yield START_AGAIN


def _method(goal: TabState, state: TabState) -> Iterator[str]:
    now, wanted = state.method, goal.method
    if now.optimizer != wanted.optimizer:
        yield f"set Method to {OPTIMIZER_LABELS[wanted.optimizer]}"
    if now.rate != wanted.rate and wanted.optimizer != "exact":
        yield (
            f"set Learning rate to {number(wanted.rate, 10)}"
            if wanted.rate
            else "let the app choose the rate"
        )
    if now.batch_size != wanted.batch_size and wanted.optimizer == "minibatch":
        yield f"set Batch size to {wanted.batch_size:,}"
    if now.falling_rate != wanted.falling_rate:
        yield f"{'tick' if wanted.falling_rate else 'untick'} “Let the rate fall”"


def _progress(stage: Stage, state: TabState) -> Iterator[str]:
    task, run = stage.step.task, run_of(state)
    shown = run.steps[state.index]
    has_own_start = state.method.start not in (None, stage.goal.method.start)
    if task.until == "by hand":
        if shown.number:
            yield "press Reset, then drag the line"
        if not has_own_start:
            yield "drag a handle of the line"
        if not is_close_enough(run, shown.cost, task.within):
            yield f"bring the cost, now {number(shown.cost)}, to within {percent(task.within)} of the lowest"
        return
    if task.until == "new start":
        if not has_own_start:
            yield "click a place on the landscape"
    elif (state.method.start, state.method.init) != (stage.goal.method.start, stage.goal.method.init):
        yield START_AGAIN
    if task.until == "race" and not _is_race(stage, state):
        yield "start the race"
    if task.until == "step":
        if shown.number != task.step:
            yield (
                "press Step" if shown.number < task.step else f"drag the timeline back to step {task.step:,}"
            )
    elif run.status is None or shown is not run.last:
        yield "press Train and let it finish"


def _is_race(stage: Stage, state: TabState) -> bool:
    """Finished runs, all new, that differ in the thing to be raced."""
    trait, fewest = {
        "rates": (lambda run: run.plan.optimizer == "batch" and run.plan.rate, 5),
        "methods": (lambda run: run.plan.optimizer, 6),
        "scaling": (lambda run: run.problem.spec.scaling, 2),
    }[stage.step.task.race]
    entrants = [run for run in state.kept if run.status and run not in stage.before.kept]
    return state.run in entrants and len({trait(run) for run in entrants}) >= fewest


def _reading(goal: TabState, state: TabState) -> Iterator[str]:
    if abs(state.threshold - goal.threshold) > 0.005:
        yield f"move Threshold to {goal.threshold:.2f}"
    for feature in run_of(goal).problem.recipe.features if goal.typed else ():
        text = goal.typed.get(feature.name, "")
        if _value(feature, state.typed.get(feature.name, "")) != _value(feature, text):
            yield f"type {text} for {feature.name}" if text else f"empty the field for {feature.name}"


def _value(feature: Feature, text: str) -> float | str:
    with suppress(UserError):
        return read_input(feature, text)
    return text.strip()
