"""Runs slow work away from the window's thread. No other module of the window starts a thread."""

import gc
import sys
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.errors import UserError
from core.lanes import keep_blas_to_one_thread
from core.progress import Cancelled, watched_by
from core.words import tr

T = TypeVar("T")

# Work that ends within the frame that asked for it is handed over at once, so small tables never flicker.
FRAME_SECONDS = 0.02
# A busy thread holds Python's lock. Letting go this often keeps the window's frames on time.
SECONDS_BETWEEN_RESTS = 0.002
MAX_FRAME_SECONDS = 0.2
INTERVAL_MS = 200
# This is about as often as Python itself would look at every object.
ALLOCATIONS_PER_FULL_COLLECTION = 50_000
MODULES_IN_A_LARGE_LIBRARY = 50


@dataclass(eq=False)
class Job:
    """Holds one piece of work, with its progress and its outcome."""

    slot: Hashable
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[UserError], None]
    label: str  # what the progress bar says; a job without one has no bar
    between_frames: Event
    ended: Event = field(default_factory=Event)
    result: Any = None
    error: BaseException | None = None
    fraction: float | None = None
    cancelled: bool = False
    # Until this time the window's thread waits for the job, so there is no frame to make way for. The job
    # has to watch the clock itself, since it could keep Python's lock from a window whose wait is over.
    awaited_until: float = 0.0
    began: float = field(default_factory=time.perf_counter)
    rested: float = 0.0
    cpu_seconds: float = 0.0

    def run(self) -> None:
        began = time.thread_time()
        try:
            with watched_by(self.watch):
                self.watch(None)
                self.result = self.work()
        except BaseException as error:
            self.error = error
        self.cpu_seconds = time.thread_time() - began
        self.ended.set()

    def release(self) -> None:
        """Drops all that may lead to a Qt object, since the job's thread may be the last to hold the job."""
        del self.slot, self.work, self.done, self.failed, self.result, self.error

    def watch(self, fraction: float | None) -> None:
        """Notes the progress, stops a cancelled job, and now and then lets the window have Python's lock."""
        if self.cancelled:
            raise Cancelled
        if fraction is not None:
            self.fraction = fraction
        if time.perf_counter() > max(self.awaited_until, self.rested + SECONDS_BETWEEN_RESTS):
            time.sleep(0.00005)
            self.between_frames.wait(2 * FRAME_SECONDS)
            self.rested = time.perf_counter()


