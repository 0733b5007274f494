"""Saying where in a lesson file each mistake is."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from core.errors import UserError
from core.words import tr, trn


class Mistake(UserError):
    """`step` counts from 0, and is None for a field of the whole lesson."""

    def __init__(self, field: str, headline: str, advice: str = "", step: int | None = None) -> None:
        super().__init__(headline, advice)
        self.field, self.step = field, step

    def at(self, step: int | None) -> "Mistake":
        return Mistake(self.field, self.headline, self.advice, step)

    @property
    def line(self) -> str:
        if self.step is None:
            return tr("{field}: {mistake}", field=self.field, mistake=self)
        return tr("Step {number}, {field}: {mistake}", number=self.step + 1, field=self.field, mistake=self)


class Mistakes(UserError):
    """All that is wrong with one lesson."""

    def __init__(self, name: str, found: Iterable[Mistake]) -> None:
        self.found = sorted(found, key=lambda mistake: -1 if mistake.step is None else mistake.step)
        super().__init__(
            trn(
                "“{name}” has {count} mistake.", "“{name}” has {count} mistakes.", len(self.found), name=name
            ),
            "\n".join(mistake.line for mistake in self.found),
        )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Empty if no known name is near."""
    near = difflib.get_close_matches(name[:60], known, 1)
    return tr("Did you mean {name}?", name=near[0]) if near else ""


@contextmanager
def in_field(field: str) -> Iterator[None]:
    """The innermost field is the one named."""
    try:
        yield
    except Mistake:
        raise
    except UserError as error:
        raise Mistake(field, error.headline, error.advice) from None


@contextmanager
def noted(found: list[Mistake], field: str) -> Iterator[None]:
    """A mistake ends the block, and joins the list."""
    try:
        with in_field(field):
            yield
    except Mistake as mistake:
        found.append(mistake)
