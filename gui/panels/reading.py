"""The dialog “How it was read” lists what the reader left out, and changes its choices over a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QWidget

from core.data.messages import MORE_LINES, kind_name
from core.data.read.decoding import foreign_words
from core.errors import UserError
from core.table import Kind, ReadOptions, Table
from core.words import join_sentences, tr, trc, trn
from gui.state.worker import Worker
from gui.theme import theme
from gui.widgets.controls import Choice, LinkText, button, described
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.table_view import TableView
from gui.widgets.text import Caption, Text, set_role

MAX_LINES = 500
HEADER_ROWS = 50


def _encoding_names() -> dict[str, str]:
    return {
        "utf-8": "UTF-8",
        "utf-16": "UTF-16",
        "cp1252": trc("encoding", "Western"),
        "cp1250": trc("encoding", "Central European"),
        "cp1257": trc("encoding", "Baltic"),
        "cp1254": trc("encoding", "Turkish"),
        "cp1253": trc("encoding", "Greek"),
        "cp1251": trc("encoding", "Cyrillic"),
        "cp1255": trc("encoding", "Hebrew"),
        "cp1256": trc("encoding", "Arabic"),
        "cp874": trc("encoding", "Thai"),
        "gb18030": trc("encoding", "Simplified Chinese"),
        "big5hkscs": trc("encoding", "Traditional Chinese"),
        "cp932": trc("encoding", "Japanese"),
        "cp949": trc("encoding", "Korean"),
    }


def encoding_name(encoding: str) -> str:
    return _encoding_names().get(encoding, encoding)


def _options(words: bytes, sheets: tuple[str, ...]) -> dict[str, dict[Any, str]]:
    """Lists each choice's options. An encoding shows how it reads these words, to show the right one."""
    return {
        "encoding": {
            code: f"{name}: {words.decode(code, 'replace')}" if words and code != "utf-16" else name
            for code, name in _encoding_names().items()
        },
        "delimiter": {
            ",": tr("Comma"),
            ";": tr("Semicolon"),
            "\t": trc("delimiter", "Tab"),
            "|": trc("delimiter", "Bar"),
            " ": trc("delimiter", "Spaces"),
            "  ": tr("Aligned columns"),
        },
        "decimal": {".": tr("Point: 1.5"), ",": tr("Comma: 1,5")},
        "header_row": {0: tr("No header")}
        | {n: tr("Line {line}", line=n) for n in range(1, HEADER_ROWS + 1)},
        "day_first": {True: tr("Day first"), False: tr("Month first")},
        "sheet": {sheet: sheet for sheet in sheets},
    }


