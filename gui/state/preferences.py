"""The preferences are what the app remembers between launches."""

from hashlib import sha256
from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings, QStandardPaths

from gui.theme import MAX_TEXT_SIZE, MIN_TEXT_SIZE, SCHEMES

MAX_RECENT = 8


class Preferences(msgspec.Struct):
    scheme: str = "system"
    text_size: float = 1.0
    recent: list[str] = []
    language: str = ""  # the system's
    # These are the digests of the lesson files that this user has had, and so may see the answers of.
    own_lessons: list[str] = []

    @classmethod
    def load(cls) -> "Preferences":
        try:
            saved = msgspec.json.decode(str(_store().value("preferences", "{}")), type=cls)
        except msgspec.MsgspecError:
            return cls()
        is_valid = saved.scheme in SCHEMES and MIN_TEXT_SIZE <= saved.text_size <= MAX_TEXT_SIZE
        return saved if is_valid else msgspec.structs.replace(saved, scheme="system", text_size=1.0)

    def save(self) -> None:
        _store().setValue("preferences", msgspec.json.encode(self).decode())

    def remember(self, path: Path) -> None:
        # A name that is not valid Unicode cannot be stored, and is only a convenience lost.
        if (name := str(path.absolute())).isprintable():
            self.recent = list(dict.fromkeys([name, *self.recent]))[:MAX_RECENT]
            self.save()

    def forget_recent(self) -> None:
        self.recent = []
        self.save()

    def own(self, *lesson_sources: str) -> None:
        self.own_lessons = list(dict.fromkeys([*self.own_lessons, *map(_digest, lesson_sources)]))
        self.save()

    def owns(self, lesson_source: str) -> bool:
        return _digest(lesson_source) in self.own_lessons

    @property
    def folder(self) -> Path:
        """Gives the folder in which a file dialog starts."""
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        places = [*(Path(name).parent for name in self.recent[:1]), Path(documents)]
        return next((place for place in places if place.is_absolute() and place.is_dir()), Path.home())


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:20]


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "DescentLab", "window")
