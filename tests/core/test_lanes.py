import threading

import numpy as np
import pytest
from threadpoolctl import OpenBLASController

from core import lanes
from core.lanes import LANES, in_lanes
from core.progress import Cancelled, watched_by


@pytest.fixture(autouse=True)
def with_a_helper(monkeypatch):
    monkeypatch.setattr(lanes, "_HELPERS", 1)
    monkeypatch.setattr(lanes, "_is_blas_kept_to_one_thread", False)


@pytest.mark.parametrize("count", [0, 1, 3, 4, 5, 103])
def test_every_part_is_done_once_and_in_order(count):
    done = in_lanes(list, range(count))
    assert [part for lane in done for part in lane] == list(range(count))
    assert len(done) == (LANES if count >= LANES else 1)


def test_a_helper_works_beside_the_caller_under_its_settings():
    together = threading.Barrier(2, timeout=30)

    def work(_):
        together.wait()
        return threading.get_ident(), np.geterr()["over"]

    with np.errstate(over="ignore"):
        threads, settings = zip(*in_lanes(work, range(LANES)), strict=True)
    assert len(set(threads)) == 2 and set(settings) == {"ignore"}


@pytest.mark.parametrize("failing", [0, 99])
def test_a_fault_in_any_lane_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        in_lanes(lambda parts: [1 / (part - failing) for part in parts], range(100))


def test_cancelling_stops_every_lane():
    done = []

    def watch(_):
        if len(done) >= 10:
            raise Cancelled

    with watched_by(watch), pytest.raises(Cancelled):
        in_lanes(lambda parts: [done.append(part) for part in parts], range(1_000))
    assert 10 <= len(done) <= 11


def blas_threads(_=None):
    return {pool["num_threads"] for pool in lanes._blas().info()}


@pytest.fixture
def two_blas_threads():
    with lanes._blas().limit(limits=2):
        if blas_threads() != {2}:
            pytest.skip("the threads of this BLAS cannot be set")
        yield


def test_a_lone_thread_limits_blas_only_while_the_lanes_work(two_blas_threads, monkeypatch):
    monkeypatch.setattr(threading, "enumerate", lambda: [threading.current_thread()])
    assert in_lanes(blas_threads, range(8)) == [{1}] * LANES
    assert in_lanes(blas_threads, range(8), shared=False) == [{2}]
    assert blas_threads() == {2}


def test_overlapping_passes_never_change_the_threads_of_blas(two_blas_threads):
    OpenBLASController.clear_controlling_thread()  # or only this thread's changes would count
    second_began, first_ended, seen = threading.Event(), threading.Event(), []

    def second_work(_):
        second_began.set()
        first_ended.wait(30)
        seen.append(blas_threads())

    def first_work(parts):
        if 0 in parts:
            second.start()
            second_began.wait(30)
        seen.append(blas_threads())

    def first_pass():
        in_lanes(first_work, range(LANES))
        first_ended.set()

    first = threading.Thread(target=first_pass)
    second = threading.Thread(target=in_lanes, args=(second_work, range(LANES)))
    first.start()
    first.join()
    second.join()
    assert seen == [{2}] * 2 * LANES and blas_threads() == {2}


def test_once_blas_is_kept_to_one_thread_the_lanes_share_wide_products(two_blas_threads):
    lanes.keep_blas_to_one_thread()
    assert in_lanes(list, range(4), shared=False) == [[0, 1], [2, 3]]
    assert in_lanes(list, [], shared=False) == [[]]
    assert in_lanes(blas_threads, range(8)) == [{1}] * LANES
    assert blas_threads() == {1}
