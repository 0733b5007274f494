"""Columns of labels, made from their different texts and each row's position among them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from core.data.values.cells import NEVER_LABELS, is_missing, unguarded
from core.progress import checkpoint
from core.table import Column, Indices, label_key

Item = TypeVar("Item")

_JUDGED_ROWS = 20_000
_BLANK_KEYS = NEVER_LABELS | {"–", "—", "−"}
_COMMON_SHARE = 0.15
_CODE = re.compile(r"[A-Z]{2,3}|APAC|EMEA|LATAM")
_YES_OR_NO = ({"yes", "no"}, {"true", "false"})


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with a checkpoint after every few thousand."""
    rest = iter(items)

    def batch() -> list[Item]:
        checkpoint()
        return list(islice(rest, 2048))

    return chain.from_iterable(iter(batch, []))


def mostly(test: Callable[[str], object], texts: list[str], positions: Indices) -> bool:
    """Whether at least half of the cells with a value pass. Long columns are judged on an even spread."""
    counts = np.bincount(positions[:: 1 + len(positions) // _JUDGED_ROWS])
    passed = failed = 0
    for position in paced(np.flatnonzero(counts).tolist()):
        if test(texts[position]):
            passed += counts[position]
        elif not is_missing(texts[position]):
            failed += counts[position]
    return passed >= max(failed, 1)


def clean_label(text: str) -> str:
    return unguarded(unicodedata.normalize("NFC", text).strip())


def is_blank_label(text: str) -> bool:
    return label_key(text) in _BLANK_KEYS


def category_column(name: str, texts: list[str], positions: Indices) -> Column:
    counts = np.bincount(positions, minlength=len(texts))
    # Key → the position of its commonest spelling, which stands for all of its spellings.
    chosen: dict[str, int] = {}
    standing = np.empty(len(texts), np.intp)
    for position in paced(np.argsort(-counts, kind="stable").tolist()):
        standing[position] = chosen.setdefault(label_key(texts[position]), position)
    for blank in _BLANK_KEYS - ({"-"} if "+" in chosen else set()):
        chosen.pop(blank, None)
    notes: tuple[str, ...] = ()
    if "na" in chosen and texts[chosen["na"]].strip() == "NA":
        others = (texts[position].strip() for key, position in chosen.items() if key != "na")
        is_label = _is_na_a_label(list(others), counts[standing == chosen["na"]].sum() / len(positions))
        notes = (f"“NA” in “{name}” was read as a {'label' if is_label else 'missing value'}.",)
        if not is_label:
            del chosen["na"]
    labels = [clean_label(texts[position]) for position in paced(chosen.values())]
    # NumPy sorts without the GIL.
    order = np.argsort(np.array(labels, np.dtypes.StringDType()), kind="stable")
    places = np.full(len(texts), np.nan)
    places[np.fromiter(chosen.values(), np.intp)[order]] = np.arange(len(order))
    levels = tuple(labels[place] for place in paced(order.tolist()))
    return Column(name, "category", places[standing][positions], levels, notes=notes)


def _is_na_a_label(others: list[str], share: float) -> bool:
    """It is a label beside codes such as EU, or if it is common. Otherwise it is R's missing value."""
    if not others or set(map(label_key, others[:3])) in _YES_OR_NO:
        return False
    return share >= _COMMON_SHARE or any(map(_CODE.fullmatch, others))
