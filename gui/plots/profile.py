"""The cost against one parameter, with its tangent."""

import numpy as np

from core.formatting import number
from core.views.scenes import Axis, Line
from gui.plots.base import Plot
from gui.plots.key import Entry
from gui.plots.pens import DASHED, pen
from gui.theme import theme


class ProfilePlot(Plot):
    def __init__(self) -> None:
        super().__init__("Cost against one parameter")

    def show_profile(self, label: str, curve: Line, path: Line, slope: float, top: float, note: str) -> None:
        """`path` is the parameter and the cost at each step so far."""
        colours, xs = theme.colours, curve[0]
        self.set_axes(Axis(label, xs[0], xs[-1]), Axis("cost J", -0.05 * top, 1.05 * top))
        here, cost = path[0][-1], path[1][-1]
        reach = np.array([-0.2, 0.2]) * (xs[-1] - xs[0])
        self.line("cost", curve, pen(colours.of_class(0), 2))
        with np.errstate(over="ignore"):
            self.line(
                "tangent", (here + reach, cost + slope * reach), pen(colours.text, 1.4, DASHED), depth=12
            )
        self.line("path", path, pen(colours.model, 1.5), depth=15)
        self.dots("steps", (path[0][:80], path[1][:80]), colours.model, 5, opacity=0.99)
        self.dots("now", ([here], [cost]), colours.model, 11, depth=30)
        self.set_key(
            [
                Entry(f"tangent: slope {number(slope, 3)}", colours.text, style=DASHED),
                *([Entry(note)] if note else []),
            ]
        )
        self.setAccessibleDescription(
            f"The cost against {label}. At {number(here)} it is {number(cost)}, with slope {number(slope)}."
        )
