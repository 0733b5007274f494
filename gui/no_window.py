"""Saying why the window cannot open, without Qt."""

import os
import sys

from core.words import tr

CANNOT_OPEN = 2
_ERROR_ICON = 0x10


def qt_will_not_load(error: ImportError) -> None:
    _say(tr("Descent Lab cannot open its window ({detail}).", detail=str(error)), _advice())


def qt_has_no_screen() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        _say(tr("Descent Lab cannot open its window: there is no display."))
    else:
        _say(
            tr("Descent Lab cannot open its window: a library is missing, or the display refused it."),
            _advice(),
        )


def _advice() -> str:
    if sys.platform == "linux":
        return tr("`python scripts/start.py` names the system libraries to install.")
    if sys.platform == "win32":
        return tr("It needs Windows 10 or later. If this is one, install Descent Lab again.")
    return tr("Check that this system is new enough, and install Descent Lab again.")


def _say(*sentences: str) -> None:
    text = " ".join([*sentences, tr("The fit and predict commands need no window.")])
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)
    elif sys.platform == "win32":  # a program that was started from its icon has no console
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, text, "Descent Lab", _ERROR_ICON)
