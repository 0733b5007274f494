"""Chooses between the window and the command line."""

import sys
from collections.abc import Sequence
from pathlib import Path

from core.cli.app import is_for_window, run_command


def main(argv: Sequence[str] | None = None) -> int:
    """`argv` leaves out the program's name. Returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not is_for_window(words):
        return run_command(words)
    from gui.app import run_window

    return run_window(Path(words[0]) if words else None)


if __name__ == "__main__":
    sys.exit(main())