class ReadingDialog(Dialog):
    chosen = Signal(object)  # the Table

    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        table: Table | None,
        read: Callable[[ReadOptions], Table] | None,
    ) -> None:
        """Builds the dialog. Without `read`, as for a table that came in a project, nothing can change."""
        super().__init__(parent, tr("How it was read"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._worker, self._read, self._table = worker, read, table
        self._options = (
            replace(table.reading.given, kinds=table.reading.used.kinds) if table else ReadOptions()
        )
        # These are some of the file's bytes that are not ASCII. They outlast a choice that cannot read it.
        self._words = b""
        self.choices = {
            field: Choice(name, tip, partial(self._choose, field))
            for field, name, tip in (
                (
                    "encoding",
                    tr("Encoding"),
                    tr("Choose the encoding that shows the column names correctly."),
                ),
                ("delimiter", tr("Delimiter"), tr("The character between the cells.")),
                (
                    "decimal",
                    tr("Decimal mark"),
                    tr("The point or comma that separates the whole part of a number from its decimals."),
                ),
                ("header_row", tr("Header"), tr("The line that names the columns.")),
                ("day_first", tr("Date order"), tr("How to read a date like 01/02/2024.")),
                ("sheet", tr("Sheet"), tr("The sheet of the workbook.")),
            )
        }
        self.column = Choice(
            tr("Column"), tr("Choose the column whose kind you want to change."), lambda _: self._show_kind()
        )
        kinds = [(kind, kind_name(kind)) for kind in get_args(Kind)]
        self.kind = Choice(trc("of column", "Kind"), tr("What this column holds."), self._choose_kind, kinds)
        grid = QGridLayout()
        for i, choice in enumerate([*self.choices.values(), self.column, self.kind]):
            line, place = divmod(i, 4)
            grid.addWidget(Caption(choice.accessibleName(), "muted"), 2 * line, place)
            grid.addWidget(choice, 2 * line + 1, place)
            grid.setColumnStretch(place, 1)
        self.preview = TableView(tr("Preview"), tr("This is how the table is read with these choices."))
        self.findings = described(
            QPlainTextEdit(readOnly=True),
            tr("Left out or guessed"),
            tr("This lists what the app left out or guessed when it read the file, and why."),
        )
        self.findings.setTabChangesFocus(True)
        self.state = Text()
        self.use = button(
            tr("Use this table"), tr("Replace the open table with this one."), self._use, "primary"
        )
        self.use.setEnabled(False)
        self.all_rows = LinkText(self._switch_all_rows)
        foot = row((self.state, 1), button(tr("Close"), tr("Change nothing."), self.reject), self.use)
        self.lay_out(grid, (self.preview, 3), (self.findings, 1), self.all_rows, foot)
        self.resize(theme.pixels(760), min(theme.pixels(540), parent.height()))
        self.finished.connect(self._stop_reading)
        self._show()
        if table is None:
            self._reread()

    def _choose(self, field: str, value: Any) -> None:
        # Another way of cutting the file gives other columns, so their kinds are worked out afresh.
        kinds = self._options.kinds if field in ("decimal", "day_first") else {}
        self._options = replace(self._options, kinds=kinds, **{field: value})
        self._reread()

    def _choose_kind(self, kind: Kind) -> None:
        self._options = replace(self._options, kinds={**self._options.kinds, self.column.value: kind})
        self._reread()

    def _switch_all_rows(self) -> None:
        """Reads the file the other way, and uses the result without another click."""
        self._options = replace(self._options, all_rows=not self._options.all_rows)
        self._reread(then=self._use)

    def _reread(self, then: Callable[[], object] = lambda: None) -> None:
        if self._read is not None:
            self.use.setEnabled(False)
            self._say(tr("Reading…"))
            read = partial(self._read, self._options)
            self._worker.submit((self, "read"), read, partial(self._receive, then), self._refuse)

    def _stop_reading(self) -> None:
        self._worker.cancel((self, "read"))

    def _receive(self, then: Callable[[], object], table: Table) -> None:
        self._table = table
        self._show()
        self.use.setEnabled(True)
        then()

    def _refuse(self, error: UserError) -> None:
        self._table = None
        self._show()
        self._say(str(error), "error")

    def _say(self, text: str, role: str = "muted") -> None:
        self.state.setText(text)
        set_role(self.state, role)

    def _show(self) -> None:
        table = self._table or Table("", ())
        self._show_choices(table)
        self.preview.show_table(table)
        self._show_findings(table)
        self._offer_all_rows(table.reading.rows_left_out)
        sentences = [
            trn("{count} row was read.", "{count} rows were read.", table.rows),
            trn("There is {count} column.", "There are {count} columns.", len(table.columns)),
        ]
        if not self._read:
            sentences.append(tr("To read it another way, open the file again."))
        self._say(join_sentences(sentences))

    def _show_choices(self, table: Table) -> None:
        reading = table.reading
        unused = {"encoding", "delimiter"} if reading.sheets else {"sheet"}
        if not any(column.kind == "date" for column in table.columns):
            unused.add("day_first")
        if self._table and not self._words:
            self._words = foreign_words(table)
        known = _options(self._words, reading.sheets)
        for field, choice in self.choices.items():
            value = getattr(reading.used if self._table else self._options, field)
            options = (
                known[field] if value is None or value in known[field] else {value: str(value)} | known[field]
            )
            if options or self._table:
                choice.offer(options.items())
            choice.show_value(value)
            applies = field not in unused or not self._table
            choice.setEnabled(self._read is not None and applies and choice.count() > 0)
        chosen = self.column.value
        self.column.offer((name, name) for name in table.names)
        self.column.show_value(chosen if chosen in table.names else next(iter(table.names), None))
        self.kind.setEnabled(self._read is not None and bool(table.columns))
        self._show_kind()

    def _show_findings(self, table: Table) -> None:
        reading = table.reading
        messages = [*reading.omissions, *(each for each in reading.findings if each.id != MORE_LINES.id)]
        messages += [message for c in table.columns for message in (*c.findings, c.reason) if message]
        lines = dict.fromkeys(map(str, messages[:MAX_LINES]))
        self.findings.setPlainText("\n".join(lines) or tr("Nothing was left out or guessed."))

    def _offer_all_rows(self, rows_left_out: int) -> None:
        if self._read and self._options.all_rows:
            tip = tr("Read the file again without its totals, summaries and notes.")
            self.all_rows.offer(tr("Leave out the lines that are not data"), tip)
        else:
            tip = tr("Read the file again, and keep every line below the column names.")
            self.all_rows.offer(tr("Read every line as data") if self._read and rows_left_out else "", tip)

    def _show_kind(self) -> None:
        found = self._table and self._table.find(self.column.value or "")
        self.kind.show_value(found.kind if found else None)

    def _use(self) -> None:
        self.chosen.emit(self._table)
        self.accept()
