"""A copy of unsaved work, kept only while the app runs, and offered back if it did not end well."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from core.errors import UserError
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.state.document import Document

if TYPE_CHECKING:
    from core.files.project import Project

SECONDS_TO_COPY = 2


def recovery_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
        / "DescentLab"
        / "recovery"
    )


class _Shelf:
    """One window's folder. Its lock is held for as long as that window's process lives."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.copy = folder, folder / "work.dlab"
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


class Recovery(QObject):
    def __init__(self, document: Document, banner: Banner, saving: Saving) -> None:
        super().__init__(document)
        self._document, self._banner, self._saving = document, banner, saving
        self._own = _Shelf(recovery_folder() / uuid.uuid4().hex)
        self._offered: _Shelf | None = None
        self._has_warned = self._is_closed = False
        self._timer = QTimer(self, interval=1000 * SECONDS_TO_COPY, singleShot=True)
        self._timer.timeout.connect(self.copy_now)
        document.changed.connect(self._copy_soon)

    def _copy_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def copy_now(self) -> None:
        document = self._document
        if document.worker.is_busy("recovery"):
            self._copy_soon()
        elif document.would_lose():
            project = document.project()
            document.worker.submit("recovery", lambda: self._write(project), failed=self._warn_once)
        else:
            self._own.clear()

    def _write(self, project: "Project") -> None:
        from core.files.project import save_project

        try:
            self._own.folder.parent.mkdir(parents=True, exist_ok=True)
            self._own.claim()
            self._own.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise UserError(str(error)) from error
        save_project(project, self._own.copy)

    def _warn_once(self, _: UserError) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._banner.say(
                "No recovery copy can be kept on this computer.", "Save your work often.", "warning"
            )

    def offer_leftovers(self) -> None:
        for folder in sorted(recovery_folder().glob("*/")):
            shelf = _Shelf(folder)
            if folder == self._own.folder or not shelf.claim():
                continue
            if not shelf.copy.exists():
                shelf.clear()
                continue
            self._offered = shelf
            offers = [("Restore it", self._restore), ("Delete it", self._discard)]
            self._banner.say(
                "Descent Lab did not close properly.", "Its unsaved work was kept.", "warning", offers
            )
            return

    def _discard(self) -> None:
        if self._offered:
            self._offered.clear()
        self._offered = None
        self.offer_leftovers()

    def _restore(self) -> None:
        from core.files.project import load_project

        if (shelf := self._offered) is None:
            return

        def show(project: "Project") -> None:
            self._document.show_project(project, None)
            # The old copy becomes this window's own, so there is no moment without one.
            self._own.clear()
            self._own, self._offered = shelf, None
            self.offer_leftovers()

        def done(project: "Project") -> None:
            self._saving.unless_work_is_lost(lambda: show(project))

        def failed(error: UserError) -> None:
            self._banner.refuse(error, [("Delete it", self._discard)])

        self._document.worker.submit(
            "open", lambda: load_project(shelf.copy), done, failed, label="Restoring"
        )

    def keep_if_unsaved(self) -> None:
        """For a window that is ended without being closed, as by Ctrl-C."""
        if not self._is_closed and self._document.would_lose():
            with suppress(UserError):
                self._write(self._document.project())

    def close(self) -> None:
        """After the worker has stopped. Work that was offered and not answered stays for next time."""
        self._is_closed = True
        self._timer.stop()
        self._own.clear()
        if self._offered:
            self._offered.release()
