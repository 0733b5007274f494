"""Runs Descent Lab, and installs it first if need be: python scripts/start.py [ARGS]"""

import sys

from environment import ROOT, hand_over, prepare


def main(words: list[str]) -> None:
    python = prepare("app")
    if len(words) < 2:  # more words are always a command, which needs nothing of Qt
        sys.path.insert(0, str(ROOT))
        from core.cli.app import is_for_window

        if is_for_window(words):
            import qt_libraries

            qt_libraries.provide()
    hand_over(str(python), str(ROOT / "main.py"), *words)


if __name__ == "__main__":
    main(sys.argv[1:])
