"""Columns of dates and of labels, made from their different texts and each row's position among them."""

import heapq
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

import numpy as np

from core import formatting
from core.data.cells import NEVER_LABELS, is_missing, quoted, tidy
from core.data.dates import scan_date
from core.progress import checkpoint
from core.table import Column, Floats, Indices, label_key

Item = TypeVar("Item")

_RUN = 20_000
_COMMON_SHARE = 0.15
_CODE = re.compile(r"[A-Z]{2,3}|APAC|EMEA|LATAM")
_YES_OR_NO = ({"yes", "no"}, {"true", "false"})


def paced(items: Iterable[Item]) -> Iterator[Item]:
    for count, item in enumerate(items):
        if not count % 2048:
            checkpoint()
        yield item


def mostly(test: Callable[[str], object], texts: list[str], positions: Indices) -> bool:
    """Whether at least half of the cells with a value pass. Long columns are judged on an even spread."""
    counts = np.bincount(positions[:: 1 + len(positions) // _RUN])
    passed = failed = 0
    for position in paced(np.flatnonzero(counts).tolist()):
        if test(texts[position]):
            passed += counts[position]
        elif not is_missing(texts[position]):
            failed += counts[position]
    return passed >= max(failed, 1)


def date_column(name: str, texts: list[str], positions: Indices) -> Column:
    scanned = chain.from_iterable(scan_date(text) or (np.nan, np.nan) for text in paced(texts))
    both = np.fromiter(scanned, float, 2 * len(texts)).reshape(-1, 2)
    by_day, by_month = both[positions, 0], both[positions, 1]
    lead = np.count_nonzero(np.isnan(by_month)) - np.count_nonzero(np.isnan(by_day))
    notes: tuple[str, ...] = ()
    day_first = bool(lead > 0)
    if not lead and len(doubtful := np.flatnonzero(np.abs(by_day - by_month) > 0)):
        example = texts[positions[doubtful[0]]]
        day_first = "/" not in example or _roughness(by_day) <= _roughness(by_month)
        meant = formatting.date((by_day if day_first else by_month)[doubtful[0]])
        notes = (
            f"The dates in “{name}” could have the day or the month first. They were read with the "
            f"{'day' if day_first else 'month'} first, so {quoted(example)} is {meant}. "
            "If that is wrong, write them as year-month-day.",
        )
    values = by_day if day_first else by_month
    unread = paced(np.flatnonzero(np.isnan(values)).tolist())
    strays = {row: text.strip() for row in unread if not is_missing(text := texts[positions[row]])}
    return Column(name, "date", values, strays=strays, notes=notes)


def _roughness(days: Floats) -> float:
    """Rows are usually in order of date, and the wrong reading makes them leap about."""
    return float(np.sum(np.diff(days[~np.isnan(days)]) ** 2))


def clean_label(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def is_blank_label(text: str) -> bool:
    return tidy(text).lower() in NEVER_LABELS


def category_column(name: str, texts: list[str], positions: Indices) -> Column:
    counts = np.bincount(positions, minlength=len(texts))
    keys = [label_key(text) for text in paced(texts)]
    spellings: dict[str, str] = {}
    for position in paced(np.argsort(-counts, kind="stable").tolist()):
        if keys[position] not in spellings and not is_blank_label(texts[position]):
            spellings[keys[position]] = clean_label(texts[position])
    if "+" in spellings and "-" in keys:
        spellings["-"] = "-"
    notes: tuple[str, ...] = ()
    if spellings.get("na") == "NA":
        share = counts[[key == "na" for key in keys]].sum() / len(positions)
        is_label = _is_na_a_label(spellings, share)
        notes = (f"“NA” in “{name}” was read as a {'label' if is_label else 'missing value'}.",)
        if not is_label:
            del spellings["na"]
    levels = _sorted(list(spellings.values()))
    places = {level: place for place, level in enumerate(paced(levels))}
    codes = np.fromiter((places.get(spellings.get(key, ""), np.nan) for key in paced(keys)), float, len(keys))
    return Column(name, "category", codes[positions], levels, notes=notes)


def _is_na_a_label(spellings: dict[str, str], share: float) -> bool:
    """It is a label beside codes such as EU, or if it is common. Otherwise it is R's missing value."""
    others = spellings.keys() - {"na"}
    if not others or others in _YES_OR_NO:
        return False
    return share >= _COMMON_SHARE or any(_CODE.fullmatch(spellings[key]) for key in others)


def _sorted(labels: list[str]) -> tuple[str, ...]:
    """In runs, because one sort of a million labels would hold the GIL for a second."""
    runs = [sorted(labels[start : start + _RUN]) for start in range(0, len(labels), _RUN)]
    return tuple(paced(heapq.merge(*runs)))
