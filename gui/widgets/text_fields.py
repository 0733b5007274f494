"""These fields take a text, a number or a formula, and show what is wrong with it right beside it."""

import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QSize, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QSizePolicy, QWidget

from core.data.formulas import FUNCTIONS, MAX_CHARACTERS, written_name
from core.data.typed import how_read, typed_number
from core.errors import UserError
from core.formatting import number
from core.words import tr
from gui.theme import theme
from gui.widgets.controls import ENTER, described
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text, announce, set_role, shortened

_WORD = re.compile(r"[^\W\d]\w*$")


def search_field(name: str, typed: Callable[[], object]) -> QLineEdit:
    field = QLineEdit(clearButtonEnabled=True, placeholderText=name)
    field.textChanged.connect(typed)
    return described(field, name, tr("Type part of the name that you want to find."))


class Field(QLineEdit):
    """Takes one short value, and is about as wide as that needs."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        widest = max(metrics.horizontalAdvance(text) for text in (self.placeholderText(), self.text()))
        return QSize(min(max(theme.pixels(92), widest + 22), theme.pixels(130)), metrics.height() + 9)


class TextField(QWidget):
    """Gives `accept` the text when the user has finished, and shows any UserError that it raises."""

    def __init__(
        self, name: str, tip: str, accept: Callable[..., object], field: QLineEdit | None = None
    ) -> None:
        super().__init__()
        self._accept, self._shown = accept, ""
        self.label = Text(name) if isinstance(field, Field) else Caption(name, elides=True)
        self.field = field or described(QLineEdit(), name, tip)
        self.fault = Text(role="error")
        line = row((self.label, 1), field) if isinstance(field, Field) else row(self.label, (self.field, 1))
        self.setLayout(column(line, self.fault, spacing=2))
        self.fault.hide()
        self.field.editingFinished.connect(self.commit)

    def set_name(self, name: str) -> None:
        self.label.setText(name)
        self.field.setAccessibleName(name)

    def show_text(self, text: str) -> None:
        # Whatever is being typed, or has just been refused, stays until the value itself changes.
        if text != self._shown:
            self._shown = text
            self.field.setText(text)
            self.field.home(False)
            self.field.updateGeometry()
            self._say("")

    def read(self, text: str) -> object:
        return text

    def remark(self, text: str) -> str:
        """Returns what to say about a text that was accepted."""
        return ""

    def _say(self, fault: str, remark: str = "") -> None:
        self.fault.show_text(fault or remark)
        set_role(self.fault, "error" if fault else "muted")
        set_role(self.field, "wrong" if fault else "")
        if fault:
            announce(self.field, fault)

    def commit(self) -> None:
        """Hands over the text, if it has changed."""
        text = self.field.text().strip()
        self._say("")
        if text != self._shown:
            try:
                self._accept(self.read(text))
                self._say("", self.remark(text))
            except UserError as error:
                self._say(str(error))


class NumberField(TextField):
    """Takes a number. Given `if_empty`, which says what an empty field means, such a field gives None."""

    def __init__(
        self,
        name: str,
        tip: str,
        accept: Callable[..., object],
        whole: bool = False,
        if_empty: str = "",
        digits: int = 12,
    ) -> None:
        super().__init__(name, tip, accept, Field(name, tip))
        self._whole, self._digits = whole, digits
        self.field.setPlaceholderText(if_empty)

    def show_value(self, value: float | None) -> None:
        self.show_text("" if value is None else number(value, self._digits))

    def remark(self, text: str) -> str:
        return how_read(None, text)

    def read(self, text: str) -> float | None:
        if not text and self.field.placeholderText():
            return None
        value = typed_number(text)
        if value is None:
            raise UserError(
                tr("“{text}” is not a number.", text=shortened(text)) if text else tr("Type a number.")
            )
        if self._whole and not value.is_integer():
            raise UserError(tr("Type a whole number."))
        return int(value) if self._whole else value


class FormulaField(QLineEdit):
    def __init__(self, name: str, tip: str, example: str) -> None:
        super().__init__(placeholderText=example)
        described(self, name, tip)
        self._names = QStringListModel(self)
        self._offered: Sequence[str] = ()
        self.completion = QCompleter(self._names, self)
        self.completion.setWidget(self)
        self.completion.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completion.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completion.activated.connect(self._complete)
        self.textEdited.connect(self._suggest)
        # A popup would take the next click only to close itself. This list takes neither mouse nor keys.
        self._list = QListView()
        self.completion.setPopup(self._list)
        self._list.setParent(self, Qt.WindowType.ToolTip)
        self.installEventFilter(self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current, count = event.key(), self._list.currentIndex(), self.completion.completionCount()
        is_offering = self._list.isVisible()
        if is_offering and key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            line = current.row() + 1 if key == Qt.Key.Key_Down else max(current.row(), 0) - 1
            self._list.setCurrentIndex(self._list.model().index(line % count, 0))
        elif is_offering and key in ENTER and current.isValid():
            self._complete(current.data())
        elif is_offering and key == Qt.Key.Key_Escape:
            self._list.hide()
        else:
            self._list.hide()
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Sees the field's events before the completer, which would hide its loss of the focus."""
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._list.hide()
        elif event.type() == QEvent.Type.ShortcutOverride and self._list.isVisible():
            event.accept()  # so that Esc closes the list and nothing else
            return True
        return False

    def offer_names(self, names: Sequence[str]) -> None:
        if names != self._offered:
            self._offered = names
            own = [written_name(name) for name in names if len(name) < MAX_CHARACTERS]
            self._names.setStringList([*own, *(f"{function}(" for function in FUNCTIONS)])

    def _prefix(self) -> str:
        """Returns as much of a name as stands before the cursor."""
        before = self.text()[: self.cursorPosition()]
        if before.count("`") % 2:
            return before[before.rindex("`") :]
        found = _WORD.search(before[-100:])
        return found[0] if found and not (before.count('"') % 2 or before.count("'") % 2) else ""

    def _suggest(self) -> None:
        prefix = self._prefix()
        self.completion.setCompletionPrefix(prefix)
        if prefix and self.completion.completionCount() and prefix not in self._offered:
            self.completion.complete()
        else:
            self._list.hide()

    def _complete(self, name: str) -> None:
        self.cursorBackward(True, len(self._prefix()))
        self.insert(name)
        self._list.hide()
