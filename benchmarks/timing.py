"""How time and memory are measured."""

import gc
import math
import time
import tracemalloc
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")
Work = Callable[[], object]

MAX_ROUNDS = 15
# After a call, a BLAS library's threads spin for a tenth of a second, on cores that the other side needs.
SETTLING = 0.15
# So short that waking from that pause would count, so it is timed again at once.
BRIEF = 0.04


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_times(*works: Work, rounds: int = 3, budget: float = 1.5) -> list[float]:
    """The best time of each, taking turns so that all meet the same load.

    There are at least `rounds` turns, and more until `budget` seconds have gone.
    """
    best, start = [math.inf] * len(works), time.perf_counter()
    gc.collect()
    for turn in range(MAX_ROUNDS):
        if turn >= rounds and time.perf_counter() - start > budget:
            break
        for i, work in enumerate(works):
            time.sleep(SETTLING if len(works) > 1 else 0)
            best[i] = min(best[i], timed(work)[0])
            if best[i] < BRIEF:
                best[i] = min(best[i], timed(work)[0])
    return best


def best_time(work: Work, rounds: int = 2) -> float:
    return best_times(work, rounds=rounds, budget=0.2)[0]


def peak_bytes(work: Work) -> int:
    """The most that Python and NumPy hold at once, beyond what they held before."""
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
