"""Getting a table or a project into the window. Whatever goes wrong, the window keeps what it had."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.analysis.first_choices import first_spec
from core.data.editing import empty_table
from core.data.read.reader import read_table, read_text
from core.document.opening import opening_spec
from core.document.tab_state import TabState
from core.engine.problem import prepare
from core.engine.run import start_run
from core.engine.settings import Method, Mode, Spec
from core.errors import UserError
from core.table import ReadOptions, Table
from gui.files.file_dialogs import TABLES_AND_PROJECTS, ask_to_open
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.panels.reading import ReadingDialog
from gui.state.document import Document, sample_state
from gui.state.preferences import Preferences
from gui.state.prepared import warmed_up
from gui.state.workspace import Source

if TYPE_CHECKING:
    from core.files.project import Project

# A table's first state, and why it makes no model if it does not.
Arrival = tuple[TabState, UserError | None]


def _read(source: Path | str, options: ReadOptions) -> Table:
    return (
        read_table(source, options)
        if isinstance(source, Path)
        else read_text(source, "Pasted cells", options)
    )


def _arrive(table: Table, wants_classes: bool) -> Arrival:
    state = TabState(table, opening_spec(table, wants_classes))
    try:
        return replace(state, run=start_run(warmed_up(prepare(table, state.spec)), Method())), None
    except UserError as error:
        return state, error.with_traceback(None)


class Opening:
    def __init__(
        self, window: QWidget, document: Document, banner: Banner, saving: Saving, preferences: Preferences
    ) -> None:
        self._window, self._document, self._banner = window, document, banner
        self._saving, self._preferences = saving, preferences

    def ask_for_file(self) -> None:
        if path := ask_to_open(
            self._window, "Open a table or a project", self._preferences.folder, TABLES_AND_PROJECTS
        ):
            self.open_file(path)

    def open_file(self, path: Path, patience: float = 0.0) -> None:
        wants_classes = self._document.mode == "logistic"

        def work() -> "Project | Arrival":
            from core.files.project import is_project, load_project

            return load_project(path) if is_project(path) else _arrive(read_table(path), wants_classes)

        def done(result: "Project | Arrival") -> None:
            self._preferences.remember(path)
            if isinstance(result, tuple):
                self._offer(result, path)
            else:
                self._banner.dismiss()
                self._saving.unless_work_is_lost(partial(self._document.show_project, result, path))

        def failed(error: UserError) -> None:
            may_be_text = (
                path.suffix.lower() in (".csv", ".tsv", ".txt") and path.is_file() and path.stat().st_size
            )
            self._banner.refuse(error, [self._other_reading(path)] if may_be_text else [])

        self._document.worker.submit(
            "open", work, done, failed, label=f"Opening {path.name}", patience=patience
        )

    def paste_table(self) -> None:
        text = QGuiApplication.clipboard().text()
        if not text.strip():
            raise UserError("There are no cells to paste.", "Copy some from a spreadsheet first.")
        self.open_table(lambda: _read(text, ReadOptions()), text)

    def open_sample(self, name: str) -> None:
        self._document.worker.submit(
            "open", partial(sample_state, name), self._show, label="Opening the sample"
        )

    def new_table(self) -> None:
        self._show(TabState(empty_table(), Spec(target="y", features=("x",), mode=self._document.mode)))

    def send_to_other_tab(self) -> None:
        workspace = self._document.workspace
        other: Mode = "logistic" if workspace.mode == "linear" else "linear"
        self._show(
            TabState(workspace.table, first_spec(workspace.table, other)),
            workspace.source,
            not workspace.edits.past,
        )

    def show_reading(self, source: Source = None) -> None:
        """Of the current table, or of a file that could not be opened."""
        workspace = self._document.workspace
        table, origin = (None, source) if source else (workspace.table, workspace.source)
        dialog = ReadingDialog(
            self._window, self._document.worker, table, partial(_read, origin) if origin else None
        )
        dialog.chosen.connect(lambda chosen: self.open_table(lambda: chosen, origin))
        dialog.open()

    def _other_reading(self, source: Source) -> tuple[str, Callable[[], None]]:
        return "Choose how to read it…", partial(self.show_reading, source)

    def open_table(self, read: Callable[[], Table], source: Source = None) -> None:
        wants_classes = self._document.mode == "logistic"
        self._document.worker.submit(
            "open",
            lambda: _arrive(read(), wants_classes),
            partial(self._offer, source=source),
            label="Reading",
        )

    def _offer(self, arrival: Arrival, source: Source) -> None:
        state, error = arrival
        show = partial(self._show, state, source, isinstance(source, Path))
        if error is None:
            show()
        else:
            self._banner.refuse(error, [("Open it anyway", show), self._other_reading(source)])

    def _show(self, state: TabState, source: Source = None, is_safe: bool = True) -> None:
        self._document.worker.cancel("open")
        self._banner.dismiss()
        self._saving.unless_work_is_lost(
            partial(self._document.show_table, state, source, is_safe), state.spec.mode
        )
