"""Keeps a teacher's lessons, which hold the answers, from being read in a text editor, even after unzipping.

The text is only compressed. That stops a glance, and not a student who can program.
"""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from core.document.coursework import Coursework
from core.files.format.archive import CHANGED, Damaged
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


def _text(source: bytes) -> str:
    unpacker = zlib.decompressobj()
    with suppress(zlib.error, UnicodeError):
        text = unpacker.decompress(source, _MAX_BYTES)
        if unpacker.eof:
            return text.decode()
    raise Damaged(tr(CHANGED))
