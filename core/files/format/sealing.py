"""Keeps a teacher's lessons, which hold the answers, from being read in a text editor, even after unzipping.

The text is only compressed. That stops a glance, and not a student who can program.
"""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from core.document.coursework import Coursework
from core.files.format.archive import Damaged
from core.words import tr

# This is above the limit on a lesson's file.
_MAX_BYTES = 2_100_000


def sealed(work: Coursework) -> tuple[Coursework, dict[str, bytes]]:
    """Returns the work without its lessons' sources, and those sources by lesson."""
    sources = {
        each.id: zlib.compress(each.source.encode(errors="replace")) for each in work.lessons if each.source
    }
    return replace(work, lessons=tuple(replace(each, source="") for each in work.lessons)), sources


def unsealed(work: Coursework, sources: Mapping[str, bytes]) -> Coursework:
    lessons = (
        replace(each, source=_text(sources[each.id])) if each.id in sources else each for each in work.lessons
    )
    return replace(work, lessons=tuple(lessons))


@lru_cache(16)  # a whole class hands in the same lessons
def _text(source: bytes) -> str:
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(source, _MAX_BYTES)
        if unpacker.eof:
            return text.decode()
    except (zlib.error, UnicodeError):
        pass
    raise Damaged(tr("It has been cut short or changed."))
