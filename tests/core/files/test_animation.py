import numpy as np
import pytest
from PIL import Image, ImageSequence

from core.errors import UserError
from core.files.animation import write_gif


def test_frames_keep_their_order_colours_and_pace(tmp_path):
    frames = [np.full((20, 30, 3), 255, np.uint8) for _ in range(5)]
    for index, frame in enumerate(frames):
        frame[:, 5 * index : 5 * index + 5] = (232, 113, 10 + 40 * index)
    write_gif(frames, tmp_path / "run.gif", 0.08)
    with Image.open(tmp_path / "run.gif") as gif:
        shown = [(np.array(one.convert("RGB")), one.info["duration"]) for one in ImageSequence.Iterator(gif)]
        assert gif.info["loop"] == 0
    assert [duration for _, duration in shown] == [80, 80, 80, 80, 1500]
    np.testing.assert_array_equal([picture for picture, _ in shown], frames)


def test_a_plain_background_keeps_its_shade_among_many_colours(tmp_path):
    frames = np.full((3, 60, 80, 3), (253, 254, 255), np.uint8)
    frames[:, :20] = np.random.default_rng(0).integers(0, 256, (3, 20, 80, 3))
    write_gif(list(frames), tmp_path / "run.gif", 0.1)
    with Image.open(tmp_path / "run.gif") as gif:
        shown = np.array([one.convert("RGB") for one in ImageSequence.Iterator(gif)], int)
    np.testing.assert_array_equal(shown[:, 20:], frames[:, 20:])
    assert np.abs(shown - frames).max() < 50


def test_no_frames(tmp_path):
    with pytest.raises(UserError, match="nothing to animate"):
        write_gif([], tmp_path / "run.gif", 0.1)
