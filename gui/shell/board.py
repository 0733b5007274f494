"""Puts cards where a stage's layout says. No card ever changes parent, which would style it afresh."""

from collections.abc import Iterator, Mapping

from PySide6.QtCore import QEvent, QRect
from PySide6.QtWidgets import QWidget

from gui.stages.stage import Across, Node, Share, Side, Slot, slots
from gui.theme import theme
from gui.widgets.layout import GAP, natural_height

# A side column grows with the window beyond this width.
USUAL_WIDTH = 1560
WIDEST_SIDE = 0.42


class Board(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._node: Node = Slot()
        self._cards: Mapping[Slot, QWidget] = {}

    def show_cards(self, node: Node, cards: Mapping[Slot, QWidget]) -> None:
        """A slot without a card takes no room."""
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
            return max(natural_height(card, area.width()) for card in self._cards_in(part))
        if isinstance(share, Side):
            usual = min(
                share.pixels * max(theme.scale, self.width() / USUAL_WIDTH), share.most * self.width()
            )
            needed = max(card.minimumSizeHint().width() for card in self._cards_in(part))
            return round(min(max(usual, needed), WIDEST_SIDE * area.width()))
        return 0

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place()
        return super().event(event)
