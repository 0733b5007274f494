"""These cards show the rows, their summary and their predictions, and choose which rows are for testing."""

from functools import partial
from pathlib import Path

import numpy as np

from core.analysis.residuals import with_predictions
from core.data.editing import with_test_rows, without_test_rows
from core.data.formulas import rows_where, written_name
from core.data.rows import without_rows
from core.model.settings import SETTINGS
from core.table import ReadOptions, Table
from core.views.checking.tables import summary_cells
from core.views.description import Cells
from core.words import join_sentences, tr, trn
from gui.files.dialogs import ask_to_open, tables
from gui.panels.controls import name_and_tip, plain_control
from gui.panels.data_grid import DataGrid, ResultGrid
from gui.panels.rows_used import rows_sentence
from gui.panels.table_edits import edit_rows, toggle_excluded
from gui.panels.view import Calculation, View
from gui.stages.check.plots import why_not_checked
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button, relabel
from gui.widgets.layout import Scroll, column, row
from gui.widgets.text import Caption, Text, shortened
from gui.widgets.text_fields import FormulaField, TextField
from gui.widgets.text_table import TextTable

# In the summary, the figures follow the name and the counts of values and blanks.
FIRST_FIGURE = 3


class RowsView(View):
    def __init__(self, tab: TabModel) -> None:
        workspace = tab.workspace
        super().__init__(tab, workspace.selection_changed, workspace.looks_changed)
        self.grid, self.selected = DataGrid(workspace), Caption(role="muted")
        self.grid.setObjectName("fullTable")
        tip = tr("Keep the selected rows out of the model, or bring them back.")
        self.exclude = button(tr("Exclude"), tip, lambda: toggle_excluded(workspace), "link")
        self.add_tools(self.selected, self.exclude)
        self.add((self.grid, 1))

    def refresh(self) -> None:
        rows, excluded = self.workspace.selected_rows, self.workspace.table.excluded
        self.selected.setText(trn("{count} row selected", "{count} rows selected", len(rows)))
        relabel(
            self.exclude,
            tr("Include") if len(rows) <= len(excluded) and excluded.issuperset(rows) else tr("Exclude"),
        )
        for tool in (self.selected, self.exclude):
            tool.setVisible(bool(rows))


class SummaryView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.table_changed)
        self._cells = Calculation[Cells](self)
        self._shown: Cells | None = None
        tip = tr("Each column's mean, standard deviation and quartiles, or how many rows have each label.")
        self.table, self.note = TextTable(tr("Summary"), tip, spreads=True), Text(role="muted")
        self.add((self.table, 1), self.note)

    def refresh(self) -> None:
        table = self.workspace.table
        excluded = np.array(sorted(table.excluded), np.intp)

        def work() -> Cells:
            return summary_cells([without_rows(c, excluded) if len(excluded) else c for c in table.columns])

        cells = self._cells.of(table, work)
        self.table.setEnabled(cells is not None)
        if cells is not None and cells is not self._shown:
            self._shown = cells
            self._fill(cells)
        left_out = trn(
            "{count} excluded row is not counted.", "{count} excluded rows are not counted.", len(excluded)
        )
        self.note.show_text(self._cells.placeholder if cells is None else left_out if len(excluded) else "")

    def _fill(self, cells: Cells) -> None:
        """Fills the table. A column of labels has their counts across the place of its missing figures."""
        header, *lines = (line[:-1] for line in cells)
        self.table.clearSpans()
        self.table.fill(header, lines)
        for at, (*_, counts) in enumerate(cells[1:]):
            if counts:
                lines[at][FIRST_FIGURE] = counts
                self.table.setSpan(at, FIRST_FIGURE, 1, len(header) - FIRST_FIGURE)


