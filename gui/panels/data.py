"""The table, and the choice of what to predict from what."""

from dataclasses import replace

from PySide6.QtCore import Signal

from core.analysis.first_choices import can_be_target, middle_value
from core.data.summary import summarise
from core.document.opening import with_features, with_target
from core.engine.design.target import class_labels
from core.engine.settings import Spec
from core.formatting import counted
from core.table import Column
from gui.panels.data_grid import DataGrid
from gui.state.tab_model import TabModel
from gui.state.worker import A_FRAME
from gui.widgets.column_summary import ColumnSummary
from gui.widgets.controls import Choice, button
from gui.widgets.layout import Card, holding, row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Caption
from gui.widgets.tick_list import TickList

# In the list of classes, beside the labels themselves.
ABOVE, EACH = ("above",), None


class DataPanel(Card):
    reading_asked = Signal()
    about_asked = Signal()

    def __init__(self, tab: TabModel) -> None:
        super().__init__("1  DATA")
        self._workspace = workspace = tab.workspace
        self._labels: tuple[Column | None, tuple[str, ...]] = None, ()
        self._summarised: tuple[Column, Column | None] | None = None
        self.name, self.extent = Caption(role="strong", elides=True), Caption(role="muted", elides=True)
        self.reading = button(
            "how it was read", "See and change how the file was read.", self.reading_asked.emit, "link"
        )
        self.about = button(
            "about this data", "What the columns mean, and the source.", self.about_asked.emit, "link"
        )
        self.target = Choice(
            "Column to predict", "The column that the model learns to predict.", self._choose_target
        )
        self.classes = Choice(
            "Class to predict", "Which rows count as the positive class.", self._choose_classes
        )
        self.above = NumberField("Above", "Rows above this value are the positive class.", self._choose_above)
        self.features = TickList("Features", "Tick the columns to predict from.", self._choose_features)
        self.grid, self.summary = DataGrid(workspace), ColumnSummary()
        self._class_row = holding(row(Caption("Class"), (self.classes, 1)))
        self.header.addWidget(self.reading)
        self.header.addWidget(self.about)
        self.all_features = button(
            "tick all", "Use every column that can be a feature.", self._tick_all, "link"
        )
        self.add(
            self.name,
            self.extent,
            row(Caption("Predict"), (self.target, 1)),
            self._class_row,
            self.above,
            row(Caption("From"), None, self.all_features),
            self.features,
            (self.grid, 1),
            self.summary,
        )
        workspace.table_changed.connect(self._show_table)
        workspace.settings_changed.connect(self._show_settings)
        self.grid.selectionModel().currentColumnChanged.connect(self._summarise)
        self.grid.column_picked.connect(self._summarise)

    def _show_table(self) -> None:
        table = self._workspace.table
        self.name.setText(table.name)
        self.extent.setText(f"{counted(table.rows, 'row')} · {counted(len(table.columns), 'column')}")
        self.about.setVisible(bool(table.about))
        self.reading.setVisible(not table.about and table.reading.used.header_row is not None)

    def _show_settings(self) -> None:
        workspace = self._workspace
        table, spec = workspace.table, workspace.spec
        targets = [c for c in table.columns if can_be_target(c, workspace.mode) or c.name == spec.target]
        self.target.offer((c.name, c.name) for c in targets)
        self.target.show_value(spec.target)
        self.features.show_names(
            [name for name in table.names if name != spec.target], set(spec.features or ())
        )
        self.all_features.setVisible(len(table.columns) > 2)
        self.all_features.setText("tick none" if self._has_all() else "tick all")
        self._show_classes(table.find(spec.target or ""))
        self._summarise()

    def _show_classes(self, target: Column | None) -> None:
        workspace, spec = self._workspace, self._workspace.spec
        options: list[tuple[object, str]] = []
        if workspace.mode == "logistic" and target is not None:
            if self._labels[0] is not target:
                self._labels = target, target.levels[:50] or class_labels(target)
            labels = self._labels[1]
            options = [(label, label if len(labels) == 2 else f"{label} or not") for label in labels]
            if len(labels) > 2:
                options.insert(0, (EACH, f"each of the {len(labels)}"))
            if target.kind == "number":
                options.append((ABOVE, "above a value"))
        known = workspace.prepared.problem.target.classes if workspace.prepared else ()
        self.classes.offer(options)
        self.classes.show_value(
            ABOVE if spec.above is not None else spec.positive or (known[1] if len(known) == 2 else EACH)
        )
        self._class_row.setVisible(len(options) > 1)
        self.above.setVisible(spec.above is not None)
        self.above.label.setText(f"{spec.target} above")
        self.above.show_value(spec.above)

    def _usable_features(self) -> tuple[str, ...]:
        table, spec = self._workspace.table, self._workspace.spec
        return tuple(c.name for c in table.columns if c.name != spec.target and not c.unfit)

    def _has_all(self) -> bool:
        return set(self._usable_features()) <= set(self._workspace.spec.features or ())

    def _tick_all(self) -> None:
        self._choose_features(() if self._has_all() else self._usable_features())

    def _apply(self, spec: Spec) -> None:
        self._workspace.apply(spec, replace(self._workspace.method, start=None))

    def _choose_target(self, name: str) -> None:
        workspace = self._workspace
        self._apply(with_target(workspace.table, workspace.spec, workspace.mode, name))

    def _choose_features(self, names: tuple[str, ...]) -> None:
        self._apply(with_features(self._workspace.spec, names))

    def _choose_classes(self, choice: object) -> None:
        workspace = self._workspace
        if choice == ABOVE:
            self._choose_above(middle_value(workspace.table.column(workspace.spec.target or "")))
        else:
            workspace.change_spec(positive=choice, above=None)

    def _choose_above(self, value: float) -> None:
        self._workspace.change_spec(positive=None, above=value)

    def _summarise(self) -> None:
        """The column that was last clicked, else the target."""
        workspace = self._workspace
        table, target = workspace.table, workspace.table.find(workspace.spec.target or "")
        picked = self.grid.picked_column
        shown = table.columns[picked] if picked is not None and picked < len(table.columns) else target
        if shown is None or self._summarised == (shown, target):
            return
        # The figures of a column that is being edited stay until the new ones come, or they would blink.
        is_quick = table.rows < 20_000
        is_an_edit = is_quick and self.summary.name.text() == shown.name
        self._summarised, name = (shown, target), target.name if target else ""
        if not is_an_edit:
            self.summary.show_summary(shown, None, name)
        workspace.worker.submit(
            (self, "summary"),
            lambda: summarise(shown, target),
            lambda summary: self.summary.show_summary(shown, summary, name),
            patience=A_FRAME if is_quick and not is_an_edit else 0,
        )
