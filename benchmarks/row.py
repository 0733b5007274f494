"""One line of the benchmark's table, and the usual ways to make one."""

from dataclasses import dataclass

from core.formatting import number

HEADING = "| Work | Size | Ours | Peer | Ratio | Target | Result |\n|---|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    work: str
    size: str
    ours: str
    peer: str = ""
    ratio: float | None = None  # the peer's figure divided by ours
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{number(self.ratio, 2)}×"
        result = {None: "", True: "met", False: "**missed**"}[self.met]
        return f"| {' | '.join([self.work, self.size, self.ours, self.peer, ratio, self.target, result])} |"


def duration(seconds: float) -> str:
    unit, name = (1.0, "s") if seconds >= 1 else (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{number(seconds / unit, 3)} {name}"


def megabytes(count: float) -> str:
    return f"{number(count / 1e6, 3)} MB"


def shape(rows: int, features: int) -> str:
    return f"{rows:,} × {features:,}"


def versus(work: str, size: str, ours: float, peer: str, theirs: float, times: float | None = None) -> Row:
    """Two timings in seconds, with the target that ours is `times` as fast."""
    ratio = theirs / ours
    target, met = ("", None) if times is None else (f"{number(times)}×", ratio >= times)
    return Row(work, size, duration(ours), f"{duration(theirs)}, {peer}", ratio, target, met)


def alone(work: str, size: str, ours: float, within: float | None = None) -> Row:
    """One timing in seconds, with the target that it takes at most `within`."""
    if within is None:
        return Row(work, size, duration(ours))
    return Row(work, size, duration(ours), target=f"under {duration(within)}", met=ours <= within)
