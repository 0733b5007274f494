"""The field for a formula offers to complete the name that is being typed."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from core.data.formulas import FUNCTIONS, MAX_CHARACTERS, written_name
from gui.widgets.controls import described

_WORD = re.compile(r"[^\W\d]\w*$")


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
        elif popup := self.completion.popup():
            popup.hide()

    def _complete(self, name: str) -> None:
        self.cursorBackward(True, len(self._prefix()))
        self.insert(name)
        if popup := self.completion.popup():
            popup.hide()
