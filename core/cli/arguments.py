"""The commands and their options. An option that is not given is absent from the result."""

import argparse
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from core import __version__
from core.data.values.numbers import parse_typed
from core.engine.settings import INITS, MODES, OPTIMIZER_LABELS, SCALINGS
from core.errors import UserError
from core.formatting import listed

Options = dict[str, Any]

PROGRAM = "descent-lab"
_OVERVIEW = f"""\
Watch gradient descent fit a linear or logistic model to your own table.

  {PROGRAM} [FILE]                        open the window, with a table or a project
  {PROGRAM} fit SOURCE                    fit a model and describe it
  {PROGRAM} predict SOURCE [VALUE ...]    predict from typed values, or for a whole table
  {PROGRAM} export PROJECT                write a report, a script, a notebook or a CSV file
  {PROGRAM} samples                       list the tables that come with the app
  {PROGRAM} --version

SOURCE is a table, a project, or --sample NAME. For a command's options: {PROGRAM} COMMAND --help"""
# argparse takes -1e3 for an option, but not if a space comes first.
_NEGATIVE = re.compile(r"-(?:[^-a-z]|inf|nan)", re.IGNORECASE)


class Answered(Exception):
    """--help or --version was asked for, and this is the text."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        raise UserError(f"{message[0].upper()}{message[1:]}.", f"See {self.prog} --help.")

    def print_help(self, file: object = None) -> NoReturn:
        raise Answered(self.format_help())


def _number(text: str) -> float:
    if (value := parse_typed(text)) is None:
        raise argparse.ArgumentTypeError(f"“{text.strip()}” is not a number")
    return value


def _share(text: str) -> float:
    """Here 25% is a quarter, though in a table it is 25."""
    return _number(text) / (100 if "%" in text else 1)


def _whole(text: str) -> int:
    if not (value := _number(text)).is_integer():
        raise argparse.ArgumentTypeError(f"“{text.strip()}” is not a whole number")
    return int(value)


def _or_auto(read: Callable[[str], float]) -> Callable[[str], float | None]:
    return lambda text: None if text == "auto" else read(text)


def _unshielded(word: str) -> str:
    return word[1:] if word.startswith(" ") and _NEGATIVE.match(word, 1) else word


def _file(text: str) -> Path:
    if text in ("", "-"):
        raise argparse.ArgumentTypeError("give the name of a file")
    return Path(_unshielded(text))


def _column_type(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in ("number", "date", "category"):
        raise argparse.ArgumentTypeError("write it as NAME=number, NAME=date or NAME=category")
    return name, kind


def _is_day_first(text: str) -> bool:
    if text.lower() not in ("dmy", "mdy"):
        raise argparse.ArgumentTypeError("write dmy for the day first, or mdy for the month first")
    return text.lower() == "dmy"


def _add_tab(parser: _Parser) -> None:
    parser.add_argument(
        "--tab", choices=MODES, help="which tab of a project (default: the one in front, if it is trained)"
    )


def _add_model(parser: _Parser) -> None:
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument("--sample", metavar="NAME", help="use a table that comes with the app as SOURCE")
    _add_tab(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.add_argument(
        "--threshold", type=_share, metavar="P", help="the chance that makes a row positive (default: 0.5)"
    )

    add = parser.add_argument_group("what to fit").add_argument
    add("--target", metavar="COLUMN", help="default: price, target, label or y, else the last column")
    add("--features", action="append", metavar="A,B", help="default: every other useful column")
    add("--drop", action="append", metavar="A,B", help="leave these out of the features")
    add("--mode", choices=MODES, help="default: logistic for labels, or for only 0 and 1")
    add("--positive", metavar="LABEL", help="the class whose chance is modelled")
    add("--above", type=_number, metavar="VALUE", help="make two classes: target above VALUE, or not")
    add("--degree", type=_whole, metavar="D", help="add powers and products up to D (default: 1)")
    add("--log-features", action="append", metavar="A,B", help="use the logs of these features")
    add("--log-target", action=argparse.BooleanOptionalAction, help="fit the log of the target")
    add("--l2", type=_number, metavar="L", help="the penalty on large weights (default: 0)")
    add("--scaling", choices=SCALINGS, help="default: standard")
    add("--test-size", type=_share, metavar="F", help="the share of rows to hold out (default: 0)")
    add("--seed", type=_whole, metavar="S", help="for the split, shuffles and a random start (default: 42)")

    add = parser.add_argument_group("how to descend").add_argument
    add("--optimizer", choices=list(OPTIMIZER_LABELS), help="default: auto")
    add("--rate", type=_or_auto(_number), metavar="R", help="the learning rate (default: auto)")
    add("--steps", type=_or_auto(_whole), metavar="N", help="take exactly N updates (default: auto)")
    add("--batch-size", type=_whole, metavar="N", help="rows in a mini-batch (default: 32)")
    add("--falling-rate", action=argparse.BooleanOptionalAction, help="let the rate fall as the run goes on")
    add("--init", choices=INITS, help="where to start (default: zeros)")

    add = parser.add_argument_group("how to read the table (default: worked out from the file)").add_argument
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--delimiter", metavar="C", help="the character between cells")
    add("--decimal", metavar="C", help="a point or a comma")
    add("--header-row", type=_whole, metavar="N", help="the line with the names; 0 means none")
    add(
        "--date-order",
        dest="day_first",
        type=_is_day_first,
        metavar="dmy|mdy",
        help="for dates like 01/02/2024",
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add(
        "--column-type",
        dest="kinds",
        action="append",
        type=_column_type,
        metavar="NAME=TYPE",
        help="number, date or category; may be repeated",
    )


def _fit(parser: _Parser) -> None:
    parser.usage = "%(prog)s SOURCE [options]"
    parser.description = "Fit a model and describe it. SOURCE is a table, a project, or --sample NAME."
    _add_model(parser)
    parser.add_argument("--save", type=_file, metavar="PROJECT", help="save the data and the run")


def _predict(parser: _Parser) -> None:
    parser.usage = "%(prog)s SOURCE [options] [VALUE ...]"
    parser.description = (
        "Predict with a project's model, or fit a table first. A VALUE is 1.2 where there is one feature, "
        "else size=1200 rooms=3. With no VALUE and no --input, it asks for each feature in turn."
    )
    _add_model(parser)
    parser.add_argument("--input", type=_file, metavar="TABLE", help="predict every row of this table")
    parser.add_argument("--output", type=_file, metavar="CSV", help="where its rows and predictions go")


def _export(parser: _Parser) -> None:
    parser.usage = "%(prog)s PROJECT [options]"
    parser.description = "Write files from a saved project."
    add = parser.add_argument
    add("words", nargs="*", help=argparse.SUPPRESS)
    add("--report", type=_file, metavar="HTML", help="a page with the plots, scores and notes")
    add("--script", type=_file, metavar="PY", help="a NumPy script that repeats the run")
    add("--notebook", type=_file, metavar="IPYNB", help="the same as a Jupyter notebook")
    add("--history", type=_file, metavar="CSV", help="the cost and coefficients at each recorded step")
    add("--coefficients", type=_file, metavar="CSV", help="the coefficient table")
    _add_tab(parser)


def _samples(parser: _Parser) -> None:
    parser.usage = "%(prog)s [NAME]"
    parser.description = "List the tables that come with the app, or describe one."
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)


COMMANDS = {"fit": _fit, "predict": _predict, "export": _export, "samples": _samples}


def parse(words: Sequence[str]) -> tuple[str, Options]:
    """The command, and its options by name. What follows no option is under "words"."""
    command, *rest = words
    if command in ("--help", "-h", "help"):
        raise Answered(_OVERVIEW)
    if command == "--version":
        raise Answered(f"{PROGRAM} {__version__}")
    if command not in COMMANDS:
        close = get_close_matches(command, [*COMMANDS, "--help", "--version"], 1)
        raise UserError(
            f"“{command}” is not a command.",
            f"Did you mean {close[0]}?"
            if close
            else f"Start with one of {listed(list(COMMANDS))}, or --help.",
        )
    parser = _Parser(f"{PROGRAM} {command}", allow_abbrev=False, argument_default=argparse.SUPPRESS)
    COMMANDS[command](parser)
    options = vars(
        parser.parse_intermixed_args([f" {word}" if _NEGATIVE.match(word) else word for word in rest])
    )
    options["words"] = [_unshielded(word) for word in options.get("words", [])]
    return command, options
