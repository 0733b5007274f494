"""Typing b and w, to see the line, the cost and the gradient there, and to start from there."""

from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent

from core.data.typed import typed_number
from core.errors import UserError
from core.formatting import number
from core.table import Floats
from core.training.problem import Problem
from core.words import tr, trn
from gui.panels.controls.setting import Control
from gui.state.tab_model import TabModel
from gui.widgets.number_field import NumberField, TextField
from gui.widgets.text import Text, shortened

# More parameters than this share one field.
MAX_FIELDS, MAX_LISTED, DIGITS = 3, 12, 6


def _file_gradient(problem: Problem, gradient: Floats) -> Floats:
    """With respect to the parameters in the file's units, by the chain rule."""
    origin = problem.theta_of([0.0] * len(gradient))
    return np.array([(problem.theta_of(unit) - origin) @ gradient for unit in np.eye(len(gradient)).tolist()])


class ParametersControl(Control):
    def __init__(self, tab: TabModel, explains: bool = True) -> None:
        super().__init__(tab)
        tip = tr("Type a value in the file's units. Train then starts from there.")
        self.numbers = [
            NumberField("", tip, partial(self._set_one, i), digits=DIGITS) for i in range(MAX_FIELDS)
        ]
        tip = tr("Type the intercept and then each weight, with a semicolon between them.")
        self.all = TextField(tr("Parameters"), tip, self._set_all)
        self.there = Text(role="muted", name="parametersText")
        self.lay_out(*self.numbers, self.all, self.there)
        self.there.setVisible(explains)
        tab.workspace.step_changed.connect(self._follow_step)

    def _follow_step(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _values(self) -> tuple[float, ...]:
        run = self.workspace.run
        return run.problem.start_at(self.workspace.step.theta) if run else ()

    def _set_one(self, index: int, value: float) -> None:
        if values := self._values():
            self._start(*values[:index], value, *values[index + 1 :])

    def _set_all(self, text: str) -> None:
        values, count = [typed_number(part.strip()) for part in text.split(";")], len(self._values())
        if len(values) != count or None in values:
            raise UserError(
                trn("Type {count} number.", "Type {count} numbers, with a semicolon between them.", count)
            )
        self._start(*(value or 0.0 for value in values))

    def _start(self, *values: float) -> None:
        self.workspace.change_method(start=values)

    def refresh(self) -> None:
        run, values = self.workspace.run, self._values()
        self.setEnabled(run is not None)
        if run is None:
            return
        terms = run.problem.recipe.terms
        has_fields = len(values) == len(terms) + 1 <= MAX_FIELDS
        names = [
            tr("Intercept b"),
            *(
                tr("w for {term}", term=shortened(run.problem.recipe.shown(term)))
                for term in terms[:MAX_FIELDS]
            ),
        ]
        for i, field in enumerate(self.numbers):
            field.setVisible(has_fields and i < len(values))
            if not field.isHidden():
                field.set_name(tr("Weight w") if i and len(values) == 2 else names[i])
                field.show_value(values[i])
        self.all.setVisible(not has_fields)
        is_short, step = len(values) <= MAX_LISTED, self.workspace.step
        self.all.show_text("; ".join(number(value, DIGITS) for value in values) if is_short else "")
        words = [tr("Here the cost is {cost}.", cost=number(step.cost, DIGITS))]
        if is_short:
            gradient = "; ".join(number(part, DIGITS) for part in _file_gradient(run.problem, step.gradient))
            words.append(tr("The gradient is ({gradient}).", gradient=gradient))
        self.there.setText(" ".join(words))
