"""Gives every column a name of its own."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, count

from core.data import messages
from core.data.values.cells import unguarded
from core.table import label_key
from core.words import Message

# This matches a year as a name, also as R and the World Bank write it: X2019 and 2019 [YR2019].
YEAR_NAME = re.compile(r"(?:[a-z]{1,2} ?)?(?:19|20)\d\d(?: ?[\[(].*|年| ?г\.?|[-/]\d\d)?", re.IGNORECASE)


def _nameless(index: int) -> str:
    """Names a column by its place. Models and scripts use the name, so it is never translated."""
    return f"column {index + 1}"  # not shown


def clean_name(name: str) -> str:
    return unguarded(" ".join(unicodedata.normalize("NFC", name).split()))


def default_names(sample: Sequence[Sequence[str]]) -> list[str]:
    """Names the columns that hold something x1, x2, …, y."""
    filled = [any(map(str.strip, cells)) for cells in sample]
    last = sum(filled)
    return [
        _nameless(index) if not is_filled else "y" if place == last else f"x{place}"
        for index, (is_filled, place) in enumerate(zip(filled, accumulate(map(int, filled)), strict=True))
    ]


def unique_names(header: Sequence[str]) -> tuple[list[str], list[Message]]:
    """Returns the names, and a finding for each that was changed."""
    wished = [clean_name(name) or _nameless(index) for index, name in enumerate(header)]
    taken, seen = set(wished), set()
    suffixes = {label_key(name): count(2) for name in wished}
    names, findings = [], []
    for name in wished:
        if name in seen:
            new = next(
                new for number in suffixes[label_key(name)] if (new := f"{name}_{number}") not in taken
            )
            findings.append(messages.RENAMED(name=name, new=new))
            taken.add(name := new)
        seen.add(name)
        names.append(name)
    return names, findings
