"""Everything that a user reads, gathered from the source and the resources."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file

from core.data import samples

ROOT = Path(__file__).resolve().parents[2]
# Which arguments of each function hold the words.
_KEYWORDS = {
    **dict.fromkeys(("tr", "later", "gettext"), (1,)),
    **dict.fromkeys(("trn", "ngettext"), (1, 2)),
    **dict.fromkeys(("trc", "pgettext"), ((1, "c"), 2)),
    "Wording": (2,),
    "CountedWording": (2, 3),
}


def source_files() -> list[Path]:
    return sorted(path for package in ("core", "gui") for path in (ROOT / package).rglob("*.py"))


def _resource_texts() -> Iterator[tuple[str, str]]:
    """Each text of the samples, lessons and help, with where it is from."""
    yield from (("resources/samples/samples.toml", text) for text in samples.translatable_texts())


def extract() -> Catalog:
    template = Catalog(project="Descent Lab")
    for path in source_files():
        place = path.relative_to(ROOT).as_posix()
        found = extract_from_file("python", path, _KEYWORDS, ["Translators:"], strip_comment_tags=True)
        for _, words, comments, context in found:
            template.add(words, locations=[(place, 0)], auto_comments=comments, context=context)
    for place, text in _resource_texts():
        template.add(text, locations=[(place, 0)])
    for message in template:
        message.flags -= {"python-format", "python-brace-format"}  # "95% of" is no format
    return template
