"""Makes a column of labels from its different texts and each row's position among them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from core.data import messages
from core.data.values.cells import NEVER_LABELS, Cells, Numbers, Texts, is_missing, shortened, unguarded
from core.progress import paced
from core.table import Column, Indices, label_key, match_labels, word_key, yes_or_no
from core.words import QUOTED, Message

_SAMPLE_SIZE = 20_000
_BLANK_KEYS = NEVER_LABELS | {"–", "—", "−"}
# Each first sign is a label, and no blank, in a column that also has the second.
_PAIRED_SIGNS = (("-", "+"), (".", ","), (".", "!"))
_COMMON_SHARE = 0.15
_CODE = re.compile(r"[A-Z]{2,3}")
_MANY_CODES = 60  # more than the states of the USA
_REGIONS = frozenset({"EU", "APAC", "EMEA", "LATAM"})
_WHOLE_FLOAT = re.compile(r"\d+\.0|")
_SHORT_WORDS = ("m", "f", "м", "ж", "ok")
_MAX_SYNONYMS = 12
_NAMED_MERGES = 6


class TextCollector:
    """Keeps each different text once, and its position in `texts` for each row."""

    def __init__(self) -> None:
        self._positions: dict[str, int] = {}
        self._parts: list[Indices] = [np.empty(0, np.intp)]

    def add(self, cells: Cells) -> None:
        assert not isinstance(cells, Numbers)
        texts = cells.texts if isinstance(cells, Texts) else cells
        known = self._positions
        positions = np.fromiter((known.setdefault(t, len(known)) for t in paced(texts)), np.intp, len(texts))
        self._parts.append(positions[cells.positions] if isinstance(cells, Texts) else positions)

    def gathered(self) -> tuple[list[str], Indices]:
        self._parts = [np.concatenate(self._parts)]
        return list(self._positions), self._parts[0]


def mostly(test: Callable[[str], object], texts: list[str], positions: Indices) -> bool:
    """Tells whether at least half of the cells with a value pass. A long column is judged on a sample."""
    counts = np.bincount(positions[:: 1 + len(positions) // _SAMPLE_SIZE])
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
    """Tells whether the text means "no value" even among labels. NaN does, but Nan may be a name."""
    return label_key(text) in _BLANK_KEYS and text.strip() not in ("Nan", "NAN")  # not shown


def category_column(
    name: str, texts: list[str], positions: Indices, like: Column | None, na_is_missing: bool
) -> Column:
    """Makes a column of labels, in which the spellings of one word are merged.

    `like` is a column that has been read already, whose labels these are.
    `na_is_missing` says that the file writes NA for a missing number, as R does.
    """
    counts = Counter[str]()
    cleaned = [clean_label(text) for text in paced(texts)]
    if all(_WHOLE_FLOAT.fullmatch(label) for label in cleaned):  # as pandas writes codes that have blanks
        cleaned = [label.removesuffix(".0") for label in cleaned]
    uses = np.bincount(positions, minlength=len(texts)).tolist()
    for label, count in zip(paced(cleaned), uses, strict=True):
        counts[label] += count
    signs = {sign for sign, partner in _PAIRED_SIGNS if partner in counts}
    labels = [
        label for label in paced(counts) if len(label) > 8 or label in signs or not is_blank_label(label)
    ]
    findings = []
    if "NA" in counts:
        labels.remove("NA")
        share = counts["NA"] / len(positions)
        is_label = "NA" in like.levels if like else _is_na_a_label(labels, share, na_is_missing)
        if is_label:
            labels.append("NA")
        if is_label or not na_is_missing:
            findings.append((messages.NA_LABEL if is_label else messages.NA_MISSING)(name=name))
    canonical = _canonical_labels(labels, counts)
    findings += _merges(name, canonical)
    if like:
        known = dict(zip(labels, match_labels(labels, like.levels), strict=True))
        for label, place in known.items():
            place = known[canonical[label]] if place is None else place
            canonical[label] = canonical[label] if place is None else like.levels[place]
    # NumPy sorts without the GIL. Its default sort of such strings crashes on some orders.
    unsorted = np.array(list(dict.fromkeys(paced(canonical.values()))), np.dtypes.StringDType())
    levels = np.sort(unsorted, kind="stable").tolist()
    places = {level: float(place) for place, level in enumerate(paced(levels))}
    values = np.array([places.get(canonical.get(label), np.nan) for label in paced(cleaned)])
    return Column(name, "category", values[positions], tuple(levels), findings=tuple(findings))


def _canonical_labels(labels: list[str], counts: Counter[str]) -> dict[str, str]:
    """Maps each label to the commonest of the spellings that are plainly the same word."""
    first: dict[str, str] = {}
    canonical = {}
    # A key that is written in Python lets other threads run during the sort.
    for label in paced(sorted(labels, key=lambda label: -counts[label])):
        key = word_key(label)
        usual = first.setdefault(key, label)
        # The case of a letter or two may be meant, as in Mg and mg, unless it is a rare typo.
        is_word = len(key) > 2 or key in _SHORT_WORDS or yes_or_no(key) is not None
        is_typo = counts[label] <= max(counts[usual] > 2, counts[usual] / 10)
        canonical[label] = usual if is_word or is_typo or label.lower() == label.upper() else label
    if len(words := list(dict.fromkeys(paced(canonical.values())))) <= _MAX_SYNONYMS:
        meant = _answers(words) or _initials(words)
        canonical = {label: meant.get(word, word) for label, word in canonical.items()}
    return canonical


def _answers(words: list[str]) -> dict[str, str]:
    """Maps Y, yes and true to one label, where the column holds answers."""
    answers = {word: {"1": True, "0": False}.get(word, yes_or_no(word)) for word in words}
    spelled = [word for word in words if yes_or_no(word) is not None]
    meanings = Counter(answers.values())
    if not (spelled and meanings[True] and meanings[False]) or meanings[None] > 1:
        return {}
    usual: dict[bool | None, str] = {}
    for word in sorted(spelled, key=lambda word: len(word) == 1):
        usual.setdefault(answers[word], word)
    return {word: usual.get(answer, word) for word, answer in answers.items()}


def _initials(words: list[str]) -> dict[str, str]:
    """Maps M to Male and F to Female, if every lone letter is the start of just one word."""
    whole = [word for word in words if len(word) > 2 and word[1].isalpha()]  # A is not short for "A Total"
    letters = [word for word in words if len(word) == 1]
    starts = {letter: [word for word in whole if word[0].lower() == letter.lower()] for letter in letters}
    is_plain = len(whole) > 1 and all(len(found) == 1 and key.isalpha() for key, found in starts.items())
    return {letter: found[0] for letter, found in starts.items()} if is_plain else {}


def _merges(name: str, canonical: dict[str, str]) -> Iterator[Message]:
    """Says which labels were merged, and which were kept apart although only their case differs."""
    if merged := [(label, usual) for label, usual in canonical.items() if label != usual]:
        pairs = [messages.BECAME(text=shortened(a), label=shortened(b)) for a, b in merged[:_NAMED_MERGES]]
        yield messages.MERGED(name=name, pairs=messages.and_more(pairs, len(merged)))
    short = {label for label in paced(canonical.values()) if len(label) <= 8}
    keys = Counter(map(str.lower, paced(short)))
    if apart := sorted(label for label in paced(short) if keys[label.lower()] > 1)[:_NAMED_MERGES]:
        yield messages.KEPT_APART(name=name, labels=tuple(QUOTED(text=label) for label in apart))


def _is_na_a_label(others: list[str], share: float, na_is_missing: bool) -> bool:
    """Tells whether NA is a label, as North America is beside EU, and Namibia is among countries."""
    codes = sum(bool(_CODE.fullmatch(label)) for label in others)
    if not _REGIONS.isdisjoint(others) or codes >= max(_MANY_CODES, 0.9 * len(others)):
        return True
    if na_is_missing or share > 0.5 or set(map(yes_or_no, others[:_MAX_SYNONYMS])) == {True, False}:
        return False
    return share >= _COMMON_SHARE or 2 * codes > len(others)
