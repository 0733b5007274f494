"""Pictures and the animation, through the real window."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication

from core.views.drawing.axis import Axis
from core.views.drawing.chart import CROWD, Chart, Points
from gui.files.pictures import Picture, PictureDialog, pixels

ORANGE = (0xE0, 0x6A, 0x00)


@pytest.fixture
def dialog(user):
    user.train()
    user.tab.playback.go_to(5)
    for tag in ("trail", "best"):
        user.view("fit").switch(tag, True)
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


def test_a_picture_can_be_the_dots_alone(user, dialog):
    user.click(dialog.dots_alone)
    root = ElementTree.fromstring(dialog.picture().svg())
    assert {each.get("class") for each in root.iter()} == {None, "rows"}
    assert sum(each.tag.endswith("circle") for each in root.iter()) == 160
    assert "step" not in "".join(root.itertext())


@pytest.mark.parametrize("hollow", [False, True])
def test_a_crowd_is_drawn_where_single_points_would_be(qapp, hollow):
    def ink(count):
        points = Points([0.2] * count + [0.9], [0.3] * count + [0.8], size=9, shape="triangle", hollow=hollow)
        image = Picture(Chart("", Axis("", 0, 1), Axis("", 0, 1), [points]), 680, 380).image()
        red, _, blue = pixels(image).astype(int).transpose(2, 0, 1)
        places = np.argwhere(blue - red > 90)
        return [places.min(axis=0), places.max(axis=0)]

    np.testing.assert_allclose(ink(CROWD), ink(1), atol=2)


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
