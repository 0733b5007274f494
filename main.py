"""Chooses between the window and the command line."""

import sys
from collections.abc import Sequence
from pathlib import Path

from core.cli.app import is_for_window, run_command, split_language


def main(argv: Sequence[str] | None = None) -> int:
    """`argv` leaves out the program's name. Returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not is_for_window(words):
        return run_command(words)
    from gui.app import run_window

    language, names = split_language(words)
    return run_window(Path(names[0]) if names else None, language)


if __name__ == "__main__":
    sys.exit(main())
