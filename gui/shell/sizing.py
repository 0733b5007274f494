"""How a window of a given size is shared out. Larger text gets its room by showing fewer panes."""

import math
from dataclasses import dataclass
from typing import Literal

Room = Literal["full", "narrow", "compact"]

# In pixels at the normal size of text: the least that each arrangement needs.
FULL_WIDTH, NARROW_WIDTH, LEAST_WIDTH = 1000, 760, 640
ROOMY_HEIGHT, FULL_HEIGHT, LEAST_HEIGHT = 660, 520, 330
SIDE_WIDTH, NARROWEST_SIDE = 340, 250
# Presenting makes the text as large as it would be if a window of this size were stretched over the screen.
PRESENTED_WIDTH, PRESENTED_HEIGHT = 780, 585


@dataclass(frozen=True)
class Sizes:
    scale: float
    side: int  # the width of the lesson panel
    room: Room
    is_brief: bool  # whether the cards have to keep to what matters most


def share_out(width: int, height: int, text_size: float, presenting: bool, has_side: bool) -> Sizes:
    stretch = max(1.0, min(width / (PRESENTED_WIDTH + NARROWEST_SIDE * has_side), height / PRESENTED_HEIGHT))
    most = max(1.0, min(width / LEAST_WIDTH, height / LEAST_HEIGHT))
    # In steps, because each change of scale restyles the whole window.
    scale = math.floor(20 * min(text_size * (stretch if presenting else 1), most) + 1e-9) / 20
    side = (
        round(min(max(SIDE_WIDTH * scale, 0.2 * width), max(0.3 * width, NARROWEST_SIDE * scale))) * has_side
    )
    across = (width - side) / scale
    if across < NARROW_WIDTH or height / scale < FULL_HEIGHT:
        return Sizes(scale, side, "compact", True)
    room: Room = "narrow" if presenting or across < FULL_WIDTH else "full"
    return Sizes(scale, side, room, height / scale < ROOMY_HEIGHT)
