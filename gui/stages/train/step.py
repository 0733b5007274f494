"""The update rule, and this step's numbers in it."""

from core.analysis.worked_step import WorkedStep, work_step
from core.words import tr
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.formula import Formula, typeset
from gui.widgets.layout import Scroll, column
from gui.widgets.text import Caption, Text, shortened
from gui.widgets.text_table import TextTable


class StepView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.step_title, self.formula = Caption(role="muted", elides=True), Formula()
        self.rows = TextTable(tr("The rows’ shares"), tr("What each of the first rows adds to the gradient."))
        self.rows.setObjectName("workedRows")
        self.updates, self.notes = Text(name="workedUpdates"), Text(role="muted")
        self.add_tools(self.step_title)
        self.add(self.formula, self.rows, (Scroll(column(self.updates, self.notes, None, spacing=3)), 1))

    def refresh(self) -> None:
        run, worker = self.workspace.run, self.workspace.worker
        if run is None:
            worker.cancel((self, "work"))
            self._clear()
            return
        index = self.workspace.index

        def work() -> tuple[WorkedStep, str]:
            worked = work_step(run, index)
            return worked, typeset(worked.formula)

        worker.submit((self, "work"), work, self._show)
        if worker.is_busy((self, "work")) and not self.tab.playback.is_playing:
            self._clear()

    def _clear(self) -> None:
        self.step_title.setText("")
        self.formula.show_svg("")
        self.rows.fill([], [])
        self.rows.fit_height()
        self.updates.setText("")
        self.notes.setText(self.tab.absence)

    def _show(self, result: tuple[WorkedStep, str]) -> None:
        worked, svg = result
        self.step_title.setText(worked.title)
        self.formula.show_svg(svg)
        self.formula.setAccessibleDescription(" ".join(worked.updates))
        last = len(worked.lines) - 1
        self.rows.fill(
            [shortened(heading, 28) for heading in worked.header],
            worked.lines,
            marked={(last, j) for j in range(len(worked.header))},
        )
        self.rows.fit_height()
        self.updates.set_parts([("\n".join(worked.updates), "strong")])
        self.notes.setText(" ".join(worked.notes))
