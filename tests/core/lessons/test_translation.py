import gettext
import re

import pytest

from core import language
from core.data.samples import SAMPLES, load_sample, with_own_words
from core.document.opening import sample_state
from core.language import Region
from core.lessons.course import Attempt, built_in, from_source
from core.lessons.draft import draft_of, source_of
from core.lessons.help_pages import load_pages, search
from core.lessons.library import built_in_lessons
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.tasks import solved
from core.words import tr
from scripts.translation.lesson_texts import translatable_texts, translatable_words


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
    assert str(outcome.explanation).startswith("w moved by 1.4.")
    speak()
    assert (
        str(outcome.explanation).startswith("«w moved by 1,4.") and str(attempt.guess) == "«By exactly 0,1»"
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


OTHER_LANGUAGES = language.languages()[1:]


def stated_numbers(id):
    course, numbers = built_in(id), {}
    for index, step in enumerate(course.lesson.steps):
        attempt = Attempt(course, index)
        outcome = attempt.outcome_of(solved(attempt.exercise))
        assert not attempt.still_to_do(outcome.state)
        recorded = (attempt.question, attempt.task, outcome.explanation, outcome.answer)
        numbers[step.id] = [{name: str(value) for name, value in each.facts.items()} for each in recorded]
    return numbers


@pytest.mark.parametrize("id", [id for id in built_in_lessons() if id != "real-houses"])
def test_a_lesson_has_the_same_answers_on_its_translated_tables(id):
    english = stated_numbers(id)
    for code in OTHER_LANGUAGES:
        language.use_language(code)
        assert stated_numbers(id) == english


@pytest.mark.parametrize("code", OTHER_LANGUAGES)
def test_each_name_in_a_table_is_one_word_that_a_formula_can_use(code):
    words = {word for _, word in translatable_words()}
    language.use_language(code)
    assert all(with_own_words(word).isidentifier() for word in words)


def test_only_made_up_samples_are_translated_and_only_for_the_window():
    language.use_language("es")
    houses, feet = sample_state("houses"), load_sample("houses").column("size")
    size, _, price = houses.table.columns
    assert (houses.spec.features, houses.spec.target) == (("tamaño",), "precio")
    assert (size.notation.unit, price.notation.currency, feet.notation.unit) == ("m²", "", "ft²")
    assert size.values == pytest.approx(feet.values * 0.3048**2, abs=0.501)
    assert "tamaño: superficie en metros cuadrados" in houses.table.about
    assert sample_state("study-hours").table.column("aprobó").levels == ("no", "sí")
    assert sample_state("king-county").spec.target == SAMPLES["king-county"].target
    assert built_in("real-houses").lesson.steps[2].task.change.typed == {"sqft_living": 100}
    assert built_in("end-test").lesson.steps[6].setup.typed == {"tamaño": 139}


@pytest.mark.parametrize("id", ["sigmoid", "trust"])
def test_a_teachers_copy_keeps_its_names_and_plays_in_any_language(id):
    language.use_language("ru")
    source = source_of(draft_of(built_in(id)))
    language.use_language("zh")
    course = from_source(source, "mine.toml")
    assert not mistakes_of_play(course.lesson)
    assert Attempt(course, 1).exercise.before.table.names[0] in ("часы", "площадь")
