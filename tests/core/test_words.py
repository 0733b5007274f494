"""Sentences in another language, and what happens when its catalogue is at fault."""

import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo

from core import language
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Chart
from core.words import QUOTED, CountedWording, join_sentences, tr, trc, trn
from tests.core.views.drawn import words

SEEN = CountedWording("test.seen", "{count} row in {names}", "{count} rows in {names}")


@pytest.fixture
def russian(tmp_path, monkeypatch):
    catalogue = Catalog("ru")
    catalogue.add(
        (SEEN.english, SEEN.many), [f"{{count}} {word} в {{names}}" for word in ("строка", "строки", "строк")]
    )
    catalogue.add("{items} and {last}", "{items} и {last}")
    catalogue.add("Train", "Обучение", context="stage")
    catalogue.add("Saved {file}.", "Сохранён {файл}.")
    with (tmp_path / "ru.mo").open("wb") as file:
        write_mo(file, catalogue)
    monkeypatch.setattr(language, "CATALOGUES", tmp_path)
    return tmp_path / "ru.mo"


def test_a_kept_message_is_said_in_the_language_of_the_moment(russian):
    messages = [SEEN(count=count, names=("a", QUOTED(text="{b}"))) for count in (1, 3, 11, 1021)]
    assert str(messages[3]) == "1,021 rows in a and “{b}”"
    language.use_language("ru")
    language.use_region(language.Region(",", " "))
    assert [str(message).partition(" в ")[0] for message in messages] == [
        "1 строка",
        "3 строки",
        "11 строк",
        "1 021 строка",
    ]
    assert str(messages[0]).endswith("a и “{b}”")


def test_what_a_catalogue_lacks_or_has_wrong_is_english(russian):
    language.use_language("ru")
    assert (trc("stage", "Train"), tr("Train"), tr("")) == ("Обучение", "Train", "")
    assert tr("Saved {file}.", file="a") == "Saved a."
    assert trn("{count} step", "{count} steps", 21) == "21 steps"


@pytest.mark.parametrize("kept", [0, 3, 30, 200])
def test_a_broken_catalogue_is_english(russian, kept):
    russian.write_bytes(russian.read_bytes()[:kept])
    language.use_language("ru")
    assert trc("stage", "Train") == "Train"


@pytest.mark.parametrize(
    ("tags", "chosen"),
    [(["de-DE", "ru-RU"], "ru"), (["ru_RU.UTF-8"], "ru"), (["en-GB", "ru"], "en"), (["C"], "en"), ([], "en")],
)
def test_the_first_language_that_is_spoken_is_chosen(russian, tags, chosen):
    assert language.closest_language(tags) == chosen


def test_a_plot_that_was_drawn_before_follows_a_change_of_region():
    chart = Chart("", Axis("x", 0, 1), Axis("y", 0, 1), ())
    assert "0.4" in words(chart)
    language.use_region(language.Region(",", " "))
    assert "0,4" in words(chart)


@pytest.mark.parametrize(
    ("sentences", "joined"),
    [
        (["One.", "", "Two."], "One. Two."),
        (["一。", "**二！**", "“三。”", "四。"], "一。**二！**“三。”四。"),
        (["Not translated.", "二。", ""], "Not translated. 二。"),
    ],
)
def test_sentences_are_joined_as_their_language_does(sentences, joined):
    assert join_sentences(sentences) == joined
