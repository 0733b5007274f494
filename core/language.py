"""Holds the language in use, and the region whose way of writing numbers and dates is followed."""

import gettext
import re
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

from resources import FOLDER

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

ENGLISH = "en"
CATALOGUES = FOLDER / "locale"


@dataclass(frozen=True)
class Region:
    decimal: str = "."
    group: str = ","
    # As for str.format, with year, month and day.
    date: str = "{year:04}-{month:02}-{day:02}"

    @property
    def day_first(self) -> bool | None:
        """This says whether the day comes before the month. It is None where the year comes first."""
        order = sorted(("year", "month", "day"), key=self.date.index)
        return None if order[0] == "year" else order[0] == "day"


@dataclass
class _InUse:
    language: str
    catalogue: gettext.NullTranslations
    region: Region


in_use = _InUse(ENGLISH, gettext.NullTranslations(), Region())


_caches: list[Callable[[], None]] = []


def cached_in_this_language(
    most: int,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Works like lru_cache, but forgets its results when the language or the region changes."""

    def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        remembering = lru_cache(most)(function)
        _caches.append(remembering.cache_clear)
        return cast(Callable[Arguments, Result], remembering)

    return cached


def _forget() -> None:
    for clear in _caches:
        clear()


def use_region(region: Region) -> None:
    in_use.region = region
    _forget()


def languages() -> list[str]:
    return [ENGLISH, *sorted(path.stem for path in CATALOGUES.glob("*.mo"))]


def closest_language(tags: Iterable[str]) -> str:
    """Returns the first language that the app has among tags such as "es-MX" and "zh_Hans_CN"."""
    spoken = {language.lower(): language for language in languages()}
    for tag in tags:
        parts = re.split(r"[-_.]", tag.lower())
        if found := spoken.get(f"{parts[0]}_{parts[-1]}") or spoken.get(parts[0]):
            return found
    return ENGLISH


def catalogue_of(language: str) -> gettext.NullTranslations:
    """Returns a language's translations, or English if they cannot be read."""
    try:
        with (CATALOGUES / f"{language}.mo").open("rb") as file:
            return gettext.GNUTranslations(file)
    except (OSError, ValueError, LookupError, struct.error):
        return gettext.NullTranslations()


def own_name(language: str) -> str:
    # Translators: not the word for English, but your language's name for itself.
    return catalogue_of(language).pgettext("this language", "English")


def use_language(language: str) -> None:
    in_use.language, in_use.catalogue = language, catalogue_of(language)
    _forget()


def usual_region() -> Region:
    """Returns the number marks that go with the language in use, for when there is no system to ask."""
    catalogue = in_use.catalogue
    # Translators: a point or a comma.
    decimal = catalogue.pgettext("decimal mark", ".")
    # Translators: as in 1,000. With a decimal comma, use a no-break space.
    return Region(decimal, catalogue.pgettext("mark between thousands", ","))
