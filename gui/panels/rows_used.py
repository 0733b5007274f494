"""Says how many rows a result comes from, and puts what the reader decided one click from being changed."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.data.messages import ENCODING
from core.data.read.non_data_rows import doubtful_rows, without_doubtful_rows
from core.model.split import RowUse
from core.table import Table
from core.words import join_sentences, quote, tr, trn
from gui.panels.reading import encoding_name
from gui.state.workspace import Workspace
from gui.widgets.controls import LinkText
from gui.widgets.layout import column
from gui.widgets.text import Text, as_tooltip, set_role


def rows_sentence(use: RowUse, table: Table) -> str:
    """Counts the rows that were left out in reading as well as those that the model skips."""
    total = use.total + table.reading.rows_left_out
    if use.used == total:
        return trn("The {count} row is used.", "All {count} rows are used.", total)
    return trn("{used} of {count} row is used.", "{used} of {count} rows are used.", total, used=use.used)


class RowsUsed(QWidget):
    """Shows the count of rows, and offers the other way of treating blanks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.count = Text(role="muted", name="rowsText")
        self.other = LinkText(self._switch)
        self.setLayout(column(self.count, self.other, spacing=0))
        workspace.problem_changed.connect(self._refresh)
        self._refresh()

    @property
    def use(self) -> RowUse | None:
        return self._workspace.prepared.problem.design.row_use if self._workspace.prepared else None

    def _switch(self) -> None:
        if self.use and self.use.other:
            self._workspace.change_spec(missing=self.use.other)

    def _refresh(self) -> None:
        use, table = self.use, self._workspace.table
        if use is None and self._workspace.error is None:
            self.count.setText("…")
            return
        why = join_sentences(map(str, use.why)) if use else ""
        self.count.show_text(rows_sentence(use, table) if use else "")
        self.count.setToolTip(as_tooltip(why))
        is_short = use and use.used < use.total + table.reading.rows_left_out
        set_role(self.count, "caution" if is_short else "muted")
        self.other.offer(use.other_text if use else "", why)


class ReadingGuesses(QWidget):
    """Shows a link for the lines that were left out, for the rows in doubt, and for a guessed code page."""

    def __init__(self, workspace: Workspace, show_reading: Callable[[], object]) -> None:
        super().__init__()
        self._workspace = workspace
        self.left_out, self.encoding = LinkText(show_reading), LinkText(show_reading)
        self.doubtful = LinkText(lambda: workspace.edit(without_doubtful_rows))
        self.setLayout(column(self.left_out, self.doubtful, self.encoding, spacing=4))
        workspace.table_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        table = self._workspace.table
        left_out = doubtful = encoding = ""
        if count := table.reading.rows_left_out:
            left_out = trn("Show the {count} line left out…", "Show the {count} lines left out…", count)
        if (doubts := list(doubtful_rows(table).values())) and not self._workspace.is_read_only:
            texts = tuple(quote(doubt.values["text"]) for doubt in doubts)
            doubtful = tr("Leave out rows that do not look like data: {rows}", rows=texts)
        guess = next((finding for finding in table.reading.findings if finding.id == ENCODING.id), None)
        if guess:
            encoding = tr("Encoding guessed: {name}. Change…", name=encoding_name(guess.values["encoding"]))
        self.left_out.offer(left_out, tr("Show which lines of the file were left out, and why."))
        self.doubtful.offer(doubtful, join_sentences(map(str, doubts)))
        self.encoding.offer(encoding, str(guess or ""))
        self.setHidden(not (left_out or doubtful or encoding))
