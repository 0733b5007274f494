"""A made-up language, 40% longer than English and without its letters, which shows text that was missed."""

import gettext
import math
import re
import string

_ACCENTED = str.maketrans(string.ascii_letters, "àƀçðéƒĝĥîĵķļɱñöþǫŕšţûṽŵẋýžÀƁÇÐÉƑĜĤÎĴĶĻṀÑÖÞǪŔŠŢÛṼŴẊÝŽ")
_KEPT = re.compile(r"(\{[^{}]*\}|<[^<>]*>|&\w+;|\]\([^)]*\)|`[^`]*`|\(\*\.[^)]*\))")


def stretched(text: str) -> str:
    letters = 0

    def longer(word: re.Match[str]) -> str:
        nonlocal letters
        before, letters = letters, letters + len(word[0]) + 1
        return (word[0] + word[0][-1] * (math.floor(0.4 * letters) - math.floor(0.4 * before))).translate(
            _ACCENTED
        )

    parts = _KEPT.split(text)
    return "".join(part if i % 2 else re.sub(r"[A-Za-z]+", longer, part) for i, part in enumerate(parts))


class PseudoCatalogue(gettext.NullTranslations):
    def gettext(self, message: str) -> str:
        return stretched(message)

    def pgettext(self, context: str, message: str) -> str:
        return stretched(message)

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return stretched(msgid1 if n == 1 else msgid2)
