"""From a file to a prediction, and what can happen on the way."""

import re
import threading

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel, QMenu, QSlider

from core.data.samples import SAMPLES
from gui.state import playback

RNG = np.random.default_rng(5)
SIZE = RNG.uniform(600, 4000, 60).round()
PRICE = (900_000 + 410 * SIZE + RNG.normal(0, 300_000, 60)).round()
SOLD = RNG.uniform(size=60) < 1 / (1 + np.exp((SIZE - 2200) / 600))
HOUSES = "size,price\n" + "".join(f"{s},{p}\n" for s, p in zip(SIZE, PRICE, strict=True))
SALES = "size,sold\n" + "".join(f"{s},{'yes' if y else 'no'}\n" for s, y in zip(SIZE, SOLD, strict=True))


def numbers(text):
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*", text)]


def test_it_opens_with_a_sample_plotted_in_both_tabs(user):
    for index, mode in ((1, "logistic"), (0, "linear")):
        user.window.mode_tabs.setCurrentIndex(index)
        user.settle()
        assert user.tab.objectName() == f"{mode}Tab"
        assert user.find("fitPlot").pixel_of(0) and user.find("dataTable").model().rowCount() > 50
        assert not user.find("costPlot").message and not user.find("landscapePlot").message
        assert isinstance(user.find("timeline"), QSlider) and user.find("trainButton").isEnabled()


def test_linear_from_file_to_price(user):
    user.open(HOUSES)
    user.train()
    user.type(user.find("predictInput"), "1,200")
    reference = sm.OLS(PRICE, sm.add_constant(SIZE)).fit()
    expected = reference.get_prediction([[1, 1200]]).summary_frame().iloc[0]
    assert "Converged" in user.find("statusText").text()
    assert numbers(user.find("equationText").text()) == pytest.approx(reference.params[::-1], rel=1e-4)
    assert numbers(user.find("predictResult").text())[0] == pytest.approx(expected["mean"], abs=1)
    assert numbers(user.tab.model.results.prediction.details[0])[-2:] == pytest.approx(
        [expected["obs_ci_lower"], expected["obs_ci_upper"]], abs=1
    )
    assert user.tab.model.results.prediction.details[0] in user.tab.view("predict").reasons.words.text()
    assert not user.find("predictNote").isVisible()


def test_logistic_from_file_to_class(user):
    user.open(SALES)
    assert user.tab.objectName() == "logisticTab"
    user.train()
    user.type(user.find("predictInput"), "1000")
    chance = sm.Logit(SOLD, sm.add_constant(SIZE)).fit(disp=0).predict([[1, 1000]])[0]
    assert "Converged" in user.find("statusText").text()
    assert user.find("predictResult").text() == f"yes ({100 * chance:.1f}%)"


def test_a_number_target_becomes_above_a_value_in_the_logistic_tab(user):
    user.open(HOUSES)
    user.window.show_mode("logistic")
    user.settle()
    user.type(user.tab.view("table").target.above.field, "1 800 000")
    user.train()
    expected = sm.Logit(PRICE > 1.8e6, sm.add_constant(SIZE)).fit(disp=0).params
    assert user.workspace.model.coefficients[0] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("typed", ["1.2", "1,2", " 12e-1 "])
def test_two_houses(user, typed):
    user.sample("two-houses")
    user.train()
    user.type(user.find("predictInput"), typed)
    assert user.find("equationText").text() == "price = 200 × size + 100"
    assert user.find("predictResult").text() == "340"


def test_words_and_far_values_are_answered_beside_the_field(user):
    user.open(HOUSES)
    user.train()
    user.type(user.find("predictInput"), "big")
    assert "not a number" in user.tab.view("predict").rows[0].remark.text()
    assert user.find("predictResult").text() == ""
    user.type(user.find("predictInput"), "9000")
    assert "outside the data" in user.find("predictNote").text()


def test_the_textbook_run(user):
    user.sample("two-houses")
    training = user.tab.view("training")
    user.choose(training.method.choice, "Batch descent")
    user.click(training.scaled.tick)
    user.click(training.more)
    user.type(training.rate.field, "0,01")
    user.type(user.tab.view("settings").controls["steps"].field, "10000")
    assert "0.58359" in training.rate.slider.toolTip()
    user.train()
    assert user.workspace.model.coefficients[0] == pytest.approx([100.011568, 199.992851], abs=1e-6)


