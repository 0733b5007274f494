"""Exports the report, scripts, tables of results, and predictions for a whole file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from core.document.project import TabState
from core.document.runs import caught_up, run_so_far, snapshot
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.table import Table
from core.words import join_sentences, tr, trc
from gui.files.dialogs import ask_to_open, ask_to_save, commit_typing, tables
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.state.worker import Worker
from gui.widgets.dialog import ask_to_choose
from gui.widgets.notice import Offer

AskWhere = Callable[[str, str, str, Path], Path | None]


class Exporting:
    """Carries out the Export menu. Each writer is imported when it is used, to keep start-up short."""

    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences

    def ask_where(self, title: str, word: str, suffix: str, beside: Path | None = None) -> Path | None:
        """Asks where an export goes, and refuses any file that holds the user's work.

        In the name that is suggested, `word` follows the name of the table, or of `beside`.
        """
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
                also = tr("Its data is in {name}. Keep the two files together.", name=beside.name)
                self._banner.say(tr("Saved."), join_sentences([where, also]))
            else:
                self._banner.say(tr("Saved."), where, "good")

        self._document.worker.submit(
            path, lambda: write(path), done, label=tr("Writing {name}", name=path.name)
        )

    def export(self, title: str, word: str, suffix: str, write: Callable[[Path], object]) -> None:
        if path := self.ask_where(title, word, suffix):
            self.write(path, write)

    def trained(self) -> TabState:
        """Pauses and returns the tab in front, or refuses if it has no trained model."""
        commit_typing(self._window)
        self._document.pause()
        workspace = self._document.workspace
        if workspace.is_building:
            raise UserError(tr("The model is still being calculated."), tr("Try that again in a moment."))
        if workspace.run is None or not (workspace.is_trained or len(workspace.run.steps) > 1):
            raise UserError(tr("There is no trained model in this tab yet."), tr("Press Train first."))
        return workspace.state()

    def report(self) -> None:
        from core.files.report import write_report

        commit_typing(self._window)
        self._document.pause()
        project = self._document.project
        title, word = tr("Save the report"), trc("file name", "report")
        self.export(title, word, ".html", lambda path: write_report(caught_up(project), path))

    def script(self) -> None:
        from core.files.script import write_script

        write = partial(write_script, self.trained())
        self.export(tr("Save the script"), trc("file name", "script"), ".py", write)

    def notebook(self) -> None:
        from core.files.script import write_notebook

        write = partial(write_notebook, self.trained())
        self.export(tr("Save the notebook"), trc("file name", "notebook"), ".ipynb", write)

    def history(self) -> None:
        from core.files.spreadsheets import write_history

        run = self.trained().run
        assert run is not None
        write = partial(write_history, snapshot(run))
        self.export(tr("Save the history"), trc("file name", "history"), ".csv", write)

    def coefficients(self) -> None:
        from core.files.spreadsheets import write_coefficients

        write = partial(write_coefficients, run_so_far(state := self.trained()), level=state.intervals.level)
        self.export(tr("Save the coefficients"), trc("file name", "coefficients"), ".csv", write)

    def rows(self) -> None:
        from core.files.spreadsheets import write_rows

        write = partial(write_rows, run_so_far(self.trained()))
        self.export(tr("Save each row’s error"), trc("file name", "rows"), ".csv", write)

    def predictions(self, only_an_id: bool = False) -> None:
        state = self.trained()
        if state.run and state.run.status == "diverged":
            raise UserError(
                tr("This run diverged, so its predictions mean nothing."),
                tr("Train with a smaller learning rate first."),
            )
        title = tr("Choose the table to predict")
        if source := ask_to_open(self._window, title, self._preferences.folder, tables()):
            job = Predicting(self._window, self._document.worker, self._banner, self.ask_where, state, source)
            if only_an_id:
                job.with_an_id()
            else:
                job.with_every_column()


@dataclass(frozen=True)
class Predicting:
    """Predicts one file with one model. Its later offers use these two, whatever has changed since."""

    window: QWidget
    worker: Worker
    banner: Banner
    ask_where: AskWhere
    state: TabState
    source: Path
    as_probability: bool = False

    def with_every_column(self) -> None:
        self._write(
            tr("Save the predictions"),
            None,
            (tr("Save only the ID column and the predictions…"), self.with_an_id),
        )

    def with_an_id(self) -> None:
        """Writes only an ID beside each prediction, as a competition or a gradebook wants it."""
        from core.files.predictions import input_names

        def found(names: tuple[str, ...]) -> None:
            self._with_column(_likely_id(names, self.state.table), names)

        label = tr("Opening {name}", name=self.source.name)
        self.worker.submit((self.source, "names"), partial(input_names, self.source), found, label=label)

    def _with_column(self, name: str, names: tuple[str, ...]) -> None:
        offers: list[Offer] = [(tr("Use another column…"), partial(self._ask_for_column, names))]
        if self.state.run and self.state.run.problem.target.classes:
            other = replace(self, as_probability=not self.as_probability)
            text = (
                tr("Save the class instead…") if self.as_probability else tr("Save the probability instead…")
            )
            offers.append((text, partial(other._with_column, name, names)))
        self._write(tr("Save “{name}” and the prediction", name=name), name, *offers)

    def _ask_for_column(self, names: tuple[str, ...]) -> None:
        def chosen(name: str) -> None:
            self.banner.guarding(partial(self._with_column, name, names))()

        label = tr("Which column identifies each row?")
        ask_to_choose(self.window, tr("Save the predictions"), label, names, chosen)

    def _write(self, title: str, keep: str | None, *offers: Offer) -> None:
        from core.files.predictions import PredictedFile, predict_file

        if (output := self.ask_where(title, trc("file name", "predicted"), ".csv", self.source)) is None:
            return
        refuse_to_overwrite(output, self.source)
        state, run = self.state, self.state.run
        assert run is not None
        model = run.problem.model(run.steps[state.index].theta)

        def work() -> PredictedFile:
            columns = None if keep is None else [keep]
            return predict_file(
                run.problem,
                model,
                self.source,
                output,
                threshold=state.threshold,
                keep=columns,
                intervals=state.intervals,
                as_probability=self.as_probability,
            )

        def done(result: PredictedFile) -> None:
            guarded = [(text, self.banner.guarding(command)) for text, command in offers]
            self.banner.say(tr("Saved {name}.", name=output.name), result.summary, offers=guarded)

        self.worker.submit(output, work, done, label=tr("Predicting {name}", name=self.source.name))


def _likely_id(names: tuple[str, ...], training: Table) -> str:
    ids = (name for name in names if (column := training.find(name)) and column.role == "id")
    return next(ids, names[0])
