import gc
import math
import threading
import time
from functools import partial
from types import SimpleNamespace

import pytest

from core import lanes
from core.errors import UserError
from gui.state.worker import Job, Worker


class Noted:
    """Notes the thread that frees it."""

    def __init__(self, threads):
        self.threads = threads

    def __del__(self):
        self.threads.append(threading.current_thread())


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
    gc.collect()
    assert freed_on == {threading.main_thread()}


def test_a_job_that_outlasts_the_wait_for_it_holds_still_until_the_frame_is_drawn():
    waits = []
    frames = SimpleNamespace(wait=waits.append)
    job = Job("slot", print, print, print, "", frames, awaited_until=math.inf)
    job.watch(None)
    assert not waits
    job.awaited_until = time.perf_counter()
    job.watch(None)
    assert waits


def test_a_slow_job_arrives_later_and_only_the_newest_in_a_slot_arrives(qtbot, worker):
    go, arrived = threading.Event(), []
    for name in ("old", "new"):
        worker.submit("slot", lambda name=name: go.wait(30) and name, arrived.append)
    assert not arrived and worker.is_busy("slot")
    go.set()
    qtbot.waitUntil(lambda: worker.is_idle, timeout=30_000)
    assert arrived == ["new"]


def test_garbage_is_collected_by_a_timer_and_not_when_a_job_has_just_ended(qtbot, worker):
    """The job's thread is still tidying up then, and would set off a collection of its own."""
    collected = []

    def make_garbage():
        item = [Noted(collected)]
        item.append(item)

    worker.submit("job", lambda: None)
    qtbot.waitUntil(lambda: worker.is_idle, timeout=30_000)
    for _ in range(5_000):
        make_garbage()
    assert not collected
    qtbot.waitUntil(lambda: len(collected) == 5_000, timeout=30_000)
    assert set(collected) == {threading.main_thread()}
    worker.close()
    assert gc.isenabled()


def test_old_garbage_is_collected_too(qtbot, worker):
    collected = []
    item = [Noted(collected)]
    item.append(item)
    gc.collect()
    del item
    kept = [[] for _ in range(60_000)]
    qtbot.waitUntil(lambda: bool(collected), timeout=30_000)
    assert collected == [threading.main_thread()] and kept


@pytest.mark.parametrize("fate", ["done", "failed", "cancelled"])
def test_what_only_a_job_holds_is_freed_on_the_window_s_thread(qtbot, worker, fate):
    freed_on, go = [], threading.Event()

    def work(held):
        go.wait(30)
        if fate == "failed":
            raise UserError("No.")

    worker.submit("job", partial(work, Noted(freed_on)), failed=lambda _: None)
    if fate == "cancelled":
        worker.cancel("job")
    go.set()
    qtbot.waitUntil(lambda: bool(freed_on), timeout=30_000)
    assert freed_on == [threading.main_thread()]


def test_the_window_s_jobs_find_blas_at_one_thread(worker):
    assert {pool["num_threads"] for pool in lanes._blas().info()} <= {1}


def test_a_refusal_in_taking_a_result_goes_where_the_job_s_own_would(qtbot, worker):
    def refuse(_):
        raise UserError("Not now.")

    refusals = []
    worker.submit("job", lambda: 1, refuse, refusals.append)
    qtbot.waitUntil(lambda: worker.is_idle)
    assert [error.headline for error in refusals] == ["Not now."]


def test_work_that_is_asked_for_while_a_job_is_being_replaced_is_not_delivered_twice(qtbot, worker):
    """News of progress can move the cards, and a card that is resized asks for its work again."""
    gate, delivered, asked = threading.Event(), [], []

    def ask(name):
        asked.append(name)
        worker.submit("slot", lambda: gate.wait() and name, delivered.append, patience=0)

    ask("first")
    worker.progressed.connect(lambda: "nested" in asked or gate.is_set() or ask("nested"))
    ask("second")
    gate.set()
    qtbot.waitUntil(lambda: worker.is_idle)
    assert delivered == asked[-1:]
