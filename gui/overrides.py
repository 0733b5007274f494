"""Keeps an error in a method that Qt calls, such as paintEvent, from becoming a native crash.

Python 3.11 puts off making the exception object for an error such as an IndexError until something catches
it. PySide 6.12 takes the bare message for that object, and reads and writes memory through it. So each such
method is wrapped to catch the error and raise it again. Later Pythons always make the object at once.
"""

import re
import sys
from collections.abc import Callable
from functools import partial, wraps
from inspect import isfunction
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsItem

# Slots are left alone, because PySide counts their parameters to decide what to pass them.
_CALLED_BY_QT = re.compile(
    r"\w+Event|event(Filter)?|\w*[sS]izeHint|heightForWidth|paint|draw(Back|Fore)ground|showPopup"
    r"|data|headerData|setData|flags|(row|column)Count|(create|close)Editor|set(Editor|Model)Data"
)


def guard_overrides() -> None:
    """Wraps those methods in every Qt class that the window defines from now on."""
    if sys.version_info < (3, 12):
        for base in (QObject, QGraphicsItem):
            base.__init_subclass__ = classmethod(partial(_guard_class, base))  # type: ignore[assignment]


def _guard_class(base: Any, cls: Any) -> None:
    super(base, cls).__init_subclass__()
    if cls.__module__.startswith("gui."):
        for name, method in list(vars(cls).items()):
            if isfunction(method) and _CALLED_BY_QT.fullmatch(name):
                setattr(cls, name, _guarded(method))


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return method(*args, **kwargs)
        except BaseException:
            raise  # catching it has made the exception object

    return call
