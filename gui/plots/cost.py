"""The cost against the step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.formatting import number
from core.table import Floats
from core.views.scenes import Axis, Line
from gui.plots.axis import tick_text
from gui.plots.base import Plot
from gui.plots.key import Entry
from gui.plots.pens import DASHED, DOTTED, pen, run_pen
from gui.theme import theme

# Beyond this many steps an even axis would hide the early ones, so it becomes logarithmic.
EVEN_STEPS = 150
# A diverging curve leaves the plot at this many times its start, so that the start stays readable.
HEADROOM = 6


@dataclass(frozen=True, eq=False)
class CostCurve:
    """All that has been recorded, which fixes the axes, and how much of it is on show."""

    steps: Floats
    costs: Floats
    shown: int
    test_costs: Floats | None = None
    colour_index: int = 0


class CostPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Cost curve")
        self.setObjectName("costPlot")
        self.log_scale = False
        self._log_steps = False
        self._floor = 0.0

    def show_curves(
        self, main: CostCurve, others: Sequence[CostCurve], best: float | None, last_step: int
    ) -> None:
        colours = theme.colours
        self._set_axes([main, *others], best, last_step)
        for k, other in enumerate(others):
            self.line(f"kept {k}", self._placed(other, other.costs), run_pen(other.colour_index))
        self.erase("kept", keep=len(others))
        xs, ys = self._placed(main, main.costs)
        self.line("cost", (xs, ys), pen(colours.model, 2.2), depth=15)
        self.dots("now", (xs[-1:], ys[-1:]), colours.model, 11)
        key = [Entry(f"J = {number(main.costs[main.shown - 1], 5)}", colours.model)]
        self.erase("test")
        if main.test_costs is not None:
            self.line(
                "test", self._placed(main, main.test_costs), pen(colours.of_class(0), 2, DOTTED), depth=14
            )
            key.append(Entry("test", colours.of_class(0), style=DOTTED))
        self.erase("best")
        if best is not None and (best >= self._floor or not self.log_scale):
            ends = np.array([self.across.axis.low, self.across.axis.high])
            self.line("best", (ends, self._height(np.full(2, best))), pen(colours.best, 1.2, DASHED), depth=5)
            key.append(Entry("lowest", colours.best, style=DASHED))
        self.set_key(key)
        self.setAccessibleDescription(
            f"The cost began at {number(main.costs[0])} and is {number(main.costs[main.shown - 1])} at step "
            f"{main.steps[main.shown - 1]:,.0f}."
            + (f" The lowest possible is {number(best)}." if best else "")
        )

    def _height(self, costs: Floats) -> Floats:
        return np.log10(np.maximum(costs, self._floor)) if self.log_scale else costs

    def _placed(self, curve: CostCurve, costs: Floats) -> Line:
        steps = curve.steps[: curve.shown]
        return np.log10(1 + steps) if self._log_steps else steps, self._height(costs[: curve.shown])

    def _set_axes(self, curves: list[CostCurve], best: float | None, last_step: int) -> None:
        self._log_steps = last_step > EVEN_STEPS
        end = math.log10(1 + last_step) if self._log_steps else max(last_step, 5)
        x = Axis("step (log scale)" if self._log_steps else "step", -0.03 * end, 1.03 * end)
        x_ticks = []
        if self._log_steps:
            x_ticks = [
                (math.log10(1 + n), tick_text(n, 1e3, 1e4))
                for n in (0, *(10**k for k in range(1, int(end) + 1)))
            ]
        elif end <= 5:
            x_ticks = [(n, str(n)) for n in range(6)]

        every = np.concatenate(
            [c for curve in curves for c in (curve.costs, curve.test_costs) if c is not None]
        )
        every = every[np.isfinite(every)]
        start = max(float(curve.costs[0]) for curve in curves) or 1.0
        top = min(float(every.max()), start * (1e30 if self.log_scale else HEADROOM)) or 1.0
        if not self.log_scale:
            self.set_axes(x, Axis("cost J", -0.04 * top, 1.06 * top), x_ticks)
            return
        self._floor = max(min(float(every.min()), best or math.inf), 1e-18 * start)
        low, high = math.log10(self._floor), math.log10(max(top, 1.1 * self._floor))
        multiples = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.8 else range(1, 10)
        costs = [m * 10.0**k for k in range(math.floor(low), math.ceil(high) + 1) for m in multiples]
        margin = 0.06 * (high - low)
        y_ticks = [
            (math.log10(c), tick_text(c, c, c))
            for c in costs
            if low - margin <= math.log10(c) <= high + margin
        ]
        y_ticks = y_ticks or [(high, number(10**high, 2))]
        self.set_axes(x, Axis("cost J (log)", low - margin, high + margin), x_ticks, y_ticks)
