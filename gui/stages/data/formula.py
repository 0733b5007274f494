"""This card makes or changes a formula column, and shows its first values as it is typed."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit

from core.data import editing
from core.data.display import cell_text
from core.data.formulas import evaluate, named_in, written_name
from core.errors import UserError
from core.formatting import whole
from core.model.defaults import why_no_feature
from core.table import Column, Table
from core.words import tr
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button, described, relabel
from gui.widgets.layout import row
from gui.widgets.text import Caption, Text, announce, set_role, shortened
from gui.widgets.text_fields import FormulaField
from gui.widgets.text_table import TextTable

PREVIEW_ROWS, PREVIEW_COLUMNS = 30, 5


class FormulaView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.table_changed)
        self._changing = ""  # the name of the column, unless it is a new one
        self.name = described(
            QLineEdit(placeholderText=tr("Name")), tr("Name"), tr("What the column is called.")
        )
        tip = tr(
            "You can use column names, + - * / ^, comparisons such as >, the words “and”, “or” and "
            "“not”, and the functions log, sqrt, exp and abs."
        )
        self.formula = FormulaField(tr("Formula"), tip, tr("Formula"))
        self.formula.setObjectName("formulaInput")
        self.remark = Text(role="muted", name="formulaFault")
        self.preview = TextTable(tr("Preview"), tr("The first rows, and what the formula gives for them."))
        self.done = button("", tr("Put the column in the table (Enter)."), self._finish, "primary")
        self.add_tools(
            button(tr("Cancel"), tr("Close this, and change nothing."), self.close_asked.emit, "link")
        )
        self.add(
            row((self.name, 1), Caption("="), (self.formula, 3), self.done), self.remark, (self.preview, 1)
        )
        self.formula.textChanged.connect(self.refresh)
        self.name.textChanged.connect(self.refresh)
        self.name.returnPressed.connect(self.formula.setFocus)
        self.formula.returnPressed.connect(self._finish)
        self.setFocusProxy(self.formula)

    def set_option(self, option: str) -> None:
        """Starts to change the formula column of this name, or with an empty name to make a new one."""
        own = self.workspace.table.find(option) if option else None
        self._changing = own.name if own else ""
        self.name.setText(self._changing)
        self.name.setEnabled(own is None)
        self.formula.setText(own.formula if own else "")

    def refresh(self) -> None:
        table, formula = self.workspace.table, self.formula.text().strip()
        head = Table(table.name, tuple(replace(c, values=c.values[:PREVIEW_ROWS]) for c in table.columns))
        self.formula.offer_names(table.names)
        relabel(self.done, tr("Change") if self._changing else tr("Add"))
        numbers = [c for c in head.columns if c.kind == "number" and c.is_feature]
        example = f"sqrt({written_name(shortened(numbers[0].name))})" if numbers else "a + b"  # not shown
        self._say(
            tr(
                "Type a formula, such as {example}. The app suggests column names while you type.",
                example=example,
            ),
            "muted",
        )
        shown, is_valid = list(head.columns[:PREVIEW_COLUMNS]), False
        if formula:
            try:
                result = replace(evaluate(formula, head), name=self.name.text().strip() or formula)
                shown, is_valid = [*map(head.column, named_in(formula, head)[:PREVIEW_COLUMNS]), result], True
                self._say(self.formula.accessibleDescription(), "muted")
            except UserError as error:
                self._say(str(error), "error")
        self.done.setEnabled(is_valid)
        self._show_preview(shown, is_valid)

    def _say(self, words: str, role: str) -> None:
        self.remark.setText(words)
        set_role(self.remark, role)
        set_role(self.formula, "wrong" if role == "error" else "")

    def _show_preview(self, columns: list[Column], has_result: bool) -> None:
        rows = range(len(columns[0].values))
        lines = [[whole(i + 1), *(shortened(cell_text(own, i)) for own in columns)] for i in rows]
        marked = {(i, len(columns)) for i in rows if has_result}
        self.preview.fill(["", *(shortened(own.name) for own in columns)], lines, wordy=(), marked=marked)

    def _finish(self) -> None:
        table, formula = self.workspace.table, self.formula.text().strip()
        if not self.done.isEnabled():
            announce(self.remark, self.remark.text())
            return
        if self._changing in table.names:
            change = partial(editing.set_formula, index=table.names.index(self._changing), formula=formula)
        else:
            name = self.name.text().strip() or formula.replace("`", "")
            change = partial(editing.add_formula, name=name, formula=formula)
        self.workspace.worker.submit(
            (self, "formula"),
            lambda: change(table),
            partial(self._put_in, table),
            lambda error: self._say(str(error), "error"),
            label=tr("Calculating the column"),
        )

    def _put_in(self, old: Table, new: Table) -> None:
        """Takes the new table. A new column is a feature at once, unless it is made from the target."""
        workspace, spec = self.workspace, self.workspace.spec
        if workspace.table is not old:
            self._say(tr("The table changed while the column was being calculated. Try again."), "error")
            return
        is_added = len(new.columns) > len(old.columns)
        if is_added and spec.target and why_no_feature(new, new.columns[-1], spec.target) is None:
            features = (*(spec.features or ()), new.names[-1])
            workspace.apply(replace(spec, features=features), workspace.method, new)
        else:
            workspace.edit(lambda _: new)
        self.close_asked.emit()
