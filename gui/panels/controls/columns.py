"""Controls for what is predicted, and from what."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from core.analysis.first_choices import middle_value
from core.model.defaults import default_features
from core.model.settings import SETTINGS
from core.model.target import class_labels
from core.table import Column
from core.words import tr, trc, trn
from gui.panels.controls.setting import Control
from gui.panels.table_edits import toggle_excluded
from gui.state.tab_model import TabModel
from gui.state.workspace import Workspace
from gui.widgets.chips import Chips
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Caption, shortened, without_shortcut

# In the list of classes, beside the labels themselves.
ABOVE, EACH = ("above",), None
MAX_CLASSES, MAX_IN_MENU = 50, 20


def _words(id: str) -> tuple[str, str]:
    return tr(SETTINGS[id].label), tr(SETTINGS[id].help)


def choose_features(workspace: Workspace, names: set[str]) -> None:
    features = tuple(name for name in workspace.table.names if name in names)
    workspace.change_spec(features=features)


def toggle_feature(workspace: Workspace, name: str) -> None:
    choose_features(workspace, set(workspace.spec.features or ()) ^ {name})


def use_all_features(workspace: Workspace) -> None:
    usual = default_features(workspace.table, workspace.spec.target or "")
    choose_features(workspace, {*usual, *(workspace.spec.features or ())})


class TargetControl(Control):
    def __init__(self, tab: TabModel, on_one_line: bool = False) -> None:
        super().__init__(tab)
        self._labels: tuple[Column | None, tuple[str, ...]] = None, ()
        self.target = Choice(
            *_words("target"),
            tab.workspace.choose_target,
        )
        self.classes = Choice(*_words("positive"), self._choose_class)
        self.above = NumberField(*_words("above"), self._choose_above)
        self._class_row = holding(row(Caption(tr("Class")), (self.classes, 1)))
        name = Caption(trc("the column to", "Predict"))
        parts = row(name, (self.target, 1)), self._class_row
        self.lay_out(*([row((parts[0], 1), (parts[1], 1), spacing=12)] if on_one_line else parts), self.above)

    def refresh(self) -> None:
        workspace, spec = self.workspace, self.workspace.spec
        self.target.offer((name, name) for name in workspace.table.names)
        self.target.show_value(spec.target)
        target = workspace.table.find(spec.target or "")
        options = self._class_options(target) if workspace.mode == "logistic" and target else []
        known = workspace.prepared.problem.target.classes if workspace.prepared else ()
        self.classes.offer(options)
        self.classes.show_value(
            ABOVE if spec.above is not None else spec.positive or (known[1] if len(known) == 2 else EACH)
        )
        self._class_row.setVisible(len(options) > 1)
        self.above.setVisible(spec.above is not None)
        self.above.show_value(spec.above)

    def _class_options(self, target: Column) -> list[tuple[object, str]]:
        if self._labels[0] is not target:
            self._labels = target, target.levels[:MAX_CLASSES] or class_labels(target)
        labels = self._labels[1]
        options: list[tuple[object, str]] = [
            (label, label if len(labels) == 2 else tr("{label} or not", label=label)) for label in labels
        ]
        if len(labels) > 2:
            options.insert(0, (EACH, trn("each of the {count}", "each of the {count}", len(labels))))
        return [*options, (ABOVE, tr("above a value"))] if target.kind == "number" else options

    def _choose_class(self, choice: object) -> None:
        if choice == ABOVE:
            self._choose_above(middle_value(self.workspace.table.column(self.workspace.spec.target or "")))
        else:
            self.workspace.change_spec(positive=choice, above=None)

    def _choose_above(self, value: float) -> None:
        self.workspace.change_spec(positive=None, above=value)


class FeaturesControl(Control):
    def __init__(self, tab: TabModel, show_columns: Callable[[], object] | None = None) -> None:
        super().__init__(tab)
        self._show_columns = show_columns
        self.add = button(
            trc("a feature", "add…"), tr(SETTINGS["features"].help), self._offer_columns, "link"
        )
        self.menu = QMenu(self)
        self.chips = Chips(
            Caption(trc("predict", "From") if show_columns else tr(SETTINGS["features"].label)),
            partial(toggle_feature, tab.workspace),
            show_columns or self._offer_columns,
            self.add,
        )
        self.lay_out(self.chips)

    def refresh(self) -> None:
        self.chips.show_names(self.workspace.spec.features or ())

    def _offer_columns(self) -> None:
        workspace, menu = self.workspace, self.menu
        names = [name for name in workspace.table.names if name != workspace.spec.target]
        menu.clear()
        menu.addAction(tr("All the features"), partial(use_all_features, workspace))
        menu.addSeparator()
        for name in names[:MAX_IN_MENU]:
            action = menu.addAction(
                without_shortcut(shortened(name)), partial(toggle_feature, workspace, name)
            )
            action.setCheckable(True)
            action.setChecked(name in (workspace.spec.features or ()))
        if self._show_columns:
            menu.addSeparator()
            menu.addAction(tr("See every column…"), self._show_columns)
        menu.popup(self.add.mapToGlobal(self.add.rect().bottomLeft()))


def exclude(tab: TabModel) -> QWidget:
    tip = tr("Keep the selected rows out of the model, or bring them back.")
    return button(tr("Exclude or include rows"), tip, partial(toggle_excluded, tab.workspace))
