"""How a window of a given size is shared out. Text is as large as was asked for, if that much fits."""

import math
from dataclasses import dataclass

# In pixels, at the normal size of text.
TABS_WIDTH, PRESENTED_WIDTH, LEAST_HEIGHT, PRESENTED_HEIGHT = 780, 720, 500, 500
DATA_WIDTH, SIDE_WIDTH, NARROWEST_SIDE = 240, 330, 210


@dataclass(frozen=True)
class Room:
    scale: float
    side: int  # the width of the lesson panel
    shows_data: bool


def share_out(
    width: int, height: int, text_size: float, presenting: bool, has_side: bool, wants_data: bool | None
) -> Room:
    """With `wants_data` None, the data pane shows whenever that costs nothing else its room."""
    tabs = PRESENTED_WIDTH if presenting else TABS_WIDTH
    needed = tabs + NARROWEST_SIDE * has_side + DATA_WIDTH * (bool(wants_data) and not presenting)
    most = min(width / needed, height / (PRESENTED_HEIGHT if presenting else LEAST_HEIGHT))
    wanted = text_size * max(1.0, min(width / 740, height / 560)) if presenting else text_size
    # In steps, because each change of scale restyles the whole window.
    scale = math.floor(20 * min(wanted, max(1.0, most)) + 1e-9) / 20
    if wants_data is None:
        wants_data = width >= scale * (tabs + DATA_WIDTH + SIDE_WIDTH * has_side)
    shows_data = wants_data and not presenting
    spare = width - scale * (tabs + DATA_WIDTH * shows_data)
    side = round(max(scale * NARROWEST_SIDE, min(scale * SIDE_WIDTH, spare))) if has_side else 0
    return Room(scale, side, shows_data)
