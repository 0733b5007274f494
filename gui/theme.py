"""The theme holds colours and sizes. Blue is data, orange is the model, and dashed grey is the best fit.

Setting a style sheet restyles every widget, which is slow. So the sheet is set once, and holds no colour of
either scheme and no size of text. Those come from the palette and the fonts.
"""

from dataclasses import dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QListView,
    QTabBar,
    QToolTip,
    QTreeView,
    QWidget,
)

from core.views.drawing import colours as plots
from resources import FOLDER

SCHEMES = ("system", "light", "dark")
MIN_TEXT_SIZE, MAX_TEXT_SIZE = 0.8, 2.0

# These suit both schemes.
BLUE, OUTLINE = "#3778e0", "#7d8899"
# So do these, because the background shows through. Each is a colour and its opacity.
WASHES = {
    "tint": (BLUE, 0.12),
    "model_tint": ("#ff9420", 0.14),
    "good_tint": ("#22a860", 0.14),
    "bad_tint": ("#ee4040", 0.13),
    "border": (OUTLINE, 0.26),
}
TEXT_SIZES = {"small": 12, "body": 13, "large": 15, "big": 19}
_SIZES_BY_ROLE = {
    **TEXT_SIZES,
    **dict.fromkeys(("muted", "link", "error", "caution", "tool", "flat"), TEXT_SIZES["small"]),
    "modes": TEXT_SIZES["large"],
    "long_answer": TEXT_SIZES["big"],
    "answer": 28,
}


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(FOLDER / "icons" / f"{name}.svg"))


@dataclass(frozen=True)
class Colours:
    name: str
    window: str
    faint: str
    accent: str
    on_accent: str
    model_text: str
    good: str
    bad: str
    plot: plots.Palette
    # The rest are the plots' own.
    card: str
    text: str
    muted: str
    model: str
    best: str
    data: str

    def washed(self, wash: str) -> str:
        """Returns the colour that a wash has on a card."""
        return plots.mixed(self.card, *WASHES[wash])


def _scheme(name: str, **own: str) -> Colours:
    plot = plots.palette(name)
    return Colours(
        name,
        plot=plot,
        card=plot.paper,
        text=plot.ink,
        muted=plot.muted,
        model=plot.model,
        best=plot.best,
        data=plot.of("data"),
        **own,
    )


LIGHT = _scheme(
    "light",
    window="#f2f4f8",
    faint="#a3acba",
    accent="#1f5fcc",
    on_accent="#ffffff",
    model_text="#a84a00",
    good="#1b7a45",
    bad="#bd2a2a",
)
DARK = _scheme(
    "dark",
    window="#12161d",
    faint="#5d6879",
    accent="#7db0ff",
    on_accent="#0d1524",
    model_text="#ffad61",
    good="#5fd08f",
    bad="#ff8f8f",
)


def size_text(widget: QWidget) -> None:
    """Gives a widget the size of text that its role asks for."""
    role = widget.property("role")
    if role is not None and isinstance(widget, QLabel | QAbstractButton | QComboBox | QTabBar):
        role = "small" if role == "heading" and isinstance(widget, QLabel) else role
        font = widget.font()
        font.setPixelSize(theme.pixels(_SIZES_BY_ROLE.get(role, TEXT_SIZES["body"])))
        widget.setFont(font)


def _follows_theme(widget: QWidget) -> bool:
    """Says whether the style sheet may give this widget a colour of the palette, or a length in ex."""
    has_role = bool(widget.property("role")) and not isinstance(widget, QLabel)
    return has_role or isinstance(widget, QCheckBox | QComboBox | QListView | QTreeView)


def repolish(widget: QWidget) -> None:
    """Has the style sheet look at the widget's role, the palette and the font again."""
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.scale = 1.0
        self.presenting = False

    def pixels(self, at_normal_size: float) -> int:
        return round(at_normal_size * self.scale)

    def font(self, at_normal_size: float = 12) -> QFont:
        font = QFont(QApplication.font())
        font.setPixelSize(self.pixels(at_normal_size))
        return font

    def apply(self, window: QWidget, scheme: str, scale: float, presenting: bool = False) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
        self.scale, self.presenting = scale, presenting
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
        QApplication.setPalette(palette := self._palette())
        QToolTip.setPalette(palette)
        QApplication.setFont(self.font(TEXT_SIZES["body"]))
        QApplication.setFont(self.font(TEXT_SIZES["small"]), "QHeaderView")  # type: ignore[arg-type]
        for widget in window.findChildren(QWidget):
            size_text(widget)
            if _follows_theme(widget):
                if widget.isVisible():
                    repolish(widget)
                else:
                    widget.installEventFilter(self)
        if not window.styleSheet():
            window.setStyleSheet(self._sheet())
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Gives a hidden widget its new look when it is shown."""
        if event.type() == QEvent.Type.Show and isinstance(watched, QWidget):
            watched.removeEventFilter(self)
            repolish(watched)
        return False

    def _sheet(self) -> str:
        washes = {name: faded(*wash).name(QColor.NameFormat.HexArgb) for name, wash in WASHES.items()}
        return Template((FOLDER / "window.qss").read_text(encoding="utf-8")).substitute(
            washes, blue=BLUE, outline=OUTLINE, icons=(FOLDER / "icons").as_posix()
        )

    def _palette(self) -> QPalette:
        colours, role = self.colours, QPalette.ColorRole
        texts = role.WindowText, role.Text, role.ButtonText
        palette = QPalette(QColor(colours.card), QColor(colours.window))
        for colour, roles in {
            colours.text: (*texts, role.ToolTipText),
            colours.card: (role.Base, role.ToolTipBase),
            colours.accent: (role.Highlight, role.Link),
            colours.muted: (role.PlaceholderText,),
            colours.bad: (role.BrightText,),
            colours.model_text: (role.LinkVisited,),
        }.items():
            for each in roles:
                palette.setColor(each, QColor(colour))
        palette.setColor(role.HighlightedText, QColor(colours.on_accent))
        for each in texts:
            palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
        return palette


theme = Theme()
