"""The slow part of `environment.prepare`, which a ready environment never imports."""

import os
import shlex
import subprocess
import sys
import sysconfig
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from environment import ROOT, python_in

WHEELS, MAIN = ROOT / "wheels", ROOT / "main.py"


def install(lock: Path, stamp: Path) -> None:
    """Installs into the stamp's folder. The stamp is written last, so it proves a whole installation."""
    folder = stamp.parent
    python, unfinished = python_in(folder), folder / "unfinished"
    with _one_at_a_time(folder.with_name(f"{folder.name}.lock")):
        if stamp.exists() and python.exists():  # another run did it meanwhile
            return
        print(f"Installing Descent Lab's libraries in {folder}. This happens once.", file=sys.stderr)
        stamps = list(folder.glob("ready-*"))
        if (unfinished.exists() and not stamps) or not _has_pip(python):
            venv.create(folder, clear=True, symlinks=os.name != "nt")
            unfinished.touch()
            if not _run(python, "ensurepip", "--default-pip", quiet=True):
                sys.exit("This Python cannot install pip. On Debian or Ubuntu: sudo apt install python3-venv")
            repair = []
        else:
            # pip takes a half-written package for a whole one.
            repair = ["--ignore-installed"] if unfinished.exists() else []
            unfinished.touch()
        _install_packages(python, lock, repair)
        for old in stamps:
            if old.name.rpartition("-")[0] != stamp.name.rpartition("-")[0]:
                old.unlink(missing_ok=True)
        unfinished.unlink()
        stamp.touch()


def _install_packages(python: Path, lock: Path, repair: list[str]) -> None:
    pip = ["pip", "install", "--quiet", "--no-deps", "--no-input", "--disable-pip-version-check", *repair]
    offline = ["--no-index", "--find-links", str(WHEELS)] if WHEELS.is_dir() else []
    if not _run(python, *pip, *offline, "--requirement", str(lock)):
        sys.exit("The libraries could not be installed. The reason is above. Mend that, then run this again.")
    _point_at_checkout(python)
    # As pip does for the libraries. Python may not be allowed to keep what it compiles later.
    _run(python, "compileall", "-qq", "core", "gui", "scripts", quiet=True)


def _point_at_checkout(python: Path) -> None:
    """Lets the environment import the app from any folder, and gives it the descent-lab command."""
    folder = python.parent.parent
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    # In ASCII, because Python before 3.13 reads this file in the system's own code page.
    (libraries / "descent-lab.pth").write_text(f"import sys; sys.path.append({str(ROOT)!a})\n")
    if sys.platform != "win32":
        command = python.with_name("descent-lab")
        command.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join([str(python), str(MAIN)])} "$@"\n'))
        command.chmod(0o755)


def _has_pip(python: Path) -> bool:
    try:
        return subprocess.run([python, "-I", "-m", "pip", "--version"], capture_output=True).returncode == 0
    except OSError:
        return False


def _run(python: Path, *module: str, quiet: bool = False) -> bool:
    """Standard input and output are the app's: a piped answer is not eaten, and --json stays clean."""
    output = subprocess.DEVNULL if quiet else sys.stderr
    command = [str(python), "-I", "-m", *module]
    return subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output).returncode == 0


@contextmanager
def _one_at_a_time(path: Path) -> Iterator[None]:
    """The system drops this lock when its process ends, however it ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        while not _try_to_lock(file.fileno()):
            time.sleep(0.2)
        yield


def _try_to_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
