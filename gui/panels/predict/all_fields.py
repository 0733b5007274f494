"""Every field in one list, which is as quick with a thousand as with ten."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from core.analysis.prediction_fields import Field
from core.model.features import shown_level
from core.words import tr
from gui.panels.predict.field_row import label_options
from gui.state.workspace import Workspace
from gui.theme import theme
from gui.widgets.controls import Choice, described
from gui.widgets.text import as_tooltip, shortened
from gui.widgets.text_table import LEFT, NO_PARENT, Index, Role

NAME, VALUE, REMARK = range(3)


class _Fields(QAbstractTableModel):
    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.fields: tuple[Field, ...] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.fields)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 3

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_open = index.column() == VALUE and self.fields[index.row()].idle is None
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if is_open else super().flags(index)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return (tr("Feature"), tr("Your value"), tr("Usual value"))[section]
        return LEFT if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        field = self.fields[index.row()]
        if role == Role.BackgroundRole and index.column() == VALUE and field.idle is None:
            return QColor(theme.colours.washed("tint"))
        if role == Role.ForegroundRole and index.column() == REMARK:
            return QColor(theme.colours.muted)
        if role == Role.ToolTipRole:
            return as_tooltip(str(field.idle or field.name))
        if role != Role.DisplayRole:
            return None
        if index.column() == VALUE:
            text = "" if field.idle else self.workspace.typed.get(field.name, "")
            return shown_level(text) if field.levels else text
        return shortened(field.name) if index.column() == NAME else str(field.idle or field.usual_text)


class _Editors(QStyledItemDelegate):
    """They report each key, so that the answer follows the typing."""

    def __init__(self, parent: QObject, model: _Fields) -> None:
        super().__init__(parent)
        self._model = model

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field, workspace = self._model.fields[index.row()], self._model.workspace
        text, name = workspace.typed.get(field.name, ""), shortened(field.name)

        def report(text: str) -> None:
            workspace.type_in(field.name, text)

        if field.levels:
            choice = Choice(name, tr("Choose a label to predict for."), report, label_options(field))
            choice.show_value(text)
            choice.setParent(parent)
            return choice
        editor = QLineEdit(text, parent, placeholderText=field.usual_text)
        editor.setAccessibleName(name)
        editor.textChanged.connect(report)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: object, index: Index) -> None:
        pass


class AllFields(QTableView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        described(
            self, tr("Every field"), tr("Type a value beside any feature. The most important come first.")
        )
        self.fields = _Fields(self, workspace)
        self.setModel(self.fields)
        self.setItemDelegate(_Editors(self, self.fields))
        self.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(REMARK, QHeaderView.ResizeMode.Stretch)

    def show_fields(self, fields: tuple[Field, ...]) -> None:
        if fields is not self.fields.fields:
            self.fields.beginResetModel()
            self.fields.fields = fields
            self.fields.endResetModel()
            self.verticalHeader().setDefaultSectionSize(theme.pixels(28))
            self.setColumnWidth(NAME, theme.pixels(170))
            self.setColumnWidth(VALUE, theme.pixels(130))
            for i, field in enumerate(fields):
                if field.idle:
                    self.setRowHeight(i, theme.pixels(56))
        self.viewport().update()
