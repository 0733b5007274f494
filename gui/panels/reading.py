"""“How it was read”: what the reader found and left out, and its choices to change over a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QPlainTextEdit, QWidget

from core.errors import UserError
from core.formatting import counted
from core.table import Kind, ReadOptions, Table
from gui.state.worker import Worker
from gui.theme import theme
from gui.widgets.controls import Choice, button, described
from gui.widgets.layout import column, row
from gui.widgets.table_view import TableView
from gui.widgets.text import Caption, Text, set_role

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (cp1252)",
    "cp1250": "Central European (cp1250)",
    "cp1251": "Russian (cp1251)",
    "gb18030": "Chinese (GB18030)",
    "big5hkscs": "Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (cp949)",
}
DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces", "  ": "Aligned columns"}
DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}
DATE_ORDERS = {True: "Day first", False: "Month first"}
HEADER_ROWS = {0: "No header", **{line: f"Row {line}" for line in range(1, 51)}}
KINDS: dict[Kind, str] = {"number": "Numbers", "date": "Dates", "category": "Labels"}
MOST_LINES = 500


class ReadingDialog(QDialog):
    chosen = Signal(object)  # the Table

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        table: Table | None,
        read: Callable[[ReadOptions], Table] | None,
    ) -> None:
        """Without `read`, as for a table that came in a project, it only tells."""
        super().__init__(parent)
        self.setWindowTitle("How it was read")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._worker, self._read, self._table = worker, read, table
        self._options = ReadOptions()
        self.choices = {
            field: Choice(name, tip, partial(self._choose, field))
            for field, name, tip in (
                ("encoding", "Encoding", "Change this if the names look garbled."),
                ("delimiter", "Delimiter", "What stands between the cells."),
                ("decimal", "Decimal mark", "What stands before the decimals."),
                ("header_row", "Header", "The row that names the columns."),
                ("day_first", "Date order", "How to read a date like 01/02/2024."),
                ("sheet", "Sheet", "The sheet of the workbook."),
            )
        }
        self.column = Choice("Column", "The column whose type to change.", lambda _: self._show_kind())
        self.kind = Choice("Holds", "What this column holds.", self._choose_kind, KINDS.items())
        grid = QGridLayout()
        for i, choice in enumerate([*self.choices.values(), self.column, self.kind]):
            line, place = divmod(i, 4)
            grid.addWidget(Caption(choice.accessibleName(), "muted"), 2 * line, place)
            grid.addWidget(choice, 2 * line + 1, place)
            grid.setColumnStretch(place, 1)
        self.preview = TableView("Preview", "The table as these choices read it.")
        self.findings = described(
            QPlainTextEdit(readOnly=True), "Left out", "Everything left out or guessed, and why."
        )
        self.findings.setTabChangesFocus(True)
        self.state = Text()
        self.use = button("Use this table", "Replace the tab's table with this one.", self._use, "primary")
        self.use.setEnabled(False)
        box = column(
            grid,
            (self.preview, 3),
            (self.findings, 1),
            row((self.state, 1), button("Close", "Change nothing.", self.reject), self.use),
        )
        box.setContentsMargins(12, 12, 12, 12)
        self.setLayout(box)
        self.resize(theme.pixels(760), min(theme.pixels(540), parent.height()))
        self.finished.connect(self._stop_reading)
        self._show()
        if table is None:
            self._reread()
        elif table.reading.used.sheet or table.reading.used.kinds:
            self._options = ReadOptions(sheet=table.reading.used.sheet, kinds=table.reading.used.kinds)

    def _choose(self, field: str, value: Any) -> None:
        # Another way of cutting the file gives other columns, so their types are worked out afresh.
        kinds = self._options.kinds if field in ("decimal", "day_first") else {}
        self._options = replace(self._options, kinds=kinds, **{field: value})
        self._reread()

    def _choose_kind(self, kind: Kind) -> None:
        self._options = replace(self._options, kinds={**self._options.kinds, self.column.value: kind})
        self._reread()

    def _reread(self) -> None:
        if self._read is not None:
            self.use.setEnabled(False)
            self._say("Reading…")
            self._worker.submit(
                (self, "read"), partial(self._read, self._options), self._arrive, self._refuse, patience=0.05
            )

    def _stop_reading(self) -> None:
        self._worker.cancel((self, "read"))

    def _arrive(self, table: Table) -> None:
        self._table = table
        self._show()
        self.use.setEnabled(True)

    def _refuse(self, error: UserError) -> None:
        self._table = None
        self._show()
        self._say(str(error), "error")

    def _say(self, text: str, role: str = "muted") -> None:
        self.state.setText(text)
        set_role(self.state, role)

    def _show(self) -> None:
        table = self._table or Table("", ())
        reading = table.reading
        known: dict[str, dict[Any, str]] = {
            "encoding": ENCODINGS,
            "delimiter": DELIMITERS,
            "decimal": DECIMALS,
            "header_row": HEADER_ROWS,
            "day_first": DATE_ORDERS,
            "sheet": {sheet: sheet for sheet in reading.sheets},
        }
        for field, choice in self.choices.items():
            value = getattr(reading.used if self._table else self._options, field)
            options = (
                known[field] if value is None or value in known[field] else {value: str(value)} | known[field]
            )
            if options or self._table:
                choice.offer(options.items())
            choice.show_value(value)
            unused = {"sheet"} if not reading.sheets else {"encoding", "delimiter"}
            unused |= set() if any(column.kind == "date" for column in table.columns) else {"day_first"}
            applies = field not in unused or not self._table
            choice.setEnabled(self._read is not None and applies and choice.count() > 0)
        chosen = self.column.value
        self.column.offer((name, name) for name in table.names)
        self.column.show_value(chosen if chosen in table.names else next(iter(table.names), None))
        self.kind.setEnabled(self._read is not None and bool(table.columns))
        self._show_kind()
        self.preview.show_table(table)
        lines = [*reading.warnings, *reading.left_out, *(note for c in table.columns for note in c.notes)]
        lines += [
            f"“{c.name}” is not ticked with the other features: it {c.unfit}."
            for c in table.columns
            if c.unfit
        ]
        self.findings.setPlainText(
            "\n".join(list(dict.fromkeys(lines))[:MOST_LINES]) or "Nothing was left out or guessed."
        )
        extent = f"{counted(table.rows, 'row')} and {counted(len(table.columns), 'column')}."
        self._say(extent if self._read else f"{extent} To read it another way, open the file again.")

    def _show_kind(self) -> None:
        found = self._table and self._table.find(self.column.value or "")
        self.kind.show_value(found.kind if found else None)

    def _use(self) -> None:
        self.chosen.emit(self._table)
        self.accept()
