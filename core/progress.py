"""How long work reports its progress and is stopped, without knowing who is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to stop the work. Like KeyboardInterrupt, it passes `except Exception`."""


def checkpoint(fraction: float | None = None) -> None:
    """Call every few milliseconds of long work, with the share done if it is known."""
    if watcher := _watcher.get():
        watcher(fraction)


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with a checkpoint after every few thousand."""
    rest = iter(items)

    def batch() -> list[Item]:
        checkpoint()
        return list(islice(rest, 2048))

    return chain.from_iterable(iter(batch, []))


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
