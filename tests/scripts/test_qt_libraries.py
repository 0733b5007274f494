import os
import shutil
import subprocess
import sys

import pytest

from gui import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """What is run on a Debian system that lacks one library and has no font."""
    ran = []
    monkeypatch.setattr(system_libraries, "LIBRARIES", {"libabsent.so.0": "libabsent0"})
    monkeypatch.setattr(system_libraries, "FONT_FOLDERS", [tmp_path])
    monkeypatch.setattr(shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: ran.append(command))
    return ran


def test_a_user_is_told_the_command(qt_libraries, commands, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    qt_libraries.provide()
    out, err = capsys.readouterr()
    assert not commands
    assert not out
    assert "sudo" in err
    assert "libabsent0 fonts-dejavu-core" in err


def test_root_installs_only_what_is_missing(qt_libraries, commands, monkeypatch, tmp_path):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    (tmp_path / "some.ttf").touch()
    qt_libraries.provide()
    assert [command.split()[-1] for command in commands] == ["libabsent0"]
