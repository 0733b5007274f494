"""Where a student makes a guess: one of a few choices, or a number."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from core.errors import UserError
from core.lessons.schema import MOST_CHOICES
from gui.widgets.controls import button, described
from gui.widgets.layout import column, holding, row
from gui.widgets.number_field import Field
from gui.widgets.text import Text, set_role


class ChoiceButton(QPushButton):
    """A button whose text wraps."""

    def __init__(self, chosen: Callable[[str], object]) -> None:
        super().__init__()
        self.label = Text()
        self.label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        box = column(self.label)
        box.setContentsMargins(10, 6, 10, 6)
        self.setLayout(box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.show_choice("Choice")
        self.clicked.connect(lambda: chosen(self.accessibleName()))

    def show_choice(self, text: str) -> None:
        self.label.setText(text)
        described(self, text, "Make this your guess. A wrong guess costs nothing.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class GuessBox(QWidget):
    def __init__(self, guessed: Callable[[str], object]) -> None:
        super().__init__()
        self._guessed = guessed
        self.choices = [ChoiceButton(guessed) for _ in range(MOST_CHOICES)]
        self.field = Field("Your guess", "Type a number, with a point or a comma, and press Enter.")
        self.field.setObjectName("lessonGuess")
        self.field.returnPressed.connect(self._submit)
        self.submit = button("Guess", "Make this number your guess.", self._submit)
        self.fault = Text(role="error")
        self._number = holding(column(row(self.field, self.submit, None), self.fault, spacing=2))
        self.setLayout(column(*self.choices, self._number, spacing=5))

    def ask(self, choices: Sequence[str]) -> None:
        """With no choices, for a number."""
        for i, each in enumerate(self.choices):
            each.setVisible(i < len(choices))
            if i < len(choices):
                each.show_choice(choices[i])
        self._number.setVisible(not choices)
        self.field.clear()
        self._say("")

    @property
    def first(self) -> QWidget:
        return self.choices[0] if self._number.isHidden() else self.field

    def _say(self, fault: str) -> None:
        self.fault.show_text(fault)
        set_role(self.field, "wrong" if fault else "")

    def _submit(self) -> None:
        try:
            self._guessed(self.field.text())
        except UserError as error:
            self._say(str(error))
