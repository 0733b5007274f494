"""Runs one command, and turns every way that it can end into an exit status."""

import atexit
import gc
import os
from collections.abc import Sequence
from pathlib import Path

from core.cli import console
from core.errors import UserError

BAD_INPUT = 2
INTERRUPTED = 130

# Python would search every imported module for garbage on its way out.
atexit.register(gc.freeze)


def is_for_window(words: Sequence[str]) -> bool:
    """No words, or one that names a file. Any other single word is a command, perhaps mistyped."""
    if len(words) != 1:
        return not words
    from core.cli.arguments import COMMANDS

    (word,) = words
    if word in COMMANDS or word.startswith("-"):
        return False
    return os.path.lexists(word) or word != Path(word).stem


def run_command(words: Sequence[str]) -> int:
    try:
        return _run(words)
    except UserError as error:
        console.tell(str(error))
    except KeyboardInterrupt:
        console.tell("Stopped.")
        return INTERRUPTED
    except MemoryError:
        console.tell(
            "There is not enough memory for this job; try fewer rows, fewer features or a lower degree."
        )
    except Exception as error:
        console.tell(f"Descent Lab stopped on a fault of its own ({type(error).__name__}: {error}).")
    return BAD_INPUT


def _run(words: Sequence[str]) -> int:
    from core.cli.arguments import Answered, parse

    try:
        command, options = parse(words)
    except Answered as answer:
        console.say(*str(answer).splitlines())
        return 0
    # NumPy loads only now, so that --help is quick and Ctrl-C during the wait is caught.
    from core.cli import commands

    status: int = getattr(commands, command)(options)
    return status
