"""The few controls that a step needs, and the numbers that it watches, beside its words."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from core.data.display import cell_text
from core.lessons.playing.staging import Exercise
from core.model.settings import Mode
from core.table import Table
from core.words import tr
from gui.panels.controls import make_control
from gui.state.document import Document
from gui.state.workspace import Workspace
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text
from gui.widgets.text_fields import Field

MAX_ROWS, MAX_COLUMNS = 8, 4
MAX_READINGS = 12
_TYPED = "typed:"


class TypedValue(QWidget):
    """One feature's value to predict for."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace, self._name = workspace, name
        self.field = Field(name, tr("Type a value to predict for."))
        self.field.textChanged.connect(partial(workspace.type_in, name))
        self.setLayout(row((Caption(name, elides=True), 1), self.field))
        workspace.typed_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (text := self._workspace.typed.get(self._name, "")) != self.field.text():
            with QSignalBlocker(self.field):
                self.field.setText(text)


class StepControls(QWidget):
    """Each control is made once, and then only shown or hidden."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._made: dict[tuple[Mode, str], QWidget] = {}
        self._box = column(spacing=6)
        self.setLayout(self._box)
        self.shown: dict[str, QWidget] = {}

    def show_controls(self, exercise: Exercise, is_wanted: bool) -> None:
        mode, tab = exercise.mode, self._document.tabs[exercise.mode]
        ids = [id for id in exercise.controls if is_wanted and id not in ("rows", "predict")]
        if "minmax" not in (exercise.before.spec.scaling, exercise.goal.spec.scaling):
            ids = ["scaled" if id == "scaling" else id for id in ids]
        if is_wanted and "predict" in exercise.controls:
            ids += [
                _TYPED + name
                for name in exercise.goal.typed or (exercise.goal.spec.features or ())[:MAX_COLUMNS]
            ]
        for id in ids:
            if (mode, id) not in self._made:
                is_typed = id.startswith(_TYPED)
                self._made[mode, id] = (
                    TypedValue(tab.workspace, id[len(_TYPED) :]) if is_typed else make_control(id, tab)
                )
        shown = {id: self._made[mode, id] for id in ids}
        if shown != self.shown:
            for control in self.shown.values():
                self._box.removeWidget(control)
                control.hide()
            for control in shown.values():
                self._box.addWidget(control)
                control.show()
        self.shown = shown
        self.setVisible(bool(shown))


class Readings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [(Text(), Caption(role="strong")) for _ in range(MAX_READINGS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        for place, (title, value) in enumerate(self.lines):
            grid.addWidget(title, place, 0)
            grid.addWidget(value, place, 1, Qt.AlignmentFlag.AlignRight)
        self.show_readings([])

    def show_readings(self, readings: Sequence[tuple[str, str]]) -> None:
        for place, labels in enumerate(self.lines):
            for label, text in zip(
                labels, readings[place] if place < len(readings) else ("", ""), strict=True
            ):
                label.setText(text)
                label.setVisible(bool(text))
        self.setVisible(bool(readings))


class SmallTable(QWidget):
    """The first rows, for a step that is worked out by hand."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Lesson table"))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(MAX_COLUMNS, 1)
        self._cells: dict[tuple[int, int], Caption] = {}

    def show_table(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table is None:
            return
        texts = {
            (i, j): text
            for j, each in enumerate(table.columns[:MAX_COLUMNS])
            for i, text in enumerate(
                [each.name, *(cell_text(each, row) for row in range(min(table.rows, MAX_ROWS)))]
            )
        }
        for place in sorted(texts.keys() - self._cells.keys()):
            self._cells[place] = Caption(role="" if place[0] else "muted", elides=True)
            self._grid.addWidget(self._cells[place], *place, Qt.AlignmentFlag.AlignRight)
        for place, cell in self._cells.items():
            cell.setText(texts.get(place, ""))
            cell.setVisible(place in texts)
