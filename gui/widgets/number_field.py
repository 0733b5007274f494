"""These fields show what is wrong with a typed value right beside it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from core.data.typed import how_read, typed_number
from core.errors import UserError
from core.formatting import number
from core.words import tr
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text, announce, set_role, shortened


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
        self.field.editingFinished.connect(self._finish)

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

    def _finish(self) -> None:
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
