"""Divides the window's room: first the size of text and the number of panes, and then each card's place."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QEvent, QRect
from PySide6.QtWidgets import QWidget

from gui.stages.stage import Across, Node, Share, Side, Slot, slots
from gui.theme import theme
from gui.widgets.layout import GAP, natural_height

Room = Literal["full", "presented", "narrow", "compact"]

# Each arrangement needs this many pixels at the normal size of text. Larger text gets fewer panes.
FULL_WIDTH, NARROW_WIDTH, MIN_WIDTH = 1000, 760, 640
ROOMY_HEIGHT, FULL_HEIGHT, MIN_HEIGHT = 660, 520, 330
SIDE_WIDTH, MIN_SIDE_WIDTH = 340, 250
# Presenting makes the text as large as it would be if a window of this size were stretched over the screen.
PRESENTED_WIDTH, PRESENTED_HEIGHT = 780, 585
# A side column grows with the window beyond this width.
USUAL_WIDTH = 1560
MAX_SIDE_SHARE = 0.42


@dataclass(frozen=True)
class Sizes:
    scale: float
    side: int  # the width of the lesson panel
    room: Room
    is_brief: bool  # whether the cards have to keep to what matters most


def share_out(width: int, height: int, text_size: float, presenting: bool, has_side: bool) -> Sizes:
    presented_width = PRESENTED_WIDTH + (MIN_SIDE_WIDTH if has_side else 0)
    stretch = max(1.0, min(width / presented_width, height / PRESENTED_HEIGHT))
    max_scale = max(1.0, min(width / MIN_WIDTH, height / MIN_HEIGHT))
    # The scale moves in steps, because each change of scale lays out the whole window again.
    scale = math.floor(20 * min(text_size * (stretch if presenting else 1), max_scale) + 1e-9) / 20
    widest_side = max(0.3 * width, MIN_SIDE_WIDTH * scale)
    side = round(min(max(SIDE_WIDTH * scale, 0.2 * width), widest_side)) if has_side else 0
    across = (width - side) / scale
    if across < NARROW_WIDTH or height / scale < FULL_HEIGHT:
        return Sizes(scale, side, "compact", True)
    room: Room = "narrow" if across < FULL_WIDTH else "presented" if presenting else "full"
    return Sizes(scale, side, room, height / scale < ROOMY_HEIGHT)


class Board(QWidget):
    """Puts cards where a stage's layout says. No card ever changes parent, which would style it afresh."""

    def __init__(self) -> None:
        super().__init__()
        self._node: Node = Slot()
        self._cards: Mapping[Slot, QWidget] = {}

    def show_cards(self, node: Node, cards: Mapping[Slot, QWidget]) -> None:
        """Places the cards in their slots. A slot without a card takes no room."""
        for card in set(self._cards.values()) - set(cards.values()):
            card.hide()
        self._node, self._cards = node, cards
        self._place()
        for card in cards.values():
            card.show()

    def _place(self) -> None:
        for card, area in self._areas(self._node, self.rect()):
            card.setGeometry(area)

    def _cards_in(self, node: Node) -> list[QWidget]:
        return [self._cards[slot] for slot in slots(node) if slot in self._cards]

    def _areas(self, node: Node, area: QRect) -> Iterator[tuple[QWidget, QRect]]:
        if isinstance(node, Slot):
            yield from ((card, area) for card in self._cards_in(node))
            return
        parts = [(part, share) for part, share in node.parts if self._cards_in(part)]
        is_across = isinstance(node, Across)
        fixed = [self._fixed_size(part, share, area) for part, share in parts]
        shares = [share if isinstance(share, int | float) else 0 for _, share in parts]
        if parts and not any(shares):
            shares[-1] = 1
        spare = (area.width() if is_across else area.height()) - sum(fixed) - GAP * (len(parts) - 1)
        start = 0.0
        for (part, _), size, share in zip(parts, fixed, shares, strict=True):
            end = start + size + spare * share / sum(shares)
            near, length = round(start), max(0, round(end) - round(start))
            if is_across:
                yield from self._areas(part, QRect(area.x() + near, area.y(), length, area.height()))
            else:
                yield from self._areas(part, QRect(area.x(), area.y() + near, area.width(), length))
            start = end + GAP

    def _fixed_size(self, part: Node, share: Share, area: QRect) -> int:
        if share == "fit":
            cards = self._cards_in(part)
            return max(natural_height(card, area.width() // len(cards)) for card in cards)
        if isinstance(share, Side):
            usual = min(
                share.pixels * max(theme.scale, self.width() / USUAL_WIDTH),
                share.max_share * theme.scale * self.width(),
            )
            needed = max(card.minimumSizeHint().width() for card in self._cards_in(part))
            return round(min(max(usual, needed), MAX_SIDE_SHARE * area.width()))
        return 0

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return super().event(event)
