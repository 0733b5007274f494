"""These errors say where in a lesson file each mistake is."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from core.errors import UserError
from core.words import tr, trn


class Mistake(UserError):
    """A mistake is in one field. Its `step` counts from 0, and is None for a field of the whole lesson."""

    def __init__(self, field: str, headline: str, advice: str = "", step: int | None = None) -> None:
        super().__init__(headline, advice)
        self.field, self.step = field, step

    def at(self, step: int | None) -> "Mistake":
        return Mistake(self.field, self.headline, self.advice, step)

    def line(self, label: str = "") -> str:
        """Says where and what the mistake is. The field has its name in the file, unless it has a `label`."""
        field = label or self.field
        if self.step is None:
            return tr("{field}: {mistake}", field=field, mistake=self)
        return tr("Step {number}, {field}: {mistake}", number=self.step + 1, field=field, mistake=self)


class Mistakes(UserError):
    """This error lists all that is wrong with one lesson."""

    def __init__(self, name: str, found: Iterable[Mistake]) -> None:
        self.found = sorted(found, key=lambda mistake: -1 if mistake.step is None else mistake.step)
        super().__init__(
            trn(
                "“{name}” has {count} mistake.", "“{name}” has {count} mistakes.", len(self.found), name=name
            ),
            "\n".join(mistake.line() for mistake in self.found),
        )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Suggests the nearest known name, or returns an empty text if none is near."""
    near = difflib.get_close_matches(name[:60], known, 1)
    return tr("Did you mean {name}?", name=near[0]) if near else ""


@contextmanager
def in_field(field: str) -> Iterator[None]:
    """Turns an error in the block into a mistake in this field, unless an inner block has named its own."""
    try:
        yield
    except Mistake:
        raise
    except UserError as error:
        raise Mistake(field, error.headline, error.advice) from None


@contextmanager
def noted(found: list[Mistake], field: str) -> Iterator[None]:
    """Adds a mistake in the block to `found`, and goes on after the block."""
    try:
        with in_field(field):
            yield
    except Mistake as mistake:
        found.append(mistake)
