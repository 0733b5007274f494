"""A language's .po file: bringing it up to date, compiling it, and finding its faults."""

import io
import re
from collections.abc import Iterator
from gettext import c2py
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_MARKUP = re.compile(r"</?[a-z]+|\]\([^)]*\)")


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def forms(words: str | list[str] | tuple[str, ...] | None) -> list[str]:
    return [words or ""] if words is None or isinstance(words, str) else list(words)


def updated(template: Catalog, old: Catalog) -> Catalog:
    """The template's entries in its order, with the translations that still hold."""
    new = Catalog(
        old.locale,
        project=template.project,
        header_comment=old.header_comment,
        creation_date=old.creation_date,
        revision_date=old.revision_date,
        last_translator=old.last_translator,
        language_team=old.language_team,
        msgid_bugs_address=old.msgid_bugs_address,
        version=old.version,
        fuzzy=False,
    )
    for wanted in list(template)[1:]:
        entry = wanted.clone()
        entry.string = ("",) * new.num_plurals if wanted.pluralizable else ""
        if (had := old.get(wanted.id, wanted.context)) and forms(had.id) == forms(wanted.id):
            entry.string, entry.user_comments = had.string, had.user_comments
        entry.flags = {"fuzzy"} if had and had.fuzzy else set()
        new[entry.id] = entry
    return new


def compiled(catalogue: Catalog) -> bytes:
    buffer = io.BytesIO()
    write_mo(buffer, catalogue)
    return buffer.getvalue()


def write(catalogue: Catalog, path: Path) -> None:
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compiled(read(path)))


def faults(template: Catalog, path: Path) -> Iterator[str]:
    catalogue = read(path)
    if not path.with_suffix(".mo").exists() or path.with_suffix(".mo").read_bytes() != compiled(catalogue):
        yield "it has changed since it was compiled"
    for wanted in list(template)[1:]:
        entry = catalogue.get(wanted.id, wanted.context)
        if (
            entry is None
            or entry.fuzzy
            or forms(entry.id) != forms(wanted.id)
            or not all(forms(entry.string))
        ):
            yield f"not translated: {forms(wanted.id)[0]!r}"
        elif not _keeps_its_placeholders(entry, catalogue):
            yield f"other placeholders or markup than the English: {forms(wanted.id)[0]!r}"


def _fixed_parts(text: str) -> set[str]:
    return {*PLACEHOLDER.findall(text), *_MARKUP.findall(text)}


def _keeps_its_placeholders(entry: Message, catalogue: Catalog) -> bool:
    """Only a form that stands for 1 alone may leave the count out: in Russian, 21 takes the form of 1."""
    english, form_of = forms(entry.id), c2py(catalogue.plural_expr)
    for form, text in enumerate(forms(entry.string)):
        is_for_one = all(form_of(count) != form for count in range(2, 200))
        if _fixed_parts(text) not in map(_fixed_parts, english if is_for_one else english[-1:]):
            return False
    return True
