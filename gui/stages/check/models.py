"""The card that compares the model in use with those that were kept."""

from core.analysis.model_comparison import Comparison
from core.training.run import Run
from core.views.checking.tables import compared, distinct_models, model_cells
from core.words import tr
from gui.panels.view import View
from gui.stages.check.tables import SentenceTable
from gui.stages.check.validation import Validation
from gui.state.tab_model import TabModel
from gui.widgets.controls import button
from gui.widgets.layout import holding, row
from gui.widgets.text import Text


class ModelsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.run_changed)
        workspace = tab.workspace
        self._models: list[list[Run]] = []
        self.validation = Validation[tuple[Comparison, str]](self)
        self.table = SentenceTable(
            tr("Models"), tr("Each model's error on its training rows and on unseen rows.")
        )
        self.note = Text(role="muted")
        self.keep = button(
            tr("Keep this model"), tr("Keep it, to compare with the next one."), workspace.keep, "tool"
        )
        self.use = button(tr("Use"), tr("Go back to the selected model."), self._use, "tool")
        self.remove = button(tr("Remove"), tr("Stop keeping the selected model."), self._remove, "tool")
        self.add_tools(self.keep)
        self._footer = holding(
            row((self.note, 1), self.validation.stop, self.validation.start, self.use, self.remove)
        )
        self.add((self.table, 1), self._footer)
        self.table.selectionModel().selectionChanged.connect(self._show_buttons)

    @property
    def _selected(self) -> list[Run]:
        """The kept runs of the selected model."""
        rows = [index.row() for index in self.table.selectionModel().selectedRows()]
        runs = self._models[rows[0]] if rows and rows[0] < len(self._models) else []
        return [run for run in runs if run in self.workspace.all_kept]

    def _use(self) -> None:
        self.workspace.use_kept(self._selected[-1])

    def _remove(self) -> None:
        self.workspace.remove_kept(*self._selected)

    def _show_buttons(self) -> None:
        for each in (self.use, self.remove):
            each.setVisible(bool(self._selected) and not self.is_quiet)
        self.keep.setEnabled(self.workspace.can_keep)

    def refresh(self) -> None:
        run, validation = self.workspace.run, self.validation
        self._models = distinct_models([*self.workspace.all_kept, run]) if run else []
        self._show_buttons()
        if run is None:
            self.table.show_cells([[]])
            self.note.setText(self.tab.absence)
            validation.stop.hide()
            validation.start.hide()
            return
        current = run.problem
        problems = [current if run in runs else runs[0].problem for runs in self._models]
        found = validation.once_allowed(
            (current, *problems), current, None, lambda: [compared(problems, current)]
        )
        validation.show_state(current, found is not None)
        comparison, sentence = found or (None, validation.absence)
        self.table.show_cells(model_cells(problems, current, comparison), wordy=(0, 1))
        hint = tr("Keep this model and change it, to compare the two.")
        self.note.setText(
            f"{sentence} {hint}" if comparison and len(problems) == 1 and not self.is_quiet else sentence
        )
