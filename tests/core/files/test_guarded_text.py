"""Text that is guarded against being a formula reads back as it was."""

from core.data.read.reader import read_table, read_text
from core.files.spreadsheets import write_table


def test_a_saved_table_keeps_names_and_labels_that_start_with_a_sign(tmp_path):
    path = tmp_path / "saved.csv"
    write_table(read_text("x,=test\n1,+ve\n2,-ve\n3,+ve\n4,'twas\n", "typed"), path)
    assert "'+ve" in path.read_text(encoding="utf-8-sig")
    table = read_table(path)
    assert table.names == ("x", "=test") and table.columns[1].levels == ("'twas", "+ve", "-ve")
