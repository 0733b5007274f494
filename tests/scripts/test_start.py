import json
import subprocess
import sys
from pathlib import Path


def word(run):
    assert run.returncode == 3, run.stderr
    return json.loads(run.stdout)[0]


def test_the_life_of_an_environment(checkout):
    """One test, because making an environment takes seconds."""
    first = checkout.start()
    assert json.loads(first.stdout) == ["hello", str(checkout.root.parent), "typed", ["fit", "my file.csv"]]
    assert first.returncode == 3
    assert "Installing" in first.stderr
    assert checkout.start().stderr == ""
    assert all(path.read_bytes().isascii() for path in checkout.root.glob(".venv/**/*.pth"))
    if sys.platform != "win32":
        command = checkout.root / ".venv" / "bin" / "descent-lab"
        assert word(subprocess.run([command], input="", capture_output=True, text=True)) == "hello"

    checkout.lock("greeting==9")
    failed = checkout.start()
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "could not be installed" in failed.stderr and "online" not in failed.stderr
    assert "Traceback" not in failed.stderr

    # As a killed pip leaves it: the package is recorded, and its code is not there.
    next(checkout.root.glob(".venv/**/site-packages/greeting.py")).unlink()
    checkout.lock("greeting==1\n")
    assert word(checkout.start()) == "hello"

    checkout.lock("greeting==2")
    assert word(checkout.start()) == "again"


def test_choosing_the_window_needs_no_installed_library():
    """start.py asks this before it enters the environment."""
    code = (
        "from core.cli.app import is_for_window; print(is_for_window(['a.csv']), is_for_window(['samples']))"
    )
    said = subprocess.check_output(
        [sys.executable, "-S", "-c", code], cwd=Path(__file__).parents[2], text=True
    )
    assert said.split() == ["True", "False"]