class Worker(QObject):
    """Runs jobs on other threads, and delivers their results on the window's thread.

    A job has a slot, and a new job cancels the one in its slot. A cancelled job delivers nothing. The slot
    of a job that writes a file is its path.
    """

    progressed = Signal()
    refused = Signal(object)  # a UserError that its job had no other place for
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        keep_blas_to_one_thread()
        self._collector = GarbageCollector(self, lambda: self.is_idle)
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="worker")
        self._jobs: dict[Hashable, Job] = {}
        self._started: set[Job] = set()
        self._held: set[Path] = set()
        # This is how long the last job in each slot took, by the slot's hash. A slow one is not waited for.
        self._seconds: dict[int, float] = {}
        self._frame_began = 0.0
        self._closed = False
        self._finished.connect(self._deliver_soon, Qt.ConnectionType.QueuedConnection)
        self._pulse = QTimer(self, interval=100)
        self._pulse.timeout.connect(self.progressed)
        self._between_frames = Event()
        self._between_frames.set()
        self._frame_drawn = QTimer(self, interval=0, singleShot=True)
        self._frame_drawn.timeout.connect(self._end_frame)

    def make_way(self) -> None:
        """Holds the jobs until the window has painted. Sharing Python's lock makes a frame twice as slow."""
        self._between_frames.clear()
        self._frame_began = self._frame_began or time.perf_counter()
        self._frame_drawn.start()

    @property
    def is_idle(self) -> bool:
        return not self._started

    @property
    def shown_job(self) -> Job | None:
        """Returns the job for the progress bar. Quick work never gets a bar, which would only flash."""
        long_ago = time.perf_counter() - 0.15
        return next((job for job in self._jobs.values() if job.label and job.began < long_ago), None)

    @property
    def is_writing(self) -> bool:
        """Tells whether a file that the user asked for is still on its way to the disk."""
        return bool(self._held) or any(isinstance(slot, Path) for slot in self._jobs)

    def hold(self, path: Path) -> Callable[[], None]:
        """Counts a file that the window's thread is making as being written, until the result is called."""
        self._held.add(path)
        return partial(self._held.discard, path)

    def refuse(self, error: UserError) -> None:
        """Has the window tell the user of an error that has no place of its own."""
        self.refused.emit(error)

    def is_busy(self, slot: Hashable) -> bool:
        return slot in self._jobs

    def submit(
        self,
        slot: Hashable,
        work: Callable[[], T],
        done: Callable[[T], None] = lambda _: None,
        failed: Callable[[UserError], None] | None = None,
        *,
        label: str = "",
        patience: float = FRAME_SECONDS,
    ) -> None:
        """Starts `work`. `done` is called on the window's thread, at once if it ends within `patience`.

        `failed` is called there if either of them raises a UserError.
        """
        if self._closed:
            return
        # `cancel` would send a signal, on which a listener could fill the slot before this job does.
        if replaced := self._jobs.pop(slot, None):
            replaced.cancelled = True
        job = Job(slot, work, done, failed or self.refuse, label, self._between_frames)
        self._jobs[slot] = job
        self._started.add(job)
        if not self._pulse.isActive():
            self._pulse.start()
        spare = min(patience, self._left_of_frame())
        if is_quick := self._seconds.get(hash(slot), 0.0) < spare:
            job.awaited_until = time.perf_counter() + spare
        self._threads.submit(self._run, job)
        if is_quick and job.ended.wait(spare):
            self._deliver(job)
        else:
            self.make_way()

    def _run(self, job: Job) -> None:
        job.run()
        self._finished.emit(job)

    def settle(self, seconds: float) -> None:
        """Waits for the jobs, and for those that they start. It is for a window that is not yet on show."""
        end = time.perf_counter() + seconds
        while job := next(iter(self._jobs.values()), None):
            job.awaited_until = end
            self._between_frames.set()
            if not job.ended.wait(end - time.perf_counter()):
                return
            self._deliver(job)

    def _left_of_frame(self) -> float:
        """Returns the seconds that are left of this frame, which all of its jobs share."""
        now = time.perf_counter()
        if now - self._frame_began > MAX_FRAME_SECONDS:
            self._frame_began = now
            self._frame_drawn.start()
        return self._frame_began + FRAME_SECONDS - now

    def _end_frame(self) -> None:
        self._frame_began = 0.0
        self._between_frames.set()

    def cancel(self, slot: Hashable) -> None:
        if job := self._jobs.pop(slot, None):
            job.cancelled = True
            self.progressed.emit()

    def close(self) -> None:
        self._closed = True
        for slot in list(self._jobs):
            self.cancel(slot)
        self._threads.shutdown()
        for job in list(self._started):
            self._deliver(job)
        self._collector.stop()

    def _deliver_soon(self, job: Job) -> None:
        """Delivers by a timer, or one result after another would keep the window's other timers waiting."""
        QTimer.singleShot(1, self, partial(self._deliver, job))

    def _deliver(self, job: Job) -> None:
        if job not in self._started:  # it was quick, and has been delivered already
            return
        self._started.remove(job)
        if not self._started:
            self._pulse.stop()
        if not job.cancelled or job.cpu_seconds > FRAME_SECONDS:
            self._seconds[hash(job.slot)] = job.cpu_seconds
        try:
            if not job.cancelled:
                del self._jobs[job.slot]
                self.make_way()
                self.progressed.emit()
                _report_outcome(job)
        finally:
            job.release()


def _report_outcome(job: Job) -> None:
    if job.error is None:
        try:
            job.done(job.result)
        except UserError as error:
            job.failed(error.with_traceback(None))
    elif isinstance(job.error, UserError):
        job.failed(job.error.with_traceback(None))
    elif isinstance(job.error, MemoryError):
        job.failed(
            UserError(tr("There is not enough memory to finish this job."), tr("Use fewer rows or features."))
        )
    else:
        job.failed(UserError(tr("The job stopped unexpectedly."), tr("Try again, or try other settings.")))
        raise job.error


class GarbageCollector(QObject):
    """Runs Python's garbage collector on the window's thread, between events.

    Left to itself it runs on whichever thread is allocating, and at any moment. Qt crashes if a discarded
    item or widget is freed on another thread, or while Qt is in the middle of using it. Automatic collection
    is off until every one of these has been stopped.
    """

    _running: ClassVar[set["GarbageCollector"]] = set()

    def __init__(self, parent: QObject, is_idle: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._is_idle = is_idle
        self._allocations = 0
        self._modules = len(sys.modules)
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        self._running.add(self)
        gc.disable()

    def stop(self) -> None:
        self._timer.stop()
        self._running.discard(self)
        if not self._running:
            gc.enable()

    def _collect(self) -> None:
        self._allocations += gc.get_count()[0]
        gc.collect(1)
        if not self._is_idle():
            return
        if len(sys.modules) > self._modules + MODULES_IN_A_LARGE_LIBRARY:
            self._modules, self._allocations = len(sys.modules), 0
            gc.freeze()  # or each full collection would stall on all that pandas holds
        elif self._allocations > ALLOCATIONS_PER_FULL_COLLECTION:
            self._allocations = 0
            gc.collect()
