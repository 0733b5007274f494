"""Loads the tables that come with the app."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal

from core.data.read.reader import read_text
from core.data.values.units import is_currency
from core.errors import UserError
from core.formatting import listed
from core.table import Column, ReadOptions, Table
from core.words import tr

_FOLDER = files("resources") / "samples"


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

    @property
    def title(self) -> str:
        return tr(self.entry["title"])

    @property
    def about(self) -> str:
        meanings = [f"{column}: {tr(meaning)}" for column, meaning in self.entry["columns"].items()]
        source = tr("Source: {source}", source=tr(self.entry["source"]))
        licence = tr("Licence: {licence}", licence=tr(self.entry["licence"]))
        return "\n".join([tr(self.entry["description"]), "", *meanings, "", source, licence])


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


def load_sample(name: str) -> Table:
    if not (sample := SAMPLES.get(name)):
        raise UserError(
            tr("There is no sample named “{name}”.", name=name),
            tr("The samples are {names}.", names=listed(list(SAMPLES), 20)),
        )
    text = (_FOLDER / f"{name}.csv").read_text(encoding="utf-8")
    table, units = read_text(text, sample.title, ReadOptions(delimiter=",")), sample.entry.get("units", {})
    columns = tuple(_in_unit(column, units.get(column.name, "")) for column in table.columns)
    return replace(table, columns=columns, about=sample.about)


def _in_unit(column: Column, unit: str) -> Column:
    currency, unit = (unit, "") if is_currency(unit) else ("", unit)
    return column.described(notation=replace(column.notation, currency=currency, unit=unit))
