import pytest

from core.data.read import delimited, grid
from core.data.read.reader import read_table
from core.progress import watched_by
from core.table import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, ReadOptions(**options))

    return read


@pytest.fixture
def cells():
    """A table as column name → the text of its cells."""
    return lambda table: {c.name: [c.text(row) for row in range(table.rows)] for c in table.columns}


@pytest.fixture
def read_both_ways(read, cells, monkeypatch):
    """Reads a file as a small one and as a large one, and insists that nothing differs."""

    def everything(table):
        details = [(c.kind, c.levels, c.role, dict(c.strays), c.findings, c.notation) for c in table.columns]
        return cells(table), details, table.reading

    def both(content):
        small = read(content)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "BULK_BYTES", 0)
            patch.setattr(delimited, "PIECE_BYTES", 100)
            assert content.count("\n" if isinstance(content, str) else b"\n") > 4 * grid.HEAD_ROWS
            assert everything(read(content)) == everything(small)
            with watched_by(lambda _: None):  # as in the window
                assert everything(read(content)) == everything(small)
        return small

    return both
