"""Results on their way out of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.document.project import TabState
from core.document.runs import caught_up, run_so_far, snapshot
from core.errors import UserError
from core.words import tr, trc
from gui.files.file_dialogs import ask_to_open, ask_to_save, tables
from gui.files.questions import commit_typing
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.preferences import Preferences


class Exporting:
    """The writers are imported when first used, which keeps start-up short."""

    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences

    def ask_where(self, title: str, word: str, suffix: str, beside: Path | None = None) -> Path | None:
        """Asks where an export goes, and refuses any file that holds the user's work.

        In the name that is suggested, `word` follows the name of the table, or of `beside`.
        """
        from core.files.atomic import refuse_to_overwrite

        document = self._document
        stem = f"{Path(beside or document.workspace.table.name).stem} {word}"
        folder = beside.parent if beside else self._preferences.folder
        if path := ask_to_save(self._window, title, folder, stem, suffix):
            refuse_to_overwrite(path, *document.paths)
        return path

    def write(self, path: Path, write: Callable[[Path], object]) -> None:
        """Calls `write` on the worker. It returns the path of any second file that belongs with this one."""

        def done(beside: object) -> None:
            where = tr("{name} is in {folder}.", name=path.name, folder=path.parent)
            if isinstance(beside, Path):
                also = tr("Keep {name} beside it: that is its data.", name=beside.name)
                self._banner.say(tr("Saved."), f"{where} {also}")
            else:
                self._banner.say(tr("Saved."), where, "good")

        self._document.worker.submit(
            path, lambda: write(path), done, label=tr("Writing {name}", name=path.name)
        )

    def export(self, title: str, word: str, suffix: str, write: Callable[[Path], object]) -> None:
        if path := self.ask_where(title, word, suffix):
            self.write(path, write)

    def trained(self) -> TabState:
        """Gives the tab in front, at rest, and refuses if it has no trained model."""
        commit_typing(self._window)
        self._document.pause()
        workspace = self._document.workspace
        if workspace.is_building:
            raise UserError(tr("The model is still being worked out."), tr("Try that again in a moment."))
        if workspace.run is None or not (workspace.is_trained or len(workspace.run.steps) > 1):
            raise UserError(tr("There is no trained model in this tab yet."), tr("Press Train first."))
        return workspace.state()

    def report(self) -> None:
        from core.files.report import write_report

        commit_typing(self._window)
        self._document.pause()
        project = self._document.project
        self.export(
            tr("Save the report"),
            trc("file name", "report"),
            ".html",
            lambda path: write_report(caught_up(project), path),
        )

    def script(self) -> None:
        from core.files.script import write_script

        self.export(
            tr("Save the script"), trc("file name", "script"), ".py", partial(write_script, self.trained())
        )

    def notebook(self) -> None:
        from core.files.script import write_notebook

        self.export(
            tr("Save the notebook"),
            trc("file name", "notebook"),
            ".ipynb",
            partial(write_notebook, self.trained()),
        )

    def history(self) -> None:
        from core.files.spreadsheets import write_history

        run = self.trained().run
        assert run is not None
        self.export(
            tr("Save the history"), trc("file name", "history"), ".csv", partial(write_history, snapshot(run))
        )

    def coefficients(self) -> None:
        from core.files.spreadsheets import write_coefficients

        write = partial(write_coefficients, run_so_far(self.trained()))
        self.export(tr("Save the coefficients"), trc("file name", "coefficients"), ".csv", write)

    def rows(self) -> None:
        from core.files.spreadsheets import write_rows

        write = partial(write_rows, run_so_far(self.trained()))
        self.export(tr("Save each row’s error"), trc("file name", "rows"), ".csv", write)

    def predictions(self, only_an_id: bool = False) -> None:
        from gui.files.predicting import Predicting

        state = self.trained()
        if state.run and state.run.status == "diverged":
            raise UserError(
                tr("This run diverged, so its predictions mean nothing."),
                tr("Train with a smaller rate first."),
            )
        title = tr("Choose the table to predict")
        if source := ask_to_open(self._window, title, self._preferences.folder, tables()):
            job = Predicting(self._window, self._document.worker, self._banner, self.ask_where, state, source)
            job.with_an_id() if only_an_id else job.with_every_column()
