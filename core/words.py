"""Translates the sentences that users read, when they are shown. Each is whole and has named placeholders.

A placeholder's value is written as people read it: a number in the region's marks, and a tuple as "a, b and
c". Text is put in as it is.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from core import formatting
from core.language import in_use


def _written(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return formatting.whole(int(value))
    if isinstance(value, Real):
        return formatting.number(float(value))
    if isinstance(value, tuple | list):
        return formatting.listed([_written(item) for item in value])
    return str(value)


def _filled(translated: str, english: str, values: Mapping[str, object]) -> str:
    if not values:
        return translated
    written = {name: _written(value) for name, value in values.items()}
    try:
        return translated.format_map(written)
    except (LookupError, ValueError, AttributeError):  # a slip in a catalogue
        return english.format_map(written)


def tr(english: str, /, **values: object) -> str:
    return _filled(in_use.catalogue.gettext(english) if english else "", english, values)


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Translates the singular or plural form that suits `count`, which also fills {count}."""
    translated = in_use.catalogue.ngettext(one, many, int(count))
    return _filled(translated, one if count == 1 else many, {"count": count, **values})


def trc(context: str, english: str, /, **values: object) -> str:
    """Translates a word that English uses in two senses, such as "Train" the stage and "Train" the button."""
    return _filled(in_use.catalogue.pgettext(context, english), english, values)


def later(english: str) -> str:
    """Marks a constant for the catalogue. `tr` translates it where it is shown."""
    return english


def quote(text: str) -> str:
    """Puts a user's name or label in the quotation marks of the language."""
    return tr("“{text}”", text=text)


def join_sentences(sentences: Iterable[str]) -> str:
    """Joins sentences, less any empty ones. No space follows a Chinese mark, which has its own gap."""
    text = ""
    for sentence in filter(None, sentences):
        needs_space = text and not text.rstrip("*”").endswith(tuple("。！？：；）"))
        text += f" {sentence}" if needs_space else sentence
    return text


@dataclass(frozen=True)
class Message:
    """A message is a sentence that is kept or saved, as an id and its values. `str` gives its words."""

    id: str
    # Text, numbers, tuples of these, or other messages.
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return _WORDINGS[self.id].say(self.values)


class Wording:
    """A wording is the English text of one kind of Message. Calling it with the values makes the message."""

    def __init__(self, id: str, english: str) -> None:
        assert id not in _WORDINGS, id
        self.id, self.english = id, english
        _WORDINGS[id] = self

    def __call__(self, /, **values: Any) -> Message:
        return Message(self.id, values)

    def say(self, values: Mapping[str, Any]) -> str:
        return tr(self.english, **values)


class CountedWording(Wording):
    """This wording has a singular and a plural, and the value `count` chooses between them."""

    def __init__(self, id: str, one: str, many: str) -> None:
        super().__init__(id, one)
        self.many = many

    def say(self, values: Mapping[str, Any]) -> str:
        return trn(self.english, self.many, values["count"], **values)


_WORDINGS: dict[str, Wording] = {}

# Text that is shown as it stands, such as a sentence in a project of version 1.
VERBATIM = Wording("verbatim", "{text}")
QUOTED = Wording("quoted", "“{text}”")
