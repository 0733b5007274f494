"""Writes pictures of a run as an animated GIF."""

import io
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from core.errors import UserError
from core.files.atomic import replacing
from core.progress import checkpoint
from core.words import tr

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

# Browsers and slide programs slow any shorter frame down to a tenth of a second.
MIN_FRAME_MS = 20
LAST_FRAME_MS = 1500
# One place in the palette stays free, to mark the pixels that a frame leaves as they were.
_COLOURS = 255
_SAMPLED_PIXELS = 50_000


class _PacedBuffer(io.BytesIO):
    """This buffer has a checkpoint in each write, since Pillow compresses all the frames in one call."""

    def write(self, data: Any) -> int:
        checkpoint()
        return super().write(data)


def write_gif(frames: Sequence[np.ndarray], path: Path, seconds_per_frame: float) -> None:
    """Writes frames of height × width × 3 bytes as a GIF that loops, and rests on its last frame."""
    if not len(frames):
        raise UserError(tr("There is nothing to animate."), tr("Train the model first."))
    reduced = _colour_reducer(frames)

    def pictures() -> Iterator["Picture"]:
        for done, frame in enumerate(frames):
            checkpoint(done / len(frames))
            yield reduced(frame)

    each = max(MIN_FRAME_MS, 10 * round(100 * seconds_per_frame))
    durations = [each] * (len(frames) - 1) + [max(each, LAST_FRAME_MS)]
    rest, gif = pictures(), _PacedBuffer()
    next(rest).save(gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    with replacing(path) as file:
        file.write(gif.getvalue())


def _colour_reducer(frames: Sequence[np.ndarray]) -> Callable[[np.ndarray], "Picture"]:
    """Returns a function that gives every frame the same palette, which is quick and does not flicker."""
    from PIL import Image

    checkpoint()
    random, count = np.random.default_rng(0), 1 + _SAMPLED_PIXELS // len(frames)
    sample = np.concatenate([random.choice(frame.reshape(-1, 3), count) for frame in frames])
    checkpoint()
    spread = Image.fromarray(sample[None]).quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)

    def indexed(pixels: np.ndarray) -> Image.Image:
        return Image.fromarray(pixels).quantize(palette=spread, dither=Image.Dither.NONE)

    # Each colour moves to the median of its pixels, so that a plain background keeps its very shade.
    places = np.asarray(indexed(sample[None]))[0]
    colours = np.array(spread.getpalette(), np.uint8).reshape(-1, 3)
    for place in np.flatnonzero(np.bincount(places)):
        checkpoint()
        colours[place] = np.median(sample[places == place], axis=0)

    def reduced(frame: np.ndarray) -> Image.Image:
        picture = indexed(frame)
        picture.putpalette(colours.tobytes())
        return picture

    return reduced
