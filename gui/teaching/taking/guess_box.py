"""Where a student makes a guess: one of a few choices, or a number."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from core.errors import UserError
from core.lessons.schema import MAX_CHOICES
from core.words import tr, trc
from gui.widgets.controls import button, described
from gui.widgets.layout import column, holding, row
from gui.widgets.text import Text, set_role
from gui.widgets.text_fields import Field


class ChoiceButton(QPushButton):
    """A button whose text wraps."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.label = Text()
        self.label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        box = column(self.label)
        box.setContentsMargins(10, 6, 10, 6)
        self.setLayout(box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: chosen())

    def show_choice(self, text: str, tip: str) -> None:
        self.label.setText(text)
        described(self, text, tip)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class GuessBox(QWidget):
    def __init__(self, chosen: Callable[[int], object], typed: Callable[[str], object]) -> None:
        super().__init__()
        self._typed = typed
        self.choices = [ChoiceButton(partial(chosen, position)) for position in range(MAX_CHOICES)]
        self.field = Field(tr("Your guess"), tr("Type a number, and press Enter."))
        self.field.setObjectName("lessonGuess")
        self.field.returnPressed.connect(self._submit)
        self.submit = button(
            trc("button", "Guess"), tr("Make this your guess. It is fine to be wrong."), self._submit
        )
        self.fault = Text(role="error")
        self._number = holding(column(row(self.field, self.submit, None), self.fault, spacing=2))
        self.setLayout(column(*self.choices, self._number, spacing=5))

    def ask(self, choices: Sequence[str]) -> None:
        """Asks for one of the choices or, with none, for a number."""
        for i, each in enumerate(self.choices):
            each.setVisible(i < len(choices))
            if i < len(choices):
                each.show_choice(choices[i], self.submit.accessibleDescription())
        self._number.setVisible(not choices)
        self.field.setText("")  # unlike clear(), this also empties its undo
        self._say("")

    @property
    def first(self) -> QWidget:
        return self.choices[0] if self._number.isHidden() else self.field

    def _say(self, fault: str) -> None:
        self.fault.show_text(fault)
        set_role(self.field, "wrong" if fault else "")

    def _submit(self) -> None:
        try:
            self._typed(self.field.text())
        except UserError as error:
            self._say(str(error))
