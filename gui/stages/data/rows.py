"""These cards show the rows, and choose which of them are excluded or kept for testing."""

from pathlib import Path

from core.data.editing import with_test_rows, without_test_rows
from core.data.formulas import rows_where, written_name
from core.model.settings import SETTINGS
from core.table import ReadOptions, Table
from core.words import tr, trn
from gui.files.dialogs import ask_to_open, tables
from gui.panels.controls import plain_control
from gui.panels.data_grid import DataGrid
from gui.panels.rows_used import rows_sentence
from gui.panels.table_edits import edit_rows, toggle_excluded
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button, relabel
from gui.widgets.layout import Scroll, column, row
from gui.widgets.text import Caption, Text, shortened
from gui.widgets.text_fields import FormulaField, TextField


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


class UnseenRowsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.settings_changed)
        self.counts = Text(name="testRowsText")
        self.use = Text(role="muted")
        self.share = plain_control(tab, "test_size")
        name = tr(SETTINGS["test_rows"].label)
        tip = tr("The rows for which this is true are the test rows. Press Enter to use it.")
        self._typed_rule = FormulaField(name, tip, "")
        self.rule = TextField(name, tip, self._use_rule, self._typed_rule)
        self.file_name = Caption(elides=True)
        tip = tr("Test on the rows of another table with the same columns.")
        self.choose_file = button(tr("Choose a file…"), tip, self._ask_for_file, "tool")
        self.forget_file = button(
            tr("Remove"), tr("Take that file’s rows out again."), self._forget_file, "tool"
        )
        content = column(
            Text(
                tr("The model never learns from test rows, so they show how it does on new rows."),
                "muted",
            ),
            Caption(tr("A random share"), "strong"),
            self.share,
            plain_control(tab, "seed"),
            Caption(tr("Or the rows that fit a rule"), "strong"),
            self.rule,
            Caption(tr("Or a second file"), "strong"),
            row(self.choose_file, (self.file_name, 1), self.forget_file),
            self.counts,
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
            self.counts.setText(f"{learns} {tested}")
