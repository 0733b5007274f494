"""Work on many rows, shared among the processor's cores. NumPy lets go of Python's lock as it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from core.progress import Cancelled, checkpoint

Part = TypeVar("Part")
Result = TypeVar("Result")

LANES = 4

_HELPERS = min(LANES, os.cpu_count() or 1) - 1
_threads = ThreadPoolExecutor(max(1, _HELPERS), thread_name_prefix="lane")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def in_lanes(
    work: Callable[[Iterator[Part]], Result], parts: Sequence[Part], shared: bool = True
) -> list[Result]:
    """What `work` makes of each lane's run of the parts, in order. Fewer parts than lanes make one lane."""
    count = LANES if shared and len(parts) >= LANES else 1
    results: list[Any] = [None] * count
    waiting, faults = iter(range(count)), list[BaseException]()

    def parts_of(lane: int) -> Iterator[Part]:
        for part in parts[lane * len(parts) // count : (lane + 1) * len(parts) // count]:
            if faults:
                raise Cancelled
            checkpoint()
            yield part

    def take_lanes() -> None:
        try:
            for lane in waiting:
                results[lane] = work(parts_of(lane))
        except BaseException as fault:
            faults.append(fault)

    # BLAS's own threads would fight the lanes for the cores, and can make a pass ten times as long.
    with _blas().limit(limits=1) if count > 1 else nullcontext():
        # The context carries the watcher and NumPy's error settings.
        helpers = [_threads.submit(copy_context().run, take_lanes) for _ in range(min(_HELPERS, count - 1))]
        take_lanes()
        for helper in helpers:
            if not helper.cancel():  # one that is still busy with other work is not waited for
                helper.result()
    if faults:
        raise faults[0]
    return results
