"""Colours and sizes. Blue is data, orange is the model being trained, dashed grey is the best fit."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from resources import FOLDER

SCHEMES = ("system", "light", "dark")
SMALLEST_TEXT, LARGEST_TEXT = 0.8, 2.0
# Classes differ in shape as well as colour. These are pyqtgraph's names for the shapes.
CLASS_SYMBOLS = ("o", "t1", "s", "d", "t", "p", "star", "h")


@dataclass(frozen=True)
class Colours:
    name: str
    window: str
    card: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    tint: str
    model: str
    model_text: str
    model_tint: str
    best: str
    good: str
    good_tint: str
    bad: str
    bad_tint: str
    # The first is the colour of plain data.
    classes: tuple[str, ...]

    def of_class(self, index: int) -> str:
        return self.classes[index % len(self.classes)]

    def of_run(self, index: int) -> str:
        """For runs kept to compare, which must not look like the data."""
        return self.classes[1 + index % (len(self.classes) - 1)]


LIGHT = Colours(
    name="light",
    window="#f2f4f8",
    card="#ffffff",
    border="#dce1e9",
    outline="#838e9f",
    text="#1b2330",
    muted="#566173",
    faint="#a3acba",
    accent="#1f5fcc",
    on_accent="#ffffff",
    tint="#e9f0fd",
    model="#e06a00",
    model_text="#a84a00",
    model_tint="#fff2e3",
    best="#667183",
    good="#1b7a45",
    good_tint="#e4f5eb",
    bad="#bd2a2a",
    bad_tint="#fdeaea",
    classes=("#2b6cd4", "#c23a7d", "#00876c", "#8a7400", "#7549c9", "#0e8aa6", "#3c4452"),
)
DARK = Colours(
    name="dark",
    window="#12161d",
    card="#1c222c",
    border="#313a48",
    outline="#717d90",
    text="#e8ecf2",
    muted="#a5b0c0",
    faint="#5d6879",
    accent="#7db0ff",
    on_accent="#0d1524",
    tint="#212f47",
    model="#ff9a3d",
    model_text="#ffad61",
    model_tint="#382b1e",
    best="#aab4c3",
    good="#5fd08f",
    good_tint="#19332a",
    bad="#ff8f8f",
    bad_tint="#3e2327",
    classes=("#6aa5ff", "#f283b8", "#3ccfa6", "#dcc94f", "#b397ff", "#5ed3ee", "#d5dae2"),
)


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.scale = 1.0
        self.presenting = False
        self._icons: dict[str, QIcon] = {}

    def pixels(self, at_normal_size: float) -> int:
        return round(at_normal_size * self.scale)

    def line_width(self, at_normal_size: float) -> float:
        return at_normal_size * self.scale * (1.35 if self.presenting else 1)

    def font(self, at_normal_size: float = 12) -> QFont:
        font = QFont(QApplication.font())
        font.setPixelSize(self.pixels(at_normal_size))
        return font

    def icon(self, name: str) -> QIcon:
        if name not in self._icons:
            self._icons[name] = QIcon(str(FOLDER / "icons" / f"{name}.svg"))
        return self._icons[name]

    def apply(self, window: QWidget, scheme: str, scale: float, presenting: bool = False) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
        self.scale, self.presenting = scale, presenting
        QApplication.setPalette(self._palette())
        sizes = {"small": 12, "body": 13, "large": 15, "big": 19, "huge": 26, "arrow": 20}
        window.setStyleSheet(
            Template((FOLDER / "window.qss").read_text(encoding="utf-8")).substitute(
                asdict(self.colours) | {name: self.pixels(size) for name, size in sizes.items()},
                icons=(FOLDER / "icons").as_posix(),
            )
        )
        self.changed.emit()

    def _palette(self) -> QPalette:
        colours, role = self.colours, QPalette.ColorRole
        palette = QPalette(QColor(colours.card), QColor(colours.window))
        for colour, roles in {
            colours.text: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            colours.card: (role.Base, role.ToolTipBase),
            colours.accent: (role.Highlight, role.Link),
            colours.on_accent: (role.HighlightedText,),
            colours.muted: (role.PlaceholderText,),
        }.items():
            for each in roles:
                palette.setColor(each, QColor(colour))
        return palette


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


theme = Theme()
