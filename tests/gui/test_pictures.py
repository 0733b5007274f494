"""Pictures and the animation, through the real window."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication

from gui.files.pictures import PictureDialog

ORANGE = (0xE0, 0x6A, 0x00)


@pytest.fixture
def dialog(user):
    user.train()
    user.tab.playback.go_to(5)
    user.command("Save a picture")
    return user.window.findChild(PictureDialog)


def test_a_png_has_the_chosen_size_and_shows_the_model(user, dialog):
    dialog.sides[0].setValue(2400)
    user.answer_dialogs(saves=user.folder / "fit.png")
    user.click(dialog.png)
    user.settle()
    with Image.open(user.folder / "fit.png") as picture:
        assert picture.size == (2400, 1080)
        # A line that had been drawn small and then enlarged would have few pixels of its own colour.
        assert (np.asarray(picture.convert("RGB")) == ORANGE).all(axis=2).sum() > 8 * 2000


def test_an_svg_leaves_out_what_was_unticked(user, dialog):
    user.click(dialog.ticks["best"])
    user.answer_dialogs(saves=user.folder / "fit.svg")
    user.click(dialog.svg)
    user.settle()
    root = ElementTree.parse(user.folder / "fit.svg").getroot()
    assert {"model", "trail"} <= (tags := {each.get("class") for each in root.iter()}) and "best" not in tags
    assert "step 5" in "".join(root.itertext())


def test_any_plot_on_show_can_be_copied(user, dialog):
    user.choose(dialog.which, "Cost landscape")
    user.choose(dialog.purpose, "Half a slide")
    user.click(dialog.copy)
    assert QGuiApplication.clipboard().image().size().toTuple() == (1200, 1200)


def test_the_animation_replays_the_run_and_leaves_the_step_as_it_was(user):
    user.train()
    user.tab.playback.go_to(5)
    user.command("Animation", saves=user.folder / "run.gif")
    user.wait_until(lambda: not user.window.worker.is_writing)
    with Image.open(user.folder / "run.gif") as animation:
        assert animation.n_frames > 10 and animation.size == (1000, 562)
    assert user.workspace.position == 5
