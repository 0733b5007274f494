"""The reader keeps a row that could be either data or a summary. These functions let the user settle it."""

from dataclasses import replace

from core.data.file_messages import DOUBTFUL_ROW
from core.data.read.non_data_rows import row_text
from core.data.values.cells import shortened
from core.table import Table
from core.words import Message


def doubtful_rows(table: Table) -> dict[int, Message]:
    """Returns each row that is still in doubt, with its finding. An edit that moves a row ends the doubt."""
    found = {each.values["row"]: each for each in table.reading.findings if each.id == DOUBTFUL_ROW.id}
    return {
        row: finding
        for row, finding in found.items()
        if row in range(table.rows)
        and row not in table.excluded
        and shortened(row_text(table.columns, row)) == finding.values["text"]
    }


def without_doubtful_rows(table: Table) -> Table:
    """Excludes the rows in doubt, and forgets the findings that asked about them."""
    doubts = doubtful_rows(table)
    findings = tuple(finding for finding in table.reading.findings if finding not in doubts.values())
    reading = replace(table.reading, findings=findings)
    return replace(table, excluded=table.excluded.union(doubts), reading=reading)
