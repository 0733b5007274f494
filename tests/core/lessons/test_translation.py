import gettext
import re

import pytest

from core import language
from core.language import Region
from core.lessons.course import Attempt, built_in, from_source
from core.lessons.help_pages import load_pages, search
from core.lessons.library import built_in_lessons
from core.lessons.tasks import solved
from core.lessons.texts import translatable_texts
from core.words import tr


class Bracketing(gettext.NullTranslations):
    """Knows only the texts that are extracted."""

    def __init__(self):
        super().__init__()
        self.known = {text for _, text in translatable_texts()}

    def gettext(self, message):
        return f"«{message}»" if message in self.known else message


@pytest.fixture
def speak(monkeypatch):
    def speak():
        monkeypatch.setattr(language.in_use, "catalogue", Bracketing())
        monkeypatch.setattr(language.in_use, "region", Region(",", "."))

    return speak


def test_what_was_told_in_one_language_is_read_in_another(speak):
    attempt = Attempt(built_in("one-step"), 0)
    attempt.choose(0)
    outcome = attempt.outcome_of(solved(attempt.exercise))
    assert str(outcome.explanation).startswith("It moved by 1.4.")
    speak()
    assert (
        str(outcome.explanation).startswith("«It moved by 1,4.") and str(attempt.guess) == "«By exactly 0,1»"
    )


def test_a_copy_that_a_teacher_opens_is_never_translated(speak):
    speak()
    course = from_source(built_in_lessons()["one-step"].path.read_text(encoding="utf-8"), "mine.toml")
    assert str(Attempt(course, 0).title) == "How long is a step?" and course.id != "one-step"


def test_every_line_of_the_help_is_translated_and_keeps_its_form(speak):
    english = load_pages()
    speak()
    for before, after in zip(english, load_pages(), strict=True):
        assert sorted(after.markdown.replace("«", "").replace("»", "").split("\n")) == sorted(
            before.markdown.split("\n")
        )
        assert all("«" in line for line in after.markdown.split("\n") if line.strip("|- "))
    assert search(load_pages(), "epoch")[0].startswith("## «Epoch»")


@pytest.mark.parametrize("id", ["line-and-cost", "scaling", "messy-data"])
def test_typed_values_and_cells_are_read_alike_in_a_region_of_decimal_commas(speak, id):
    def explanations():
        course = built_in(id)
        attempts = [Attempt(course, index) for index in range(len(course.lesson.steps))]
        return [each.outcome_of(solved(each.exercise)).explanation for each in attempts]

    english = explanations()
    speak()
    assert explanations() == english


@pytest.mark.parametrize("code", language.languages())
def test_no_lesson_spells_out_a_decimal_mark_which_depends_on_the_region(code):
    language.use_language(code)
    try:
        texts = [tr(text) for path, text in translatable_texts() if path.suffix == ".toml"]
    finally:
        language.use_language(language.ENGLISH)
    assert texts and not [text for text in texts if re.search(r"\d[.,]\d", text)]
