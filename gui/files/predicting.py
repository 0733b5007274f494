"""Predictions for a whole file, with all of its columns or with just one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from core.document.project import TabState
from core.files.atomic import refuse_to_overwrite
from core.files.predictions import PredictedFile, input_names, predict_file
from core.table import Table
from core.words import tr, trc
from gui.panels.banner import Banner
from gui.state.worker import Worker
from gui.widgets.notice import Offer

AskWhere = Callable[[str, str, str, Path], Path | None]


@dataclass(frozen=True)
class Predicting:
    """One model and one file. What it offers afterwards is about these two, whatever has changed since."""

    window: QWidget
    worker: Worker
    banner: Banner
    ask_where: AskWhere
    state: TabState
    source: Path

    def with_every_column(self) -> None:
        self._write(
            tr("Save the predictions"), None, (tr("Save only an ID and the prediction…"), self.with_an_id)
        )

    def with_an_id(self) -> None:
        """As a competition or a gradebook wants it."""

        def found(names: tuple[str, ...]) -> None:
            self.banner.guarding(partial(self._with_column, _likely_id(names, self.state.table), names))()

        label = tr("Opening {name}", name=self.source.name)
        self.worker.submit((self.source, "names"), partial(input_names, self.source), found, label=label)

    def _with_column(self, name: str, names: tuple[str, ...]) -> None:
        title = tr("Save “{name}” and the prediction", name=name)
        self._write(title, name, (tr("Use another column…"), partial(self._ask_for_column, names)))

    def _ask_for_column(self, names: tuple[str, ...]) -> None:
        dialog = QInputDialog(self.window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(tr("Save the predictions"))
        dialog.setLabelText(tr("Which column says who or what each row is?"))
        dialog.setComboBoxItems(names)
        dialog.textValueSelected.connect(
            lambda name: self.banner.guarding(partial(self._with_column, name, names))()
        )
        dialog.open()

    def _write(self, title: str, keep: str | None, offer: Offer) -> None:
        if (output := self.ask_where(title, trc("file name", "predicted"), ".csv", self.source)) is None:
            return
        refuse_to_overwrite(output, self.source)
        state, run = self.state, self.state.run
        assert run is not None
        model = run.problem.model(run.steps[state.index].theta)

        def work() -> PredictedFile:
            columns = None if keep is None else [keep]
            return predict_file(
                run.problem, model, self.source, output, threshold=state.threshold, keep=columns
            )

        def done(result: PredictedFile) -> None:
            offers = [(offer[0], self.banner.guarding(offer[1]))]
            self.banner.say(tr("Saved {name}.", name=output.name), result.summary, offers=offers)

        self.worker.submit(output, work, done, label=tr("Predicting {name}", name=self.source.name))


def _likely_id(names: tuple[str, ...], training: Table) -> str:
    ids = (name for name in names if (column := training.find(name)) and column.role == "id")
    return next(ids, names[0])
