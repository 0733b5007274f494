import gc
import threading

import pytest

from gui.state.worker import Worker


@pytest.fixture
def worker(qtbot):
    gc.enable()
    yield (worker := Worker())
    worker.close()


def test_garbage_is_never_collected_on_a_job_s_thread(qtbot, worker):
    """Freeing a discarded plot item there crashes Qt."""
    freed_on = set()

    class Item:
        def __init__(self):
            self.itself = self

        def __del__(self):
            freed_on.add(threading.current_thread())

    def make_garbage():
        for _ in range(50_000):
            Item()

    worker.submit("job", make_garbage)
    qtbot.waitUntil(lambda: worker.is_idle, timeout=30_000)
    assert gc.isenabled()
    gc.collect()
    assert freed_on == {threading.main_thread()}


def test_a_slow_job_arrives_later_and_only_the_newest_in_a_slot_arrives(qtbot, worker):
    go, arrived = threading.Event(), []
    for name in ("old", "new"):
        worker.submit("slot", lambda name=name: go.wait(30) and name, arrived.append)
    assert not arrived and worker.is_busy("slot")
    go.set()
    qtbot.waitUntil(lambda: worker.is_idle, timeout=30_000)
    assert arrived == ["new"]
