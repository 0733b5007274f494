"""What the app remembers between launches."""

from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings

from gui.theme import LARGEST_TEXT, SCHEMES, SMALLEST_TEXT

MOST_RECENT = 8


class Preferences(msgspec.Struct):
    scheme: str = "system"
    text_size: float = 1.0
    recent: list[str] = []

    @classmethod
    def load(cls) -> "Preferences":
        try:
            saved = msgspec.json.decode(str(_store().value("preferences", "{}")), type=cls)
        except msgspec.MsgspecError:
            return cls()
        is_sound = saved.scheme in SCHEMES and SMALLEST_TEXT <= saved.text_size <= LARGEST_TEXT
        return saved if is_sound else cls(recent=saved.recent)

    def save(self) -> None:
        _store().setValue("preferences", msgspec.json.encode(self).decode())

    def remember(self, path: Path) -> None:
        # A name that is not valid Unicode cannot be stored, and is only a convenience lost.
        if (name := str(path.absolute())).isprintable():
            self.recent = list(dict.fromkeys([name, *self.recent]))[:MOST_RECENT]
            self.save()

    def forget_recent(self) -> None:
        self.recent = []
        self.save()

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        return Path(self.recent[0]).parent if self.recent else Path.home()


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "DescentLab", "window")
