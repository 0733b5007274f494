"""Reads the values to predict from, on the command line or at a prompt."""

from collections.abc import Sequence

from core.analysis.prediction_fields import Field, fields, read_fields
from core.cli import console
from core.errors import UserError
from core.formatting import listed
from core.table import label_key
from core.training.problem import Problem
from core.words import tr

EXIT = "EXIT"

Given = dict[str, float]


def _in_table_order(problem: Problem) -> list[Field]:
    """Returns the fields in a fixed order, which a script that answers the prompts relies on."""
    order = [*(problem.spec.features or ()), *problem.table.names]
    return sorted(fields(problem), key=lambda field: order.index(field.name))


def _read(problem: Problem, texts: dict[str, str]) -> Given:
    if blank := [name for name, text in texts.items() if not text.strip()]:
        raise _no_value(blank)
    given, faults = read_fields(problem, texts)
    if faults:
        raise next(iter(faults.values()))
    return given


def _no_value(names: list[str]) -> UserError:
    return UserError(
        tr("There is no value for {names}.", names=listed(names, 20)),
        tr("Give one, as in {example}.", example=f"{names[0]}=VALUE"),
    )


def read_values(problem: Problem, words: Sequence[str]) -> tuple[Given, list[str]]:
    """Returns the values, and a warning for each one that the model does not use."""
    wanted, texts = _in_table_order(problem), dict[str, str]()
    for word in words:
        field, text = _named(wanted, word)
        if field.name in texts:
            raise UserError(
                tr("There is more than one value for {name}.", name=field.name),
                tr("Give one, or use --input to predict many rows."),
            )
        texts[field.name] = text
    if missing := [field.name for field in wanted if not field.idle and field.name not in texts]:
        raise _no_value(missing)
    return _read(problem, texts), [str(field.idle) for field in wanted if field.idle and field.name in texts]


def _named(wanted: Sequence[Field], word: str) -> tuple[Field, str]:
    # A name and a label may both hold "=", so every one is tried as the divide.
    splits = [(word[:at], word[at + 1 :]) for at, sign in enumerate(word) if sign == "="]
    for key in (str, label_key):
        for name, text in reversed(splits):
            if found := next((field for field in wanted if key(field.name) == key(name)), None):
                return found, text
    if len(wanted) == 1 and (not splits or wanted[0].levels):
        return wanted[0], word
    raise UserError(
        tr("“{name}” is not a feature of this model.", name=splits[0][0])
        if splits
        else tr("“{word}” does not say which feature it is for.", word=word),
        tr("Give NAME=VALUE for {names}.", names=listed([field.name for field in wanted], 20)),
    )


def ask_values(problem: Problem, on_stderr: bool) -> Given | None:
    """Asks for each field's value in turn. Returns None when the user stops."""
    write, given = console.write_error if on_stderr else console.write_out, Given()
    for field in _in_table_order(problem):
        if field.idle:
            write(str(field.idle))
        hint = tr("year-month-day") if field.kind == "date" else listed(field.levels)
        while not field.idle and field.name not in given:
            text = console.ask(f"{field.name}{hint and f' ({hint})'}: ", on_stderr)
            if text is None or text.upper() == EXIT:
                return None
            try:
                given |= _read(problem, {field.name: text})
            except UserError as error:
                write(str(error))
    return given
