"""Wraps argparse so that its help and its errors are the app's own sentences, and can be translated."""

import argparse
import textwrap
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from core.cli import console, option_values
from core.errors import UserError
from core.words import tr

Options = dict[str, Any]
_HELP_COLUMN = 28


class Answered(Exception):
    """This is raised for --help and --version, and holds the text to print."""


class Parser:
    def __init__(self, command: str, usage: str, description: str) -> None:
        self._command, self._names = command, list[str]()
        self._help = [tr("Usage: {usage}", usage=f"{command} {usage}"), "", *console.wrapped(description)]
        self._parser = argparse.ArgumentParser(
            command,
            add_help=False,
            allow_abbrev=False,
            exit_on_error=False,
            argument_default=argparse.SUPPRESS,
        )
        self._parser.add_argument("words", nargs="*")

    def heading(self, title: str) -> None:
        self._help += ["", title]

    def option(self, name: str, value: str, read: Callable[[str], Any], about: str, **more: Any) -> None:
        self._parser.add_argument(name, type=read, **more)
        self._describe(name, value, about)

    def choice(self, name: str, choices: Iterable[str], about: str) -> None:
        self.option(name, "|".join(choices), option_values.one_of(choices), about)

    def switch(self, name: str, about: str, has_opposite: bool = False) -> None:
        self._parser.add_argument(
            name, action=argparse.BooleanOptionalAction if has_opposite else "store_true"
        )
        self._describe(name, f"/ --no{name[1:]}" if has_opposite else "", about)

    def _describe(self, name: str, value: str, about: str) -> None:
        self._names.append(name)
        start, indent = f"  {name} {value} ", " " * _HELP_COLUMN
        lines = textwrap.wrap(about, console.WIDTH, initial_indent=indent, subsequent_indent=indent)
        is_short = len(start) <= _HELP_COLUMN
        self._help += [start + lines[0][len(start) :], *lines[1:]] if is_short else [start.rstrip(), *lines]

    def parse(self, words: Sequence[str]) -> Options:
        """Returns the options by name. Arguments that follow no option are under "words"."""
        if {"-h", "--help"} & set(words):
            raise Answered("\n".join(self._help))
        advice = tr("See {command} --help.", command=self._command)
        try:
            found, unknown = self._parser.parse_known_intermixed_args([*map(option_values.shielded, words)])
        except argparse.ArgumentError as error:
            raise UserError(_error_message(error), advice) from None
        if unknown:
            name = next((word for word in unknown if word.startswith("-")), unknown[0]).partition("=")[0]
            raise UserError(
                tr("There is no option {name}.", name=name), suggestion(name, self._names) or advice
            )
        return vars(found) | {"words": [*map(option_values.unshielded, getattr(found, "words", []))]}


def _error_message(error: argparse.ArgumentError) -> str:
    if isinstance(error.__context__, argparse.ArgumentTypeError):
        return f"{error.argument_name}: {error.message}"
    return tr(
        "{option} is missing its value, or was given a value that is not allowed.",
        option=error.argument_name,
    )


def suggestion(word: str, known: Sequence[str]) -> str:
    close = get_close_matches(word, known, 1, cutoff=0.65)
    return tr("Did you mean {name}?", name=close[0]) if close else ""
