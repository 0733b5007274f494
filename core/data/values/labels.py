"""Columns of labels, made from their different texts and each row's position among them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from core.data import messages
from core.data.values.cells import NEVER_LABELS, is_missing, shortened, unguarded
from core.progress import paced
from core.table import Column, Indices, label_key, match_labels, word_key, yes_or_no
from core.words import QUOTED, Message

_JUDGED_ROWS = 20_000
_BLANK_KEYS = NEVER_LABELS | {"–", "—", "−"}
_COMMON_SHARE = 0.15
_CODE = re.compile(r"[A-Z]{2,3}")
_MANY_CODES = 60  # more than the states of the USA
_REGIONS = frozenset({"EU", "APAC", "EMEA", "LATAM"})
_WHOLE_FLOAT = re.compile(r"\d+\.0|")
_SHORT_WORDS = ("m", "f", "м", "ж", "ok")
_MOST_SYNONYMS = 12
_NAMED_MERGES = 6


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


def category_column(
    name: str, texts: list[str], positions: Indices, like: Column | None, na_is_missing: bool
) -> Column:
    """`like` is a column that has been read already, whose labels these are.

    `na_is_missing` says that the file writes NA for a missing number, as R does.
    """
    counts = Counter[str]()
    cleaned = [clean_label(text) for text in paced(texts)]
    if all(_WHOLE_FLOAT.fullmatch(label) for label in cleaned):  # as pandas writes codes that have blanks
        cleaned = [label.removesuffix(".0") for label in cleaned]
    for label, count in zip(
        paced(cleaned), np.bincount(positions, minlength=len(texts)).tolist(), strict=True
    ):
        counts[label] += count
    blanks = _BLANK_KEYS - ({"-"} if "+" in counts else set())
    labels = [label for label in paced(counts) if len(label) > 8 or label_key(label) not in blanks]
    findings = []
    if "NA" in counts:
        labels.remove("NA")
        share = counts["NA"] / len(positions)
        is_label = "NA" in like.levels if like else _is_na_a_label(labels, share, na_is_missing)
        labels += ["NA"] * is_label
        if is_label or not na_is_missing:
            findings.append((messages.NA_LABEL if is_label else messages.NA_MISSING)(name=name))
    standing = _standing_labels(labels, counts)
    findings += _merges(name, standing)
    if like:
        known = dict(zip(labels, match_labels(labels, like.levels), strict=True))
        for label, place in known.items():
            place = known[standing[label]] if place is None else place
            standing[label] = standing[label] if place is None else like.levels[place]
    # NumPy sorts without the GIL. Its default sort of such strings crashes on some orders.
    unsorted = np.array(list(dict.fromkeys(standing.values())), np.dtypes.StringDType())
    levels = np.sort(unsorted, kind="stable").tolist()
    places = {level: float(place) for place, level in enumerate(paced(levels))}
    values = np.array([places.get(standing.get(label), np.nan) for label in paced(cleaned)])
    return Column(name, "category", values[positions], tuple(levels), findings=tuple(findings))


def _standing_labels(labels: list[str], counts: Counter[str]) -> dict[str, str]:
    """Label → the spelling that stands for it, which is the commonest of those that are plainly one word."""
    first: dict[str, str] = {}
    standing = {}
    for label in paced(sorted(labels, key=counts.__getitem__, reverse=True)):
        key = word_key(label)
        usual = first.setdefault(key, label)
        # The case of a letter or two may be meant, as in Mg and mg, unless it is a rare slip.
        is_word = (
            len(key) > 2
            or key in _SHORT_WORDS
            or yes_or_no(key) is not None
            or label.lower() == label.upper()
        )
        standing[label] = (
            usual if is_word or counts[label] <= max(counts[usual] > 2, counts[usual] / 10) else label
        )
    if len(words := list(dict.fromkeys(standing.values()))) <= _MOST_SYNONYMS:
        meant = _answers(words) or _initials(words)
        standing = {label: meant.get(word, word) for label, word in standing.items()}
    return standing


def _answers(words: list[str]) -> dict[str, str]:
    """Y, yes and true as one, where the column holds answers."""
    answers = {word: {"1": True, "0": False}.get(word, yes_or_no(word)) for word in words}
    spelled = [word for word in words if yes_or_no(word) is not None]
    if (
        set(answers.values()) - {None} != {True, False}
        or not spelled
        or list(answers.values()).count(None) > 1
    ):
        return {}
    usual: dict[bool | None, str] = {}
    for word in sorted(spelled, key=lambda word: len(word) == 1):
        usual.setdefault(answers[word], word)
    return {word: usual.get(answer, word) for word, answer in answers.items()}


def _initials(words: list[str]) -> dict[str, str]:
    """M as Male and F as Female, if every lone letter is the start of just one word."""
    whole = [word for word in words if len(word) > 2]
    letters = [word for word in words if len(word) == 1]
    starts = {letter: [word for word in whole if word[0].lower() == letter.lower()] for letter in letters}
    is_plain = len(whole) > 1 and all(len(found) == 1 and key.isalpha() for key, found in starts.items())
    return {letter: found[0] for letter, found in starts.items()} if is_plain else {}


def _merges(name: str, standing: dict[str, str]) -> Iterator[Message]:
    if merged := [(label, usual) for label, usual in standing.items() if label != usual]:
        pairs = [messages.BECAME(text=shortened(a), label=shortened(b)) for a, b in merged[:_NAMED_MERGES]]
        more = [messages.MORE(count=len(merged) - len(pairs))] * (len(merged) > len(pairs))
        yield messages.MERGED(name=name, pairs=(*pairs, *more))
    short = sorted({label for label in standing.values() if len(label) <= 8})
    keys = Counter(map(str.lower, short))
    if apart := [QUOTED(text=label) for label in short if keys[label.lower()] > 1][:_NAMED_MERGES]:
        yield messages.KEPT_APART(name=name, labels=tuple(apart))


def _is_na_a_label(others: list[str], share: float, na_is_missing: bool) -> bool:
    """It is North America beside EU, and Namibia among countries. Elsewhere the file's habit comes first."""
    codes = sum(bool(_CODE.fullmatch(label)) for label in others)
    if not _REGIONS.isdisjoint(others) or codes >= max(_MANY_CODES, 0.9 * len(others)):
        return True
    if na_is_missing or share > 0.5 or set(map(yes_or_no, others[:_MOST_SYNONYMS])) == {True, False}:
        return False
    return share >= _COMMON_SHARE or 2 * codes > len(others)
