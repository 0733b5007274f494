"""Pictures of a run as an animated GIF."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from core.errors import UserError
from core.files.atomic import replacing
from core.progress import checkpoint

# Browsers and slide programs slow any shorter frame down to a tenth of a second.
SHORTEST_FRAME_MS = 20
LAST_FRAME_MS = 1500


def write_gif(frames: Sequence[np.ndarray], path: Path, seconds_per_frame: float) -> None:
    """Frames are height × width × 3 bytes. It loops, and rests on the last frame so that it can be read."""
    from PIL import Image

    if not len(frames):
        raise UserError("There is nothing to animate.", "Train the model first.")

    def pictures() -> Iterator[Image.Image]:
        for done, frame in enumerate(frames):
            checkpoint(done / len(frames))
            yield Image.fromarray(frame)

    each = max(SHORTEST_FRAME_MS, 10 * round(100 * seconds_per_frame))
    durations = [each] * (len(frames) - 1) + [max(each, LAST_FRAME_MS)]
    rest = pictures()
    with replacing(path) as file:
        next(rest).save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
