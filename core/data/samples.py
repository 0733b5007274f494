"""Loads the tables that come with the app."""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal

import numpy as np

from core.data.read.reader import read_text
from core.data.values.units import is_currency
from core.errors import UserError
from core.formatting import listed
from core.language import ENGLISH, in_use
from core.table import Column, ReadOptions, Table
from core.words import tr, trc

_FOLDER = files("resources") / "samples"
# The catalogue holds the names and labels of made-up tables under this context.
TABLE_WORD = "one word in a table"  # not shown
_WORD = re.compile(r"[a-z_]+")


def table_words(text: str) -> list[str]:
    """Returns the column names and labels in the text of a made-up table."""
    return list(dict.fromkeys(_WORD.findall(text)))


def with_own_words(text: str) -> str:
    """Translates the column names and labels in a made-up table, or in a text that names some of them."""
    return _WORD.sub(lambda word: trc(TABLE_WORD, word[0]), text)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    mode: Literal["linear", "logistic"]
    target: str
    # The window ticks these at first.
    features: tuple[str, ...]
    # These columns are not default features.
    drop: tuple[str, ...]
    # This is its part of samples.toml, in English.
    entry: Mapping[str, Any]
    # This gives the sample's words for the names and labels in its CSV file.
    named: Callable[[str], str] = str

    @property
    def title(self) -> str:
        return tr(self.entry["title"])

    @property
    def text(self) -> str:
        return (_FOLDER / f"{self.name}.csv").read_text(encoding="utf-8")

    @property
    def about(self) -> str:
        meanings = [
            f"{self.named(column)}: {tr(meaning)}" for column, meaning in self.entry["columns"].items()
        ]
        source = tr("Source: {source}", source=tr(self.entry["source"]))
        licence = tr("Licence: {licence}", licence=tr(self.entry["licence"]))
        return "\n".join([tr(self.entry["description"]), "", *meanings, "", source, licence])

    def localised(self) -> "Sample":
        """Returns a made-up sample in the user's language and in metric units. Published data is kept."""
        if in_use.language == ENGLISH or not self.entry.get("is_made_up"):
            return self
        metric = self.entry.get("metric", {})
        entry = {**self.entry, **metric, "columns": self.entry["columns"] | metric.get("columns", {})}
        target, *features = map(with_own_words, (self.target, *self.features))
        return replace(self, target=target, features=tuple(features), entry=entry, named=with_own_words)

    def converted(self, column: str, value: Any) -> Any:
        """Converts a value, or an array of them, from the units in the CSV file to the sample's."""
        factor = self.entry.get("factors", {}).get(column)
        return np.round(factor * value) if factor else value

    def table(self) -> Table:
        table = read_text(self.named(self.text), self.title, ReadOptions(delimiter=","))
        units = {name: self.named(unit) for name, unit in self.entry.get("units", {}).items()}
        names = self.text.partition("\n")[0].split(",")
        columns = (
            _in_unit(replace(column, values=self.converted(name, column.values)), units.get(name, ""))
            for name, column in zip(names, table.columns, strict=True)
        )
        return replace(table, columns=tuple(columns), about=self.about)


SAMPLES = {
    name: Sample(
        name, entry["mode"], entry["target"], tuple(entry["features"]), tuple(entry.get("drop", ())), entry
    )
    for name, entry in tomllib.loads((_FOLDER / "samples.toml").read_text(encoding="utf-8")).items()
}


def translatable_texts() -> Iterator[str]:
    for sample in SAMPLES.values():
        yield from (sample.entry[key] for key in ("title", "description", "source", "licence"))
        yield from sample.entry["columns"].values()
        yield from sample.entry.get("metric", {}).get("columns", {}).values()


def translatable_words() -> Iterator[str]:
    for sample in SAMPLES.values():
        yield from table_words(sample.text) if sample.entry.get("is_made_up") else ()
        yield from table_words(" ".join(sample.entry.get("metric", {}).get("units", {}).values()))


def load_sample(name: str) -> Table:
    """Returns a sample as its file has it, which is how the command line and a teacher's lesson know it."""
    if not (sample := SAMPLES.get(name)):
        raise UserError(
            tr("There is no sample named “{name}”.", name=name),
            tr("The samples are {names}.", names=listed(list(SAMPLES), 20)),
        )
    return sample.table()


def _in_unit(column: Column, unit: str) -> Column:
    currency, unit = (unit, "") if is_currency(unit) else ("", unit)
    return column.described(notation=replace(column.notation, currency=currency, unit=unit))
