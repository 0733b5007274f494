"""Runs one command, and turns every way that it can end into an exit status."""

import atexit
import gc
import os
from collections.abc import Sequence
from pathlib import Path

from core import language
from core.cli import console
from core.errors import UserError
from core.words import tr

BAD_INPUT = 2
INTERRUPTED = 130
_LANGUAGE = "--language"

# Python would search the imported modules for garbage again and again as they load, and on its way out.
gc.set_threshold(300_000)
atexit.register(gc.freeze)


def split_language(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """Returns the code after --language, which may stand anywhere, and the other words."""
    code, rest, remaining = None, [], iter(words)
    for word in remaining:
        name, has_value, value = word.partition("=")
        if name == _LANGUAGE:
            code = value if has_value else next(remaining, "")
        else:
            rest.append(word)
    return code, rest


def is_for_window(words: Sequence[str]) -> bool:
    """Tells whether the arguments open the window, as none do, or one that names a file.

    Any other single word is a command, perhaps mistyped.
    """
    code, words = split_language(words)
    if code is not None and code not in language.languages():
        return False
    if len(words) != 1:
        return not words
    from core.cli.arguments import COMMANDS

    (word,) = words
    if word in COMMANDS or word.startswith("-"):
        return False
    return os.path.lexists(word) or word != Path(word).stem


def run_command(words: Sequence[str]) -> int:
    console.prepare_streams()
    try:
        return _run(words)
    except UserError as error:
        console.write_error(str(error))
    except KeyboardInterrupt:
        console.write_error(tr("Stopped."))
        return INTERRUPTED
    except MemoryError:
        console.write_error(
            tr("There is not enough memory for this job. Try fewer rows, fewer features or a lower degree.")
        )
    except Exception as error:
        detail = f"{type(error).__name__}: {error}"
        console.write_error(
            tr("Descent Lab stopped because of an error in the program ({detail}).", detail=detail)
        )
    finally:
        _use_language(None)
    return BAD_INPUT


def _use_language(code: str | None) -> None:
    if code is not None and code not in language.languages():
        raise UserError(
            tr("There is no language “{code}”.", code=code),
            tr("The choices are {names}.", names=language.languages()),
        )
    language.use_language(code or language.ENGLISH)
    language.use_region(language.usual_region())


def _run(words: Sequence[str]) -> int:
    from core.cli.arguments import parse
    from core.cli.parser import Answered

    code, words = split_language(words)
    _use_language(code)
    try:
        command, options = parse(words)
    except Answered as answer:
        console.write_out(*str(answer).splitlines())
        return 0
    # NumPy loads only now, so that --help is quick and Ctrl-C during the wait is caught.
    from core.cli import commands
    from core.lanes import keep_blas_to_one_thread

    keep_blas_to_one_thread()  # on a busy computer, its threads can make small fits fifty times as slow
    status: int = getattr(commands, command)(options)
    return status
