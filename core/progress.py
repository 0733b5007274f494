"""How long work reports its progress and is stopped, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to stop the work. Like KeyboardInterrupt, it passes `except Exception`."""


def checkpoint(fraction: float | None = None) -> None:
    """Call every few milliseconds of long work, with the share done if it is known."""
    if watcher := _watcher.get():
        watcher(fraction)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
