"""Keeps a copy of unsaved work while the app runs, and offers it back if the app did not close properly."""

import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from core.document.opening import with_both_tabs
from core.document.project import Project
from core.document.unsaved import NOTHING, Work, would_lose
from core.errors import UserError
from core.files.project import load_project, save_project
from core.words import tr
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.process import data_folder
from gui.state.document import Document
from gui.widgets.notice import Offer

if TYPE_CHECKING:
    from core.lessons.draft import Draft

SECONDS_TO_COPY = 2
# Where computers share a home folder, none can see whether another's process lives. So a living window
# renews its locks, and a lock that has not been renewed for a while has expired.
SECONDS_TO_RENEW, SECONDS_TO_EXPIRE = 15, 120
# A larger table is not written out again just for its settings.
CHEAP_CELLS = 1_000_000


def recovery_folder() -> Path:
    return data_folder() / "recovery"


@dataclass(frozen=True)
class _Copy:
    """This holds the parts of the work that are unsaved."""

    project: Project | None
    draft: "Draft | None"

    @property
    def parts(self) -> Work:
        return (Work.PROJECT if self.project else Work.NONE) | (Work.DRAFT if self.draft else Work.NONE)


class _CopyFolder:
    """This folder holds one window's copy, and is locked for as long as a window looks after it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._project_file, self._draft_file = folder / "work.dlab", folder / "lesson.json"
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(1000 * SECONDS_TO_EXPIRE)

    @property
    def is_claimed(self) -> bool:
        return self._lock.isLocked()

    @property
    def has_copy(self) -> bool:
        return self._project_file.exists() or self._draft_file.exists()

    def claim(self) -> bool:
        return self.is_claimed or self._lock.tryLock(0)

    def renew(self) -> None:
        if self.is_claimed:
            with suppress(OSError):
                Path(self._lock.fileName()).touch()

    def release(self) -> None:
        self._lock.unlock()

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()

    def write(self, copy: _Copy) -> None:
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            self.claim()
            self.folder.mkdir(mode=0o700, exist_ok=True)
            if copy.draft:
                copy.draft.write_copy(self._draft_file)
            else:
                self._draft_file.unlink(missing_ok=True)
            if copy.project:
                save_project(copy.project, self._project_file)
            else:
                self._project_file.unlink(missing_ok=True)
        except OSError as error:
            raise UserError(str(error)) from error

    def read(self) -> _Copy:
        from core.lessons.draft import Draft

        return _Copy(
            with_both_tabs(load_project(self._project_file)) if self._project_file.exists() else None,
            Draft.read_copy(self._draft_file) if self._draft_file.exists() else None,
        )


class Recovery(QObject):
    def __init__(self, document: Document, banner: Banner, saving: Saving) -> None:
        super().__init__(document)
        self._document, self._banner, self._saving = document, banner, saving
        self._own = _CopyFolder(recovery_folder() / uuid.uuid4().hex)
        self._offered: _CopyFolder | None = None
        # Restored copies stay until this window has made its own, so there is no moment without one.
        self._restored: list[_CopyFolder] = []
        self._has_warned = self._is_closed = False
        self._copy_timer = QTimer(self, interval=1000 * SECONDS_TO_COPY, singleShot=True)
        self._copy_timer.timeout.connect(self.copy_now)
        self._renewal_timer = QTimer(self, interval=1000 * SECONDS_TO_RENEW)
        self._renewal_timer.timeout.connect(self.renew)
        self._renewal_timer.start()
        document.changed.connect(self._copy_soon)

    # This window's copy.

    @property
    def is_copy_due(self) -> bool:
        """Says whether some change has not reached the copy yet."""
        return self._copy_timer.isActive() or self._document.worker.is_busy("recovery")

    def _copy_soon(self) -> None:
        if not (self._copy_timer.isActive() or self._is_closed):
            self._copy_timer.start()

    def copy_now(self) -> None:
        worker, restored = self._document.worker, list(self._restored)
        if worker.is_busy("recovery"):
            self._copy_soon()
        elif (copy := self._unsaved_work(only_if_cheap=True)).parts:
            write = partial(self._own.write, copy)
            worker.submit("recovery", write, lambda _: self._clear_restored(restored), self._warn_once)
        else:
            self._own.clear()
            self._clear_restored(restored)

    def keep_if_unsaved(self) -> None:
        """Makes a copy at once, for a window that may be ended without being closed, as by Ctrl-C."""
        if not self._is_closed and (copy := self._unsaved_work(only_if_cheap=False)).parts:
            self._document.worker.cancel("recovery")
            with suppress(UserError):
                self._own.write(copy)
                self._clear_restored(list(self._restored))

    def _unsaved_work(self, only_if_cheap: bool) -> _Copy:
        """Collects what is unsaved. `only_if_cheap` leaves out a large project with only new settings."""
        document, project, unsaved = self._document, self._document.project, self._document.unsaved
        is_large = any(tab.table.rows * len(tab.table.columns) > CHEAP_CELLS for tab in project.tabs.values())
        is_skipped = only_if_cheap and is_large and not would_lose(project, NOTHING, document.disk)
        return _Copy(
            project if Work.PROJECT in unsaved and not is_skipped else None,
            document.draft if Work.DRAFT in unsaved else None,
        )

    def _clear_restored(self, folders: list[_CopyFolder]) -> None:
        for folder in folders:
            folder.clear()
            self._restored.remove(folder)

    def _warn_once(self, _: UserError) -> None:
        """Warns, but never over another message, which may be that the project could not be saved."""
        if not self._has_warned and self._banner.isHidden():
            self._has_warned = True
            self._banner.say(
                tr("No recovery copy (an automatic backup of your work) can be saved on this computer."),
                tr("Save your work often."),
                "warning",
            )

    def renew(self) -> None:
        """Renews this window's locks, and offers any copy whose lock has expired since the last look."""
        for folder in filter(None, (self._own, self._offered, *self._restored)):
            folder.renew()
        # While this computer slept, another may have taken the copy for a leftover.
        if self._own.is_claimed and not self._own.has_copy:
            self._copy_soon()
        if self._banner.isHidden():
            self.offer_leftovers()

    def close(self) -> None:
        """Deletes the copy, once the worker has stopped. An offer that was not answered is made next time."""
        self._is_closed = True
        self._copy_timer.stop()
        self._renewal_timer.stop()
        self._own.clear()
        self._clear_restored(list(self._restored))
        if self._offered:
            self._offered.release()

    # Copies that other windows have left.

    def offer_leftovers(self) -> None:
        if self._offered:
            return
        ours = [each.folder for each in (self._own, *self._restored)]
        for path in sorted(recovery_folder().glob("*/")):
            leftover = _CopyFolder(path)
            if path in ours or not leftover.claim():
                continue
            if not leftover.has_copy:
                leftover.clear()
                continue
            self._offered = leftover
            offers: list[Offer] = [
                (tr("Restore it"), partial(self._restore, leftover)),
                (tr("Delete it"), self._discard),
            ]
            self._banner.say(
                tr("Descent Lab did not close properly."),
                tr("The app has a copy of the work that was not saved."),
                "warning",
                offers,
            )
            return

    def _discard(self) -> None:
        if self._offered:
            self._offered.clear()
        self._offered = None
        self.offer_leftovers()

    def _restore(self, leftover: _CopyFolder) -> None:
        def show(copy: _Copy) -> None:
            if copy.draft:
                self._document.start_draft(copy.draft)
            if copy.project:
                self._document.restore(copy.project)
            self._restored.append(leftover)
            self._offered = None
            self.copy_now()
            self.offer_leftovers()

        def done(copy: _Copy) -> None:
            self._saving.unless_work_is_lost(partial(show, copy), copy.parts)

        def failed(error: UserError) -> None:
            self._banner.refuse(error, [(tr("Delete it"), self._discard)])

        self._document.worker.submit("open", leftover.read, done, failed, label=tr("Restoring the work"))
