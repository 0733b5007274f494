"""A copy of unsaved work, kept only while the app runs, and offered back if it did not end well."""

import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from core.document.opening import with_both_tabs
from core.document.project import Project
from core.document.unsaved import NOTHING, Disk, would_lose
from core.errors import UserError
from core.files.project import load_project, save_project
from core.words import tr
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.state.document import Document

SECONDS_TO_COPY = 2
# A larger table is not written out again just for its settings.
CHEAP_CELLS = 1_000_000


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
        elif self._is_worth_a_copy():
            project = document.project
            document.worker.submit("recovery", lambda: self._write(project), failed=self._warn_once)
        else:
            self._own.clear()

    def _is_worth_a_copy(self) -> bool:
        document, project = self._document, self._document.project
        is_cheap = all(
            tab.table.rows * len(tab.table.columns) <= CHEAP_CELLS for tab in project.tabs.values()
        )
        return document.is_unsaved and (is_cheap or would_lose(project, NOTHING, document.disk))

    def _write(self, project: Project) -> None:
        try:
            self._own.folder.parent.mkdir(parents=True, exist_ok=True)
            self._own.claim()
            self._own.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise UserError(str(error)) from error
        save_project(project, self._own.copy)

    def _warn_once(self, _: UserError) -> None:
        """Never over another message, which may be that the project itself could not be saved."""
        if not self._has_warned and self._banner.isHidden():
            self._has_warned = True
            self._banner.say(
                tr("No recovery copy can be kept on this computer."), tr("Save your work often."), "warning"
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
            offers = [(tr("Restore it"), self._restore), (tr("Delete it"), self._discard)]
            self._banner.say(
                tr("Descent Lab did not close properly."), tr("Its unsaved work was kept."), "warning", offers
            )
            return

    def _discard(self) -> None:
        if self._offered:
            self._offered.clear()
        self._offered = None
        self.offer_leftovers()

    def _restore(self) -> None:
        if (shelf := self._offered) is None:
            return

        def show(project: Project) -> None:
            self._document.start(project, disk=Disk(NOTHING))
            # The old copy becomes this window's own, so there is no moment without one.
            self._own.clear()
            self._own, self._offered = shelf, None
            self.offer_leftovers()

        def done(project: Project) -> None:
            self._saving.unless_work_is_lost(lambda: show(project))

        def failed(error: UserError) -> None:
            self._banner.refuse(error, [(tr("Delete it"), self._discard)])

        self._document.worker.submit(
            "open",
            lambda: with_both_tabs(load_project(shelf.copy)),
            done,
            failed,
            label=tr("Restoring the work"),
        )

    def keep_if_unsaved(self) -> None:
        """For a window that is ended without being closed, as by Ctrl-C."""
        if not self._is_closed and self._document.is_unsaved:
            with suppress(UserError):
                self._write(self._document.project)

    def close(self) -> None:
        """After the worker has stopped. Work that was offered and not answered stays for next time."""
        self._is_closed = True
        self._timer.stop()
        self._own.clear()
        if self._offered:
            self._offered.release()