@pytest.mark.parametrize("rate", ["0.6", "1e6", "1e300"])
def test_too_large_a_rate_is_explained_and_cured_by_its_button(user, rate):
    user.sample("two-houses")
    user.click(user.tab.view("training").scaled.tick)
    user.type(user.find("rateInput"), rate)
    user.type(user.find("predictInput"), "1.2")
    user.train()
    assert "Diverged" in user.find("statusText").text()
    shown = " ".join(label.text() for label in user.tab.findChildren(QLabel))
    assert not re.search(r"\b(nan|inf)\b", shown, re.IGNORECASE)
    user.click(user.tab.bar.coach.buttons[0])
    user.settle()
    assert "Converged" in user.find("statusText").text()
    assert user.find("predictResult").text() == "340"


@pytest.mark.parametrize("typed", ["-1", "0", "fast", ""])
def test_a_bad_rate_is_refused_in_place(user, typed):
    user.type(user.find("rateInput"), typed)
    assert user.tab.view("training").rate.number.fault.isVisible() and user.workspace.method.rate is None


def test_the_slider_reaches_the_smallest_rate(user):
    user.tab.view("training").rate.slider.setValue(0)
    user.settle()
    assert user.workspace.run.plan.rate == 1e-12


def test_a_watched_run_comes_from_another_thread_and_shows_its_early_steps(user, monkeypatch):
    threads, seen, descend = [], [], playback.descend
    monkeypatch.setattr(playback, "WATCH_SECONDS", 1.5)
    monkeypatch.setattr(
        playback, "descend", lambda run: (threads.append(threading.current_thread()), descend(run))
    )
    user.workspace.step_changed.connect(lambda: seen.append(user.find("equationText").text()))
    user.click(user.find("trainButton"))
    assert user.find("trainButton").text() == "Pause"
    user.settle()
    assert len(set(seen)) > 3 and threads and threading.main_thread() not in threads
    assert user.find("trainButton").text() == "Train"


def start_an_endless_run(user):
    user.workspace.change_method(rate=1e-9, steps=100_000_000)
    user.settle()
    user.click(user.find("trainButton"))
    user.wait_until(lambda: user.workspace.position > 0)


def test_pause_step_and_reset(user):
    start_an_endless_run(user)
    user.click(user.find("trainButton"))
    paused_at = user.workspace.position
    user.settle()
    assert user.workspace.position == paused_at
    user.find("timeline").setValue(user.find("timeline").maximum())
    last = user.workspace.position
    user.click(user.tab.bar.step)
    user.settle()
    assert user.workspace.position == user.workspace.step.number == last + 1
    user.click(user.tab.bar.reset)
    user.settle()
    assert user.workspace.position == 0 and not user.workspace.step.theta.any()


def test_another_file_in_mid_run_leaves_nothing_of_the_old_one(user):
    start_an_endless_run(user)
    user.open(HOUSES)
    assert user.workspace.run.problem.table.rows == 60 and user.workspace.position == 0


def test_closing_in_mid_run_stops_the_worker(user):
    start_an_endless_run(user)
    user.window.close()
    assert user.window.isHidden() and user.window.worker.is_idle


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a text table"),
        ("size,price\n1,300\n", "at least 2"),
        ("size,sold\n1,yes\n2,yes\n3,yes\n", "one class"),
        ("size\n1\n2\n3\n", "one column"),
        ("size,price\n1,\n2,\n3,\n", "no values"),
    ],
)
def test_bad_input_gets_one_message_and_the_window_keeps_what_it_had(user, content, cause):
    user.train()
    table, equation = user.workspace.table, user.find("equationText").text()
    user.open(content)
    assert cause in user.message
    assert user.workspace.table is table and user.find("equationText").text() == equation


def test_a_file_that_has_gone(user):
    user.open(HOUSES, "gone.csv").unlink()
    recent = user.window.findChild(QMenu, "recentMenu")
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    user.settle()
    assert "gone.csv" in user.message and user.workspace.table.rows == 60


def test_a_dropped_file_opens(user):
    (user.folder / "dropped.csv").write_text(HOUSES)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(user.folder / "dropped.csv")])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *nothing))
    user.settle()
    assert user.workspace.table.name == "dropped.csv"


def test_every_sample_trains_in_its_tab_and_tells_its_source(user):
    for name, sample in SAMPLES.items():
        user.sample(name)
        user.train()
        assert user.workspace.mode == sample.mode and user.workspace.run.status in ("converged", "separated")
        assert user.view("columns").about.isVisible() and "Licence" in user.workspace.table.about


def test_names_stay_text(user):
    user.open(HOUSES.replace("size,price", "<b>R&D</b>,age<30"))
    label = user.find("equationText")
    assert label.text().startswith("age<30 =") and "<b>R&D</b>" in label.text()
    assert "&lt;b&gt;R&amp;D" in QLabel.text(label)  # what is drawn
