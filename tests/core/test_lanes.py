import threading

import numpy as np
import pytest

from core import lanes
from core.lanes import LANES, in_lanes
from core.progress import Cancelled, watched_by


@pytest.fixture(autouse=True)
def with_a_helper(monkeypatch):
    monkeypatch.setattr(lanes, "_HELPERS", 1)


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


def test_blas_keeps_to_one_thread_only_while_the_lanes_work():
    def threads(_=None):
        return {pool["num_threads"] for pool in lanes._blas().info()}

    with lanes._blas().limit(limits=2):
        before = threads()
        assert all(seen <= {1} for seen in lanes.in_lanes(threads, range(8)))
        assert lanes.in_lanes(threads, range(8), shared=False) == [before]
        assert threads() == before
