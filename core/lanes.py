"""Shares a pass over many rows among the processor's cores. NumPy releases Python's lock as it computes.

BLAS has threads of its own, which fight the lanes for the cores and can make a pass ten times as long. Their
number belongs to the whole process, and it is not safe to change it while another thread is inside BLAS. So
the window and the command line call `keep_blas_to_one_thread` as they start. For any other caller, BLAS is
limited for the length of each pass.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from core.progress import Cancelled, checkpoint

Part = TypeVar("Part")
Result = TypeVar("Result")

LANES = 4

_HELPERS = min(LANES, os.cpu_count() or 1) - 1
_HELPER_NAME = "lane-helper"
_threads = ThreadPoolExecutor(max(1, _HELPERS), thread_name_prefix=_HELPER_NAME)
_is_in_a_lane = ContextVar("is_in_a_lane", default=False)
_is_blas_kept_to_one_thread = False


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def keep_blas_to_one_thread() -> None:
    """Limits BLAS to one thread for good. From then on the lanes share wide products as well."""
    global _is_blas_kept_to_one_thread
    if not _is_blas_kept_to_one_thread:
        _blas().limit(limits=1)
        _is_blas_kept_to_one_thread = True


@contextmanager
def _blas_limited_if_safe() -> Iterator[None]:
    """Limits BLAS to one thread during the block, unless another thread may be using it."""
    threads = [thread for thread in threading.enumerate() if not thread.name.startswith(_HELPER_NAME)]
    if _is_blas_kept_to_one_thread or _is_in_a_lane.get() or len(threads) > 1:
        yield
    else:
        with _blas().limit(limits=1):
            yield


def in_lanes(
    work: Callable[[Iterator[Part]], Result], parts: Sequence[Part], shared: bool = True
) -> list[Result]:
    """Splits the parts into consecutive runs, one for each lane, and returns what `work` makes of each run.

    `shared` is False for wide products, which stay in one lane wherever BLAS can share them itself.
    """
    if shared:
        count = LANES if len(parts) >= LANES else 1
    else:
        # Each lane of a wide product holds a large matrix, so there are no more lanes than cores.
        count = max(1, min(_HELPERS + 1, len(parts))) if _is_blas_kept_to_one_thread else 1
    results: list[Any] = [None] * count
    waiting, faults = iter(range(count)), list[BaseException]()

    def parts_of(lane: int) -> Iterator[Part]:
        for part in parts[lane * len(parts) // count : (lane + 1) * len(parts) // count]:
            if faults:
                raise Cancelled
            checkpoint()
            yield part

    def take_lanes() -> None:
        _is_in_a_lane.set(True)
        try:
            for lane in waiting:
                results[lane] = work(parts_of(lane))
        except BaseException as fault:
            faults.append(fault)

    if count == 1:
        return [work(parts_of(0))]
    with _blas_limited_if_safe():
        # The context carries the watcher and NumPy's error settings.
        helpers = [_threads.submit(copy_context().run, take_lanes) for _ in range(min(_HELPERS, count - 1))]
        copy_context().run(take_lanes)
        for helper in helpers:
            if not helper.cancel():  # one that is still busy with other work is not waited for
                helper.result()
    if faults:
        raise faults[0]
    return results
