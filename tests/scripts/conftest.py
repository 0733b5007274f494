import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
MAIN = """
import json, os, sys
import greeting
print(json.dumps([greeting.WORD, os.getcwd(), sys.stdin.read(), sys.argv[1:]]))
sys.exit(3)
"""


def write_wheel(folder, name, version, code=""):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", code)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


class Checkout:
    """The real scripts around a tiny app, which installs from a folder of wheels and so needs no network."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(SCRIPTS, root / "scripts")
        for folder in ("requirements", "wheels"):
            (root / folder).mkdir()
        (root / "main.py").write_text(MAIN)
        (root / "pyproject.toml").touch()
        for version, word in enumerate(["hello", "again"], 1):
            write_wheel(root / "wheels", "greeting", version, f"WORD = {word!r}")
        self.lock("greeting==1")

    def lock(self, requirement):
        (self.root / "requirements" / "app.txt").write_text(requirement)

    def start(self):
        command = [sys.executable, self.root / "scripts" / "start.py", "fit", "my file.csv"]
        return subprocess.run(command, cwd=self.root.parent, input="typed", capture_output=True, text=True)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "Álvaro's checkout")


@pytest.fixture
def qt_libraries(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    import qt_libraries

    return qt_libraries
