"""These protocols say what teaching needs of the main window."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol, cast

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QWidget

from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.panels.view import View
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.state.worker import Worker


class HostTab(Protocol):
    @property
    def shown_views(self) -> tuple[str, ...]: ...
    def view(self, id: str) -> View: ...
    def has_view(self, id: str) -> bool: ...
    def view_title(self, id: str) -> str: ...
    def show_view(self, id: str) -> None: ...
    def hide_answers(self, hidden: bool) -> None: ...


class Host(Protocol):
    worker: Worker
    document: Document
    banner: Banner
    opening: Opening
    saving: Saving
    exporting: Exporting
    preferences: Preferences
    clicker: Callable[[int], bool]

    @property
    def lessons_asked(self) -> SignalInstance: ...
    @property
    def tab(self) -> HostTab: ...
    def show_only(self, views: Sequence[str], bar: Collection[str]) -> None: ...
    def show_everything(self) -> None: ...
    def put_beside(self, panel: QWidget) -> None: ...
    def arrange(self) -> None: ...


def widget_of(host: Host) -> QWidget:
    return cast(QWidget, host)
