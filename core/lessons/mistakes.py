"""Saying where in a lesson file a mistake is."""

from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import UserError


class Mistake(UserError):
    def __init__(self, field: str, headline: str, advice: str = "") -> None:
        super().__init__(headline, advice)
        self.field = field

    def placed(self, file: str, step: int | None) -> UserError:
        """`step` counts from 0."""
        place = ", ".join(filter(None, [file, "" if step is None else f"step {step + 1}", self.field]))
        return UserError(f"{place}: {self.headline}", self.advice)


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
def in_step(file: str, step: int) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise mistake.placed(file, step) from None
