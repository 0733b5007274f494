"""The tables that come with the app."""

import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal

from core.data.read.reader import read_text
from core.errors import UserError
from core.formatting import listed
from core.table import ReadOptions, Table

_FOLDER = files("resources") / "samples"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    mode: Literal["linear", "logistic"]
    target: str
    # What the window ticks at first.
    features: tuple[str, ...]
    # Columns that are no default feature.
    drop: tuple[str, ...]
    about: str


def _sample(name: str, entry: dict[str, Any]) -> Sample:
    meanings = "\n".join(f"{column}: {meaning}" for column, meaning in entry["columns"].items())
    credit = f"Source: {entry['source']}\nLicence: {entry['licence']}"
    about = "\n\n".join([entry["description"], meanings, credit])
    features, drop = tuple(entry["features"]), tuple(entry.get("drop", ()))
    return Sample(name, entry["title"], entry["mode"], entry["target"], features, drop, about)


SAMPLES = {
    name: _sample(name, entry)
    for name, entry in tomllib.loads((_FOLDER / "samples.toml").read_text(encoding="utf-8")).items()
}


def load_sample(name: str) -> Table:
    if not (sample := SAMPLES.get(name)):
        raise UserError(
            f"There is no sample named “{name}”.", f"The samples are {listed(list(SAMPLES), 20)}."
        )
    text = (_FOLDER / f"{name}.csv").read_text(encoding="utf-8")
    return replace(read_text(text, sample.title, ReadOptions(delimiter=",")), about=sample.about)
