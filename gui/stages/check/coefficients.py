"""Each coefficient, how sure it is, and what it means."""

from core.analysis.coefficients import Coefficient, coefficient_table
from core.analysis.inference import why_withheld
from core.formatting import NO_VALUE, number
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.text import Text
from gui.widgets.text_table import TextTable


def _p_text(p: float | None) -> str:
    return NO_VALUE if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


class CoefficientsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._coefficients: list[Coefficient] = []
        self.table = TextTable("Coefficients", "Select a line to read what it means.")
        self.sentence, self.note = Text(), Text(role="muted")
        self.add((self.table, 1), self.sentence, self.note)
        self.table.selectionModel().currentRowChanged.connect(self._tell)

    def refresh(self) -> None:
        run, model = self.workspace.run, self.workspace.model
        self._coefficients = table = (
            coefficient_table(run.problem, model, self.tab.results.inference) if run and model else []
        )
        columns = {"class": [c.label or "" for c in table]} if table and table[0].label else {}
        columns |= {"term": [c.term for c in table], "coefficient": [number(c.value, 5) for c in table]}
        if any(c.odds_ratio for c in table):
            columns["odds ratio"] = [number(c.odds_ratio) for c in table]
        if any(c.std_error for c in table):
            columns["std. error"] = [number(c.std_error, 3) for c in table]
            columns["95% interval"] = [
                NO_VALUE if c.low is None else f"{number(c.low)} to {number(c.high)}" for c in table
            ]
            columns["p-value"] = [_p_text(c.p_value) for c in table]
        self.table.fill(
            list(columns), list(zip(*columns.values(), strict=True)), wordy=range(1 + ("class" in columns))
        )
        self._tell()
        if run is None:
            self.note.setText(self.tab.absence)
            return
        reason = why_withheld(run.problem, self.workspace.step.theta) or (
            "the fit is perfect" if run.problem.perfect else ""
        )
        self.note.setText(
            f"Standard errors, intervals and p-values are withheld, because {reason}."
            if reason
            else "A coefficient describes these rows. It does not show that one thing causes another."
        )

    def _tell(self) -> None:
        line = self.table.currentIndex().row()
        chosen = self._coefficients[line if line >= 0 else 1 :]
        self.sentence.setText(chosen[0].sentence if chosen else "")
