"""The colours of plots are named by what they mean: the data, the model, the best possible fit."""

from dataclasses import dataclass
from functools import lru_cache


@lru_cache(1024)
def mixed(under: str, over: str, share: float) -> str:
    """Returns the colour that is this share of the way from one #rrggbb to another."""
    pairs = zip(bytes.fromhex(under[1:]), bytes.fromhex(over[1:]), strict=True)
    return "#" + bytes(round(start + share * (end - start)) for start, end in pairs).hex()


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str
    muted: str
    frame: str
    grid: str
    model: str
    model_text: str
    best: str
    # The first is for plain data, and the second for rows that need a look.
    # The first four stay apart for someone who cannot tell red from green.
    classes: tuple[str, ...]

    def of(self, colour: str) -> str:
        """Returns #rrggbb for a field's name, "data", "flag", a `class_colour` or a `run_colour`."""
        colour = {"data": "class0", "flag": "class1"}.get(colour, colour)
        if colour.startswith("class"):
            return self.classes[int(colour.removeprefix("class")) % len(self.classes)]
        if colour.startswith("run"):
            return self.classes[1 + int(colour.removeprefix("run")) % (len(self.classes) - 1)]
        return getattr(self, colour)

    def rgb(self, colour: str) -> tuple[int, ...]:
        return tuple(bytes.fromhex(self.of(colour)[1:]))

    def blend(self, colour: str, strength: float) -> str:
        """Mixes the paper's colour (strength 0) with this colour (strength 1)."""
        return mixed(self.paper, self.of(colour), strength)


LIGHT = Palette(
    paper="#ffffff",
    ink="#1b2330",
    muted="#566173",
    frame="#b4bcc9",
    grid="#edf0f5",
    model="#e06a00",
    model_text="#b85200",
    best="#667183",
    classes=("#2b6cd4", "#c23a7d", "#2e6b12", "#2b3240", "#7549c9", "#0e8aa6", "#8a7400", "#96502a"),
)
DARK = Palette(
    paper="#1c222c",
    ink="#e8ecf2",
    muted="#a5b0c0",
    frame="#556072",
    grid="#29313e",
    model="#ff9a3d",
    model_text="#ffad61",
    best="#aab4c3",
    classes=("#6aa5ff", "#e873ab", "#b4ee86", "#eef1f6", "#b397ff", "#5ed3ee", "#dcc94f", "#c9957a"),
)


def palette(name: str) -> Palette:
    return DARK if name == "dark" else LIGHT


def class_colour(index: int) -> str:
    return f"class{index}"


def run_colour(index: int) -> str:
    """Returns the colour of a run that is kept to compare, which must not look like the data."""
    return f"run{index}"
