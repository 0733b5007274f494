"""Lets slow work report its progress and be stopped, without knowing who is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """A watcher raises this to stop the work. Like KeyboardInterrupt, it passes `except Exception`."""


def checkpoint(fraction: float | None = None) -> None:
    """Reports the share done, if it is known, and may raise Cancelled. Slow work calls it every few ms."""
    if watcher := _watcher.get():
        watcher(fraction)


def is_watched() -> bool:
    """Says whether anyone follows the progress of this work, and so may cancel it."""
    return _watcher.get() is not None


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """Yields the items, with a checkpoint after every few thousand."""
    rest = iter(items)

    def batch() -> list[Item]:
        checkpoint()
        return list(islice(rest, 2048))

    return chain.from_iterable(iter(batch, []))


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Has every checkpoint inside the block call the watcher."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def without_shares() -> AbstractContextManager[None]:
    """Lets the work inside the block be cancelled, but keeps it from moving the progress bar."""
    watcher = _watcher.get()
    return watched_by(lambda _: watcher(None)) if watcher else nullcontext()
