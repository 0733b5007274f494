"""A stage is described by the cards that it has, and by a tree of the places where they go."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from core.model.settings import MODES, Mode
from gui.panels.view import View
from gui.state.tab_model import TabModel


@dataclass(frozen=True)
class ViewKind:
    title: str  # marked with `later`
    make: Callable[[TabModel], View]
    modes: tuple[Mode, ...] = MODES
    can_enlarge: bool = True


@dataclass(frozen=True)
class Side:
    """A side column is this many pixels wide at the normal size of text."""

    pixels: int
    max_share: float = 1.0  # of the window at that size, unless its card cannot be narrower


# A number is a part of the room that the others leave. "fit" is the height that the card asks for.
Share = float | Side | Literal["fit"]
# In a slot, this is the choice of showing no card.
NOTHING = ""
StageId = Literal["data", "train", "check"]


class Slot:
    """A slot shows one of several cards: the one that was last asked for, or else the first."""

    def __init__(self, *ids: str, as_list: bool = False, guests: tuple[str, ...] = ()) -> None:
        """`guests` borrow the place when a button asks for them, and are not among its tabs."""
        self.ids, self.as_list, self.guests = (*ids, *guests), as_list, guests


class Split:
    def __init__(self, *parts: "tuple[Slot | Split, Share]") -> None:
        self.parts = parts


class Across(Split):
    pass


class Down(Split):
    pass


Node = Slot | Split
CONTROLS_WIDTH = Side(256)


@dataclass(frozen=True)
class Stage:
    views: Mapping[str, ViewKind]
    layout: Node
    # This layout has fewer panes, for large text.
    compact: Node
    # This one lies between the two, and is used beside a lesson and on a narrow projector.
    narrow: Node | None = None
    # This one gives most of a wide projector to the plots.
    presented: Node | None = None


def slots(node: Node) -> list[Slot]:
    return [node] if isinstance(node, Slot) else [slot for part, _ in node.parts for slot in slots(part)]
