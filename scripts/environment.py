"""Makes a virtual environment with locked dependencies, once. Standard library only."""

import os
import sys
import zlib
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(f"Descent Lab needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parent.parent
LOCKS = ROOT / "requirements"
INTERRUPTED = 130


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def prepare(lock: str, folder: Path = ROOT / ".venv") -> Path:
    """The Python of an environment that holds requirements/`lock`.txt and the app itself."""
    stamp = folder / f"ready-{_fingerprint()}-{lock}"
    if not (stamp.exists() and python_in(folder).exists()):
        from installing import install

        try:
            install(LOCKS / f"{lock}.txt", stamp)
        except KeyboardInterrupt:
            print("Stopped. The next run finishes the installation.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        except OSError as error:
            sys.exit(f"Descent Lab cannot install into {folder}: {error}.")
    return python_in(folder)


def _fingerprint() -> str:
    """Changes with the dependencies, and when the checkout moves: an environment holds absolute paths."""
    sources = [ROOT / "pyproject.toml", *sorted(LOCKS.glob("*.txt"))]
    return f"{zlib.crc32(os.fsencode(ROOT) + b''.join(path.read_bytes() for path in sources)):08x}"


def hand_over(*command: str) -> None:
    """Ends this process with the command's exit status."""
    if sys.platform == "win32":  # where exec would give the prompt back before the command ends
        import signal
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and answers it
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
