import io
import json
from typing import NamedTuple

import pytest

from main import main
from tests.core.files.made_up import homes_text


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)

    def assert_refused(self, words):
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        assert words in self.err and "error in the program" not in self.err


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with two tables in it."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "homes.csv").write_text(homes_text())
    (tmp_path / "two.csv").write_text("size,price\n1,300\n2,500\n")
    return tmp_path


@pytest.fixture
def lab(folder, capsys, monkeypatch):
    """Runs a command in this process. A string is split at its spaces; more words follow as they are."""

    def run(command, *words, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return Result(main([*command.split(), *words]), *capsys.readouterr())

    return run
