"""Sets the window's language and region, from the system or from the user's choice."""

import re

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from core.language import ENGLISH, Region, closest_language, own_name, use_language, use_region
from core.words import later, tr

_DATE_PARTS = {"y": "{year:04}", "M": "{month:02}", "d": "{day:02}"}
# Left to itself, Qt may draw Chinese with a Japanese font, in which many characters have other shapes.
_FONTS = {"zh": ["Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC", "Noto Sans SC"]}  # not shown
# Qt's own catalogues lack these labels of its file dialog in some languages.
_QT_GAPS = (later("&Look in:"), later("Files of &type:"))


class _QtTranslator(QTranslator):
    def translate(
        self, context: str, text: str, disambiguation: str | None = None, n: int = -1
    ) -> str | None:
        return tr(text) if text in _QT_GAPS else super().translate(context, text, disambiguation, n) or None


def region_of(locale: QLocale) -> Region:
    """Returns the locale's separators and order of dates. Digits and the minus sign stay as the CSV reader
    takes them, so that what is shown can be typed back.
    """
    if locale.language() == QLocale.Language.C or locale.decimalPoint() not in (".", ","):
        return Region()
    pattern = locale.dateFormat(QLocale.FormatType.ShortFormat)
    order = [_DATE_PARTS[letter] for letter in dict.fromkeys(re.findall(r"[yMd]", pattern))]
    mark = re.search(r"[./-]", pattern)
    date = mark[0].join(order) if mark and len(order) == 3 else Region.date
    return Region(locale.decimalPoint(), locale.groupSeparator(), date)


def can_show(language: str) -> bool:
    """Says whether the system has a font for this language."""
    if (name := own_name(language)).isascii():
        return True
    metrics = QFontMetrics(QApplication.font())
    return all(metrics.inFontUcs4(ord(letter)) for letter in name)


def apply_language(chosen: str) -> str | None:
    """Switches to `chosen`, or if that is empty to the system's language.

    If the language has no font, English is used and that language is returned.
    """
    system = QLocale()
    wanted = closest_language([chosen] if chosen else system.uiLanguages())
    language = wanted if can_show(wanted) else ENGLISH
    use_language(language)
    use_region(region_of(system))
    _translate_qt(language)
    _prefer_fonts(_FONTS.get(language, []))
    return None if language == wanted else wanted


def _prefer_fonts(families: list[str]) -> None:
    """Names the fonts to use for the letters that the system's own font lacks."""
    font = QApplication.font()
    if font.families()[1:] != families:
        font.setFamilies([font.family(), *families])
        QApplication.setFont(font)


def _translate_qt(language: str) -> None:
    """Translates Qt's own dialogs and context menus."""
    app = QCoreApplication.instance()
    assert app is not None
    for old in app.findChildren(QTranslator):
        app.removeTranslator(old)
        old.setParent(None)
    if language != ENGLISH:
        translator, folder = _QtTranslator(app), QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if translator.load(QLocale(language), "qtbase", "_", folder):
            app.installTranslator(translator)