class PredictionsView(View):
    """Shows the rows beside their predictions and residuals, at the step on show."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._table = Calculation[Table](self)
        self.grid, self.note = ResultGrid(tab.workspace), Text(role="muted")
        self.add((self.grid, 1000), self.note, None)

    def refresh(self) -> None:
        workspace, reason = self.workspace, why_not_checked(self.tab)
        run, model, threshold = workspace.run, workspace.model, workspace.threshold
        table = None
        if run and model and not reason:
            key = run.problem, model.theta.tobytes(), threshold
            table = self._table.of(key, partial(with_predictions, run.problem, model, threshold))
        self.grid.setVisible(table is not None)
        if table is None:
            self.note.setText(reason or self._table.placeholder)
            return
        self.grid.show_result(table)
        if workspace.mode == "linear":
            self.note.setText(tr("residual: actual − predicted"))
        else:
            self.note.setText(tr("residual: outcome − probability"))


class UnseenRowsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.settings_changed)
        self.counts = Text(name="testRowsText")
        self.use = Text(role="muted")
        self.share = plain_control(tab, "test_size")
        name = tr(SETTINGS["test_rows"].label)
        tip = tr("The rows for which this rule is true become the test rows. Press Enter to use the rule.")
        self._typed_rule = FormulaField(name, tip, "")
        self.rule = TextField(name, tip, self._use_rule, self._typed_rule)
        self.file_name = Caption(elides=True)
        tip = tr("Test on the rows of another table with the same columns.")
        self.choose_file = button(tr("Choose a file…"), tip, self._ask_for_file, "tool")
        self.forget_file = button(
            tr("Remove"),
            tr("Remove the test rows that came from the second file."),
            self._forget_file,
            "tool",
        )
        self.together = {
            id: Choice(*name_and_tip(id), partial(self._hold_out_by, id)) for id in ("group", "order")
        }
        content = column(
            Text(
                tr("The model never learns from test rows, so they show how well it predicts new rows."),
                "muted",
            ),
            Caption(tr("A random share of the rows"), "strong"),
            self.share,
            plain_control(tab, "seed"),
            Caption(tr("Or the rows that match a rule"), "strong"),
            self.rule,
            Caption(tr("Or a second file"), "strong"),
            row(self.choose_file, (self.file_name, 1), self.forget_file),
            self.counts,
            Caption(tr("Rows that are not independent"), "strong"),
            *(row(Caption(tr(SETTINGS[id].label)), None, choice) for id, choice in self.together.items()),
            Caption(tr("Rows with blanks"), "strong"),
            plain_control(tab, "missing"),
            self.use,
            None,
            spacing=9,
        )
        self.add((Scroll(content), 1))

    def _use_rule(self, rule: str) -> None:
        if rule:
            rows_where(rule, self.workspace.table)  # a mistake is answered beside the field
        self.workspace.change_spec(test_rows=rule or None, test_size=0.0)

    def _hold_out_by(self, id: str, name: str) -> None:
        self.workspace.change_spec(**{id: name or None})

    def _ask_for_file(self) -> None:
        source = self.workspace.source
        folder = source.parent if isinstance(source, Path) else Path.home()
        if path := ask_to_open(self, tr("Choose the table to test on"), folder, tables()):

            def change(table: Table) -> Table:
                from core.data.read.reader import read_table

                return with_test_rows(without_test_rows(table), read_table(path, ReadOptions(), like=table))

            edit_rows(self.workspace, change)

    def _forget_file(self) -> None:
        edit_rows(self.workspace, without_test_rows)

    def refresh(self) -> None:
        table, spec, prepared = self.workspace.table, self.workspace.spec, self.workspace.prepared
        self._typed_rule.offer_names(table.names)
        if own := next(
            (c for c in table.columns if c.kind == "number" and c.is_feature and c.name != spec.target), None
        ):
            example = f"{written_name(shortened(own.name))} > {own.text(0) or 0}"
            self._typed_rule.setPlaceholderText(tr("for example: {example}", example=example))
        self.rule.show_text(spec.test_rows or "")
        for id, choice in self.together.items():
            names = (
                c.name for c in table.columns if c.name != spec.target and not (id == "order" and c.levels)
            )
            choice.offer([("", tr("no column")), *((name, name) for name in names)])
            choice.show_value(getattr(spec, id) or "")
        self.file_name.setText(table.test_name)
        self.forget_file.setVisible(bool(table.test_rows))
        for other_way in (self.share, self.rule):
            other_way.setEnabled(not table.test_rows)
        use = prepared.problem.design.row_use if prepared else None
        self.use.setText("\n".join([rows_sentence(use, table), *map(str, use.why)]) if use else "")
        if prepared is None:
            self.counts.setText(str(self.workspace.error or ""))
        elif prepared.problem.test is None:
            self.counts.setText(tr("There are no test rows now."))
        else:
            train, test = len(prepared.problem.train), len(prepared.problem.test)
            learns = trn("The model learns from {count} row.", "The model learns from {count} rows.", train)
            tested = trn("It is tested on {count} row.", "It is tested on {count} rows.", test)
            self.counts.setText(join_sentences([learns, tested]))
