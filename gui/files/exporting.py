"""Results on their way out of the window."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from core.document.tab_state import TabState
from core.errors import UserError
from gui.files.file_dialogs import ask_to_open, ask_to_save, tables
from gui.files.pictures import Filming, photograph
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.preferences import Preferences

SECONDS_PER_FRAME = 0.12


def _write_png(image: QImage, path: Path) -> None:
    from core.files.atomic import replacing

    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as file:
        file.write(buffer.data().data())


class Exporting:
    """The writers are imported when first used, which keeps start-up short."""

    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences

    def _ask(self, what: str, suffix: str) -> Path | None:
        stem = f"{Path(self._document.workspace.table.name).stem} {what}"
        return ask_to_save(self._window, f"Save the {what}", self._preferences.folder, stem, suffix)

    def _write(
        self, path: Path, write: Callable[[Path], object], then: Callable[[], object] | None = None
    ) -> None:
        def done(beside: object) -> None:
            also = f" Keep {beside.name} beside it: that is its data." if isinstance(beside, Path) else ""
            self._banner.say("Saved.", f"{path.name} is in {path.parent}.{also}", "calm" if also else "good")
            if then:
                then()

        self._document.worker.submit(path, lambda: write(path), done, label=f"Writing {path.name}")

    def _export(self, what: str, suffix: str, write: Callable[[Path], object]) -> None:
        if path := self._ask(what, suffix):
            self._spare_open_files(path)
            self._write(path, write)

    def _spare_open_files(self, output: Path) -> None:
        from core.files.atomic import refuse_to_overwrite

        sources = (tab.workspace.source for tab in self._document.tabs.values())
        refuse_to_overwrite(output, *(source for source in sources if isinstance(source, Path)))

    def _trained(self) -> TabState:
        self._document.tabs[self._document.mode].playback.pause()
        state = self._document.workspace.state()
        if state.run is None or len(state.run.steps) < 2:
            raise UserError("There is no trained model in this tab yet.", "Press Train first.")
        return state

    def report(self) -> None:
        from core.files.report import write_report

        project = self._document.project
        self._export("report", ".html", lambda path: write_report(project, path))

    def script(self) -> None:
        from core.files.script import write_script

        state = self._trained()
        self._export("script", ".py", lambda path: write_script(state, path))

    def notebook(self) -> None:
        from core.files.script import write_notebook

        state = self._trained()
        self._export("notebook", ".ipynb", lambda path: write_notebook(state, path))

    def history(self) -> None:
        from core.files.spreadsheets import write_history

        run = self._trained().run
        assert run is not None
        self._export("history", ".csv", lambda path: write_history(run, path))

    def coefficients(self) -> None:
        from core.files.spreadsheets import write_coefficients

        state = self._trained()
        self._export("coefficients", ".csv", lambda path: write_coefficients(state, path))

    def table(self) -> None:
        from core.files.spreadsheets import write_table

        document = self._document
        table = document.workspace.table
        if path := self._ask("table", ".csv"):
            # A CSV cannot say which rows were excluded, so that much is still unsaved.
            saved = None if table.excluded else lambda: document.mark_table_saved(table, path)
            self._write(path, lambda path: write_table(table, path), saved)

    def picture(self, widget: QWidget) -> None:
        image = photograph(widget)
        self._export("plot", ".png", lambda path: _write_png(image, path))

    def copy_picture(self, widget: QWidget) -> None:
        QGuiApplication.clipboard().setImage(photograph(widget))
        self._banner.say("Copied.", "Paste the picture into a document or a slide.", "good")

    def animation(self, plots: QWidget) -> None:
        from core.files.animation import write_gif

        self._trained()
        if (path := self._ask("animation", ".gif")) is None:
            return

        release = self._document.worker.hold(path)

        def filmed(frames: list[np.ndarray] | None) -> None:
            release()
            if frames is None:
                self._banner.refuse(
                    UserError("The run changed while it was being filmed.", "Export it again.")
                )
            else:
                self._write(path, lambda path: write_gif(frames, path, SECONDS_PER_FRAME))

        Filming(self._document.workspace, plots, filmed)

    def predictions(self) -> None:
        from core.files.predictions import predict_file

        state, folder = self._trained(), self._preferences.folder
        assert state.run is not None
        problem = state.run.problem
        if state.run.status == "diverged":
            raise UserError(
                "This run diverged, so its predictions mean nothing.", "Train with a smaller rate first."
            )
        model = problem.model(state.run.steps[state.index].theta)
        source = ask_to_open(self._window, "Choose the table to predict", folder, tables())
        output = source and ask_to_save(
            self._window, "Save the predictions", source.parent, f"{source.stem} predicted", ".csv"
        )
        if source and output:
            self._spare_open_files(output)
            self._document.worker.submit(
                output,
                lambda: predict_file(problem, model, source, output, threshold=state.threshold),
                lambda result: self._banner.say(f"Saved {output.name}.", result.summary),
                label=f"Predicting {source.name}",
            )
