from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Barrier

from core.progress import checkpoint, is_watched, watched_by, without_shares


def test_two_threads_can_reach_the_watcher_at_once_without_their_shares():
    both_inside, heard = Barrier(2, timeout=10), []

    def watcher(share):
        both_inside.wait()
        heard.append(share)

    with watched_by(watcher), without_shares(), ThreadPoolExecutor(2) as threads:
        for call in [threads.submit(copy_context().run, checkpoint, 0.5) for _ in range(2)]:
            call.result()
    assert heard == [None, None]


def test_work_that_nobody_watches_stays_unwatched():
    with without_shares():
        assert not is_watched()
