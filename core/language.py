"""The language of the words, and the region whose numbers and dates are shown."""

import gettext
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

ENGLISH = "en"
CATALOGUES = Path(str(files("resources"))) / "locale"


@dataclass(frozen=True)
class Region:
    decimal: str = "."
    group: str = ","
    # As for str.format, with year, month and day.
    date: str = "{year:04}-{month:02}-{day:02}"

    @property
    def day_first(self) -> bool | None:
        """None where the year comes first."""
        order = sorted(("year", "month", "day"), key=self.date.index)
        return None if order[0] == "year" else order[0] == "day"


@dataclass
class _InUse:
    language: str
    catalogue: gettext.NullTranslations
    region: Region


in_use = _InUse(ENGLISH, gettext.NullTranslations(), Region())


def use_region(region: Region) -> None:
    in_use.region = region
