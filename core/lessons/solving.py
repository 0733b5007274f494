"""Doing a step's task for the student."""

from dataclasses import replace

import numpy as np

from core.analysis.comparison import race
from core.document.tab_state import TabState
from core.engine.descent import descend
from core.engine.run import start_run
from core.lessons.checks import is_close_enough
from core.lessons.staging import Stage, finished, run_of
from core.table import Floats

MOST_HALVINGS = 60


def solved(stage: Stage) -> TabState:
    task, goal = stage.step.task, stage.goal
    run = run_of(goal).branch(0)
    best = run.problem.optimum.theta
    away = run.last.theta - best
    if task.until == "step":
        while run.last.number < task.step and run.status is None:
            descend(run, one_step=True)
        return replace(goal, run=run, position=run.last.number)
    if task.until == "by hand":
        tries = [best + away / 2**k for k in range(1, MOST_HALVINGS)]
        good = (t for t in tries if is_close_enough(run, run.problem.objective.evaluate(t)[0], task.within))
        return _started_at(goal, next(good, best))
    if task.until == "new start":
        return finished(_started_at(goal, best - away * np.resize([0.7, -0.9], len(best))))
    if task.until == "race":
        runs = race(task.race, run)
        lead = min(runs, key=lambda each: (each.status != "converged", each.last.number))
        end = max(each.last.number for each in runs)
        return replace(
            goal, spec=lead.problem.spec, method=lead.plan.method, run=lead, position=end, kept=tuple(runs)
        )
    return finished(goal)


def _started_at(state: TabState, theta: Floats) -> TabState:
    method = replace(state.method, start=tuple(theta.tolist()))
    return replace(state, method=method, run=start_run(run_of(state).problem, method))
