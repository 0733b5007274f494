"""Plots the cost against the step, for one run or for a race."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from core.formatting import number
from core.model.settings import OPTIMIZER_LABELS
from core.table import Floats
from core.training.run import Run
from core.views.columns import cost_noise, without_noise
from core.views.drawing.axis import Axis, span
from core.views.drawing.chart import DASHED, DOTTED, Chart, Label, Line, Mark, Points, guide, remarks
from core.views.drawing.reading import told
from core.views.training.moment import Moment
from core.words import tr

# Beyond this many steps an even axis would hide the early ones.
EVEN_STEPS = 150
# A diverging curve leaves the plot at this many times its start, so that the start stays readable.
HEADROOM, LOG_HEADROOM = 6, 1e6
# In a race it leaves sooner, and the others get the room.
RACE_HEADROOM = 1.5
# A log axis goes no further below the start than this.
DEEPEST = 1e-18

_records: WeakKeyDictionary[Run, Floats] = WeakKeyDictionary()


def _record(run: Run) -> Floats:
    """Returns rows of step numbers, epochs, costs and test costs. Only the new steps are read each time."""
    known = _records.get(run, np.empty((4, 0)))
    if steps := run.steps[known.shape[1] :]:
        new = np.array([(s.number, run.passes(s.number), s.cost, s.test_cost) for s in steps], float).T
        new[2:] = without_noise(new[2:], cost_noise(run.problem))
        known = _records[run] = np.hstack([known, new])
    return known


def cost_chart(moment: Moment, log: bool = False, epochs: bool = False, even_steps: bool = False) -> Chart:
    """Plots the cost so far. With `even_steps` the steps are never on a log scale, however many."""
    run, optimum = moment.run, moment.run.problem.optimum
    runs = [*(rival.run for rival in moment.rivals), run]
    best_cost = optimum.cost if optimum.cost > cost_noise(run.problem) else 0.0
    lowest = None if optimum.separated else best_cost
    x, y = _step_axis(runs, epochs, even_steps), _cost_axis(runs, lowest, log)
    # A log axis has no 0, so a cost of 0 lies on its floor.
    floor = float(y.value(0.02)) if log else 0

    def curve(of: Run, row: int = 2) -> tuple[Floats, Floats]:
        record = _record(of)[:, : moment.index_in(of) + 1]
        return record[int(epochs)], np.maximum(record[row], floor)

    marks: list[Mark] = []
    if lowest is not None and (lowest or not log):
        marks.append(guide(x.ends, lowest, tr("lowest possible"), dash=DASHED, label_at=0.02, tag="best"))
    for before, plan in zip(run.plans, run.plans[1:], strict=False):
        if plan.first_step <= moment.step.number:
            at = run.passes(plan.first_step) if epochs else plan.first_step
            is_same = plan.optimizer == before.optimizer
            name = tr("rate {rate}", rate=plan.rate) if is_same else tr(OPTIMIZER_LABELS[plan.optimizer])
            marks.append(guide(at, y.ends, name, tag="hand-over"))
    marks += [Line(*curve(other), label_at=0.5, **style) for other, style in moment.rivals]
    name = moment.name
    if run.problem.test:
        name = name or tr("training rows")
        marks.append(Line(*curve(run, 3), dash=DOTTED, label=tr("test rows"), label_at=0.6, tag="test"))
    xs, ys = curve(run)
    start, cost = _record(run)[2, [0, moment.index]]
    marks += [
        Line(xs, ys, "model", width=2.6, label=name, label_at=0.3, tag="cost"),
        Points(xs[-1], ys[-1], "model", size=11),
    ]
    if not moment.name:
        marks.append(Label(xs[-1], ys[-1], "model", text=number(cost), tag="cost"))
    description = tr(
        "The cost began at {start} and is {cost} at step {number}.",
        start=start,
        cost=cost,
        number=moment.step.number,
    )

    def about_place(across: float, _: float) -> list[str]:
        """Tells each run's cost at its step nearest to the pointer, of those that are drawn."""
        lines = []
        for of, label in [*((other, style["label"]) for other, style in moment.rivals), (run, name)]:
            record = _record(of)[:, : moment.index_in(of) + 1]
            at = record[:, np.abs(record[int(epochs)] - across).argmin()].tolist()
            lines.append(f"{told(x.label, number(at[int(epochs)]))}, {told(label or y.label, number(at[2]))}")
        return lines + ([told(tr("test rows"), number(at[3]))] if run.problem.test else [])

    spec = run.problem.spec
    is_scaled_penalty = (spec.l1 or spec.l2) and spec.scaling != "none"
    keys = remarks(tr("the cost includes a penalty on the scaled weights") if is_scaled_penalty else "")
    return Chart(tr("Cost"), x, y, marks, keys, description, about_place=about_place)


def _step_axis(runs: list[Run], epochs: bool, even_steps: bool) -> Axis:
    end = max(_record(run)[int(epochs), -1] for run in runs)
    if runs[-1].status is None and end:
        end = 2 ** np.ceil(np.log2(end))  # its end is not known yet, so the axis grows in rare jumps
    label = tr("epoch") if epochs else tr("step")
    axis = Axis(label, 0, end if epochs and end else max(end, 5), kind="number" if epochs else "whole")
    axis = replace(axis, scale="log1p") if end > EVEN_STEPS and not even_steps else axis
    low, high = axis.value([-0.025, 1.03]).tolist()
    return replace(axis, low=low, high=high)


def _cost_axis(runs: list[Run], lowest: float | None, log: bool) -> Axis:
    costs = np.concatenate([_record(run)[2:].ravel() for run in runs])
    start = max(float(np.nanmax(_record(run)[2:, 0], initial=0)) for run in runs)
    if len(runs[-1].steps) == 1 or not start:
        # A line that is being set by hand is measured against the usual start, which does not move.
        start = max(start, runs[-1].problem.optimum.path[0].cost) or 1.0
    highest, room = float(costs[np.isfinite(costs)].max(initial=0)), LOG_HEADROOM if log else HEADROOM
    if any(run.status != "diverged" for run in runs) and any(run.status == "diverged" for run in runs):
        room = RACE_HEADROOM ** (6 if log else 1)
    top = min(max(highest, start), start * room)
    if not log:
        return Axis(tr("cost"), -0.04 * top, 1.07 * top)
    least = min(float(costs[costs > 0].min(initial=top)), lowest or top)
    return span(tr("cost"), [max(least, DEEPEST * start), top], scale="log")
