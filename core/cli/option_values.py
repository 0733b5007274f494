"""Reads the values of options from their text. A mistake is reported in one whole sentence."""

import re
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from core.words import tr

Value = TypeVar("Value")

# argparse takes -1e3 for an option, but not if a space comes first.
_NEGATIVE = re.compile(r"-(?:[^-a-z]|inf|nan)", re.IGNORECASE)


def shielded(word: str) -> str:
    return f" {word}" if _NEGATIVE.match(word) else word


def unshielded(word: str) -> str:
    return word[1:] if word.startswith(" ") and _NEGATIVE.match(word, 1) else word


def number(text: str) -> float:
    # It is imported here because scripts/start.py reads the commands before NumPy is installed.
    from core.data.values.numbers import parse_typed

    if (value := parse_typed(text)) is None:
        raise ArgumentTypeError(tr("“{text}” is not a number.", text=text.strip()))
    return value


def numbers(text: str) -> tuple[float, ...] | None:
    """Reads a list of numbers. With semicolons between them, they may have decimal commas."""
    return tuple(map(number, text.split(";" if ";" in text else ","))) if text else None


def share(text: str) -> float:
    """Reads a share of 1. Here 25% is a quarter, though in a table it is 25."""
    return number(text) / (100 if "%" in text else 1)


def whole(text: str) -> int:
    if not (value := number(text)).is_integer():
        raise ArgumentTypeError(tr("“{text}” is not a whole number.", text=text.strip()))
    return int(value)


def or_words(
    read: Callable[[str], Value], words: Mapping[str, str | None]
) -> Callable[[str], Value | str | None]:
    """Lets each of these words stand for what it means, in place of a value."""
    return lambda text: words[text.lower()] if text.lower() in words else read(text)


def one_of(choices: Iterable[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            names = ", ".join(choices)
            raise ArgumentTypeError(
                tr("“{text}” is not a choice here. The choices are {names}.", text=text, names=names)
            )
        return text

    return read


def file(text: str) -> Path:
    if text in ("", "-"):
        raise ArgumentTypeError(tr("Give the name of a file."))
    return Path(unshielded(text))


def column_type(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in ("number", "date", "category"):
        raise ArgumentTypeError(tr("Write it as NAME=number, NAME=date or NAME=category."))
    return name, kind


def named_formula(text: str) -> tuple[str, str]:
    name, _, formula = text.partition("=")
    if not (name.strip() and formula.strip()) or formula.startswith("="):
        raise ArgumentTypeError(
            tr("Write it as NAME=FORMULA, such as {example}.", example="minutes=seconds/60")
        )
    return name.strip().strip("`"), formula.strip()


def is_day_first(text: str) -> bool:
    if text.lower() not in ("dmy", "mdy"):
        raise ArgumentTypeError(tr("Write dmy for the day first, or mdy for the month first."))
    return text.lower() == "dmy"
