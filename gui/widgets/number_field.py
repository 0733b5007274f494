"""A field for one number, typed with either decimal mark, that answers a mistake beside itself."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from core.data.values.numbers import parse_typed
from core.errors import UserError
from core.formatting import number
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text, set_role


class Field(QLineEdit):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(self, name, tip)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(theme.pixels(104), self.fontMetrics().height() + 10)


class NumberField(QWidget):
    """`accept` is given the number when the user has finished, and may refuse it with a UserError.

    With `if_empty`, which says what that means, an empty field gives None.
    """

    def __init__(
        self,
        name: str,
        tip: str,
        accept: Callable[..., object],
        whole: bool = False,
        if_empty: str = "",
    ) -> None:
        super().__init__()
        self._accept, self._whole, self._shown = accept, whole, ""
        self.label = Caption(name, elides=True)
        self.field = Field(name, tip)
        self.field.setPlaceholderText(if_empty)
        self.fault = Text(role="error")
        self.setLayout(column(row((self.label, 1), self.field), self.fault, spacing=2))
        self.fault.hide()
        self.field.editingFinished.connect(self._finish)

    def show_value(self, value: float | None) -> None:
        text = "" if value is None else number(value, 12)
        # Whatever is being typed, or has just been refused, stays until the value itself changes.
        if text != self._shown:
            self._shown = text
            self.field.setText(text)
            self._say("")

    def _say(self, fault: str) -> None:
        self.fault.show_text(fault)
        set_role(self.field, "wrong" if fault else "")

    def _finish(self) -> None:
        text = self.field.text().strip()
        self._say("")
        if text != self._shown:
            try:
                self._accept(self._read(text))
            except UserError as error:
                self._say(str(error))

    def _read(self, text: str) -> float | None:
        if not text and self.field.placeholderText():
            return None
        value = parse_typed(text)
        if value is None:
            raise UserError(f"“{text}” is not a number." if text else "Type a number.")
        if self._whole and not value.is_integer():
            raise UserError("Type a whole number.")
        return int(value) if self._whole else value
