"""Work away from the window's thread. No other module of the window starts a thread."""

import gc
import sys
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.errors import UserError
from core.progress import Cancelled, watched_by
from core.words import tr

T = TypeVar("T")

# Work that ends within the frame that asked for it is handed over at once, so small tables never flicker.
A_FRAME = 0.02
# A busy thread holds Python's lock. Letting go this often keeps the window's frames on time.
SECONDS_BETWEEN_RESTS = 0.002
LONGEST_FRAME = 0.2
MANY_MODULES = 50


@dataclass(eq=False)
class Job:
    slot: Hashable
    done: Callable[[Any], None]
    failed: Callable[[UserError], None]
    label: str  # what the progress bar says; a job without one has no bar
    between_frames: Event
    future: Future[Any] | None = None
    fraction: float | None = None
    cancelled: bool = False
    is_awaited: bool = False  # by the window's thread, so there is no frame to make way for
    began: float = field(default_factory=time.perf_counter)
    rested: float = 0.0
    seconds: float = 0.0  # that it ran for

    def watch(self, fraction: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        if fraction is not None:
            self.fraction = fraction
        if not self.is_awaited and time.perf_counter() - self.rested > SECONDS_BETWEEN_RESTS:
            time.sleep(0.00005)
            self.between_frames.wait(2 * A_FRAME)
            self.rested = time.perf_counter()


class Worker(QObject):
    """A job has a slot, and a new job cancels the one in its slot. A cancelled job delivers nothing.

    The slot of a job that writes a file is its path.
    """

    progressed = Signal()
    refused = Signal(object)  # a UserError that its job had no other place for
    _finished = Signal(object)

    # The collector must not run on a job's thread, where freeing a discarded plot item crashes Qt.
    _alive: ClassVar[set[Job]] = set()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="worker")
        self._jobs: dict[Hashable, Job] = {}
        self._started: set[Job] = set()
        self._held: set[Path] = set()
        # How long the last job in each slot took, by the slot's hash. A slow one is not waited for.
        self._seconds: dict[int, float] = {}
        self._frame_began = 0.0
        self._closed = False
        self._modules = len(sys.modules)
        self._finished.connect(self._deliver_soon, Qt.ConnectionType.QueuedConnection)
        self._pulse = QTimer(self, interval=100)
        self._pulse.timeout.connect(self._on_pulse)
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
        """Quick work never gets a progress bar, which would only flash."""
        long_ago = time.perf_counter() - 0.15
        return next((job for job in self._jobs.values() if job.label and job.began < long_ago), None)

    @property
    def is_writing(self) -> bool:
        """Whether a file that the user asked for is still on its way to the disk."""
        return bool(self._held) or any(isinstance(slot, Path) for slot in self._jobs)

    def hold(self, path: Path) -> Callable[[], None]:
        """A file that the window's thread is making counts as being written until the result is called."""
        self._held.add(path)
        return partial(self._held.discard, path)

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
    ) -> None:
        """`done` or `failed` is called on the window's thread, either before this returns or later."""
        self.cancel(slot)
        if self._closed:
            return
        job = self._jobs[slot] = Job(slot, done, failed or self.refused.emit, label, self._between_frames)
        self._started.add(job)
        self._alive.add(job)
        gc.disable()
        if not self._pulse.isActive():
            self._pulse.start()
        spare = self._left_of_frame()
        job.is_awaited = self._seconds.get(hash(slot), 0.0) < spare
        job.future = self._threads.submit(_run, job, work)
        job.future.add_done_callback(lambda _: self._finished.emit(job))
        if job.is_awaited and wait([job.future], spare).done:
            self._deliver(job)
        job.is_awaited = False

    def settle(self, seconds: float) -> None:
        """Holds the window up for its jobs, and for those that they start. For before it is first shown."""
        end = time.perf_counter() + seconds
        while job := next(iter(self._jobs.values()), None):
            job.is_awaited = True
            self._between_frames.set()
            if job.future is None or not wait([job.future], end - time.perf_counter()).done:
                job.is_awaited = False
                return
            self._deliver(job)

    def _left_of_frame(self) -> float:
        """All the jobs of one frame share its time."""
        now = time.perf_counter()
        if now - self._frame_began > LONGEST_FRAME:
            self._frame_began = now
            self._frame_drawn.start()
        return self._frame_began + A_FRAME - now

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
            self._forget(job)

    def _forget(self, job: Job) -> None:
        self._started.discard(job)
        self._alive.discard(job)
        if not self._started:
            self._pulse.stop()
        if not self._alive:
            if len(sys.modules) > self._modules + MANY_MODULES:
                self._modules = len(sys.modules)
                gc.freeze()  # or the next full collection would stall on all that pandas or SciPy holds
            gc.enable()

    def _deliver_soon(self, job: Job) -> None:
        """By a timer, or one result after another would keep the window's other timers waiting."""
        QTimer.singleShot(1, self, partial(self._deliver, job))

    def _deliver(self, job: Job) -> None:
        self._forget(job)
        future, job.future = job.future, None
        if future is None:
            return
        if not job.cancelled or job.seconds > A_FRAME:
            self._seconds[hash(job.slot)] = job.seconds
        if self._jobs.get(job.slot) is not job:
            return
        del self._jobs[job.slot]
        self.make_way()
        self.progressed.emit()
        try:
            result = future.result()
        except UserError as error:
            job.failed(error.with_traceback(None))
        except MemoryError:
            job.failed(
                UserError(tr("There is not enough memory for that."), tr("Use fewer rows or features."))
            )
        except Exception:
            job.failed(
                UserError(tr("That stopped unexpectedly."), tr("Try it again, or with other settings."))
            )
            raise
        else:
            job.done(result)

    def _on_pulse(self) -> None:
        gc.collect(1)
        self.progressed.emit()


def _run(job: Job, work: Callable[[], T]) -> T:
    with watched_by(job.watch):
        job.watch(None)
        began = time.thread_time()  # its rests do not count
        try:
            return work()
        finally:
            job.seconds = time.thread_time() - began
